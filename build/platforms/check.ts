/**
 * Runs test/platforms on the builds for other systems: Windows under Wine, ARM under QEMU, and musl with its own loader.
 * It needs Debian on x64, with the packages that .ci/run installs. The machine must be otherwise idle, since the client
 * gives an emulated hook the same five seconds as any other.
 *
 * Usage: bun run check:platforms [--target NAME]... [--reuse] [-- ARGUMENTS FOR bun test]
 */
import { join } from "node:path";
import { parseArgs } from "node:util";
import { messageOf, UserError } from "../../src/lib/errors.ts";
import { ROOT, withCompiler } from "../compile.ts";
import { executableName, isWindows, runtimeFor, type Target } from "../release/targets.ts";
import { testOnLinux } from "./linux.ts";
import { testUnderWine } from "./wine.ts";

/** Each runner runs `bun` with these arguments against the binary, and returns whether that passed. */
const RUNNERS = {
  "windows-x64": testUnderWine,
  "linux-arm64": testOnLinux,
  "linux-x64-musl": testOnLinux,
  "linux-arm64-musl": testOnLinux,
} satisfies Partial<Record<Target, unknown>>;

type Checked = keyof typeof RUNNERS;

/** An emulated program is some ten times slower. */
const TEST_MILLISECONDS = 900_000;

try {
  await checkPlatforms();
} catch (error) {
  console.error(`check:platforms: ${messageOf(error)}`);
  process.exitCode = 1;
}

async function checkPlatforms(): Promise<void> {
  const { values, positionals } = parseArgs({
    options: { target: { type: "string", multiple: true }, reuse: { type: "boolean" } },
    allowPositionals: true,
  });
  const targets = (values.target ?? Object.keys(RUNNERS)).map(parseTarget);
  const locate = (target: Target): string => join(ROOT, "dist", target, executableName(target));
  if (!values.reuse)
    await withCompiler(async (compileTo) => {
      for (const target of targets) await compileTo(locate(target), await runtimeFor(target));
    });

  const failed: Target[] = [];
  for (const target of targets) {
    console.log(`\n${target}`);
    const usual = isWindows(target) ? "test/platforms/" : "test/platforms/main-loop.test.ts";
    const args = ["test", `--timeout=${TEST_MILLISECONDS}`, ...(positionals.length > 0 ? positionals : [usual])];
    if (!(await RUNNERS[target](locate(target), args, target))) failed.push(target);
  }
  if (failed.length > 0) throw new UserError(`failed on ${failed.join(", ")}`);
  console.log(`\nPassed on ${targets.join(", ")}.`);
}

function parseTarget(name: string): Checked {
  if (Object.hasOwn(RUNNERS, name)) return name as Checked;
  throw new UserError(`a target must be one of ${Object.keys(RUNNERS).join(", ")}, not ${name}`);
}
