/**
 * Writes dist/release and dist/npm.
 *
 * Usage: bun run release [--target NAME]... [--reuse NAME]... [--repository URL] [--base-url URL] [--sign IDENTITY]
 */
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { messageOf, UserError } from "../../src/lib/errors.ts";
import { run } from "../../src/lib/scratch.ts";
import { ROOT, withCompiler } from "../compile.ts";
import { parseRepository, parseUrl, REPOSITORY } from "./address.ts";
import { signAdHoc, verifySignature } from "./macos-signature.ts";
import { packForNpm } from "./npm.ts";
import { pack } from "./pack.ts";
import { archiveName, executableName, runtimeFor, TARGETS, type Target } from "./targets.ts";

const FOLDER = join(ROOT, "dist", "release");
const NPM_FOLDER = join(ROOT, "dist", "npm");
const MAX_LINUX_BYTES = 110e6;
/** The one system whose binary is compiled ahead of time, where the release is made on it. */
const NATIVE_TARGET = process.platform === "linux" ? `linux-${process.arch}` : undefined;
const TEXT = { type: "string" } as const;
const TEXTS = { ...TEXT, multiple: true } as const;

try {
  await release();
} catch (error) {
  console.error(`release: ${messageOf(error)}`);
  process.exitCode = 1;
}

async function release(): Promise<void> {
  const { values } = parseArgs({
    options: { target: TEXTS, reuse: TEXTS, repository: TEXT, "base-url": TEXT, sign: TEXT },
  });
  const targets = values.target?.map(targetNamed) ?? TARGETS;
  const reused = values.reuse?.map(targetNamed) ?? [];
  const { repository = REPOSITORY, "base-url": baseUrl } = values;
  const addresses = { repository: repository && parseRepository(repository), baseUrl: baseUrl && parseUrl(baseUrl) };

  const binaries = new Map<Target, string>();
  await withCompiler(async (compileTo) => {
    for (const target of targets) {
      const path = join(ROOT, "dist", target, executableName(target));
      if (!reused.includes(target))
        await compileTo(path, target === NATIVE_TARGET ? undefined : await runtimeFor(target));
      if (target.startsWith("darwin")) {
        if (values.sign) await sign(path, values.sign);
        else writeFileSync(path, signAdHoc(readFileSync(path), executableName(target)));
        verifySignature(readFileSync(path), path);
      }
      if (target === "linux-x64" && statSync(path).size > MAX_LINUX_BYTES)
        throw new UserError(`${path} is over 110 MB`);
      binaries.set(target, path);
    }
  });
  await pack(FOLDER, binaries, addresses);
  await packForNpm(NPM_FOLDER, binaries, addresses.repository);

  const megabytes = (path: string): string => `${(statSync(path).size / 1e6).toFixed(0)} MB`;
  for (const [target, path] of binaries) {
    console.log(`${archiveName(target)}: ${megabytes(join(FOLDER, archiveName(target)))}, ${megabytes(path)} unpacked`);
  }
  const warning = repository || baseUrl ? "" : ", with no address in them: see docs/releasing.md";
  console.log(`Wrote ${FOLDER} and ${NPM_FOLDER}${warning}`);
}

function targetNamed(name: string): Target {
  const target = TARGETS.find((known) => known === name.replace("macos", "darwin"));
  if (!target) throw new UserError(`a target must be one of ${TARGETS.join(", ")}, not ${name}`);
  return target;
}

async function sign(path: string, identity: string): Promise<void> {
  const entitlements = join(import.meta.dir, "entitlements.plist");
  const command = [
    "codesign",
    "--force",
    "--timestamp",
    "--options",
    "runtime",
    "--entitlements",
    entitlements,
    "--sign",
    identity,
    path,
  ];
  const { exitCode, stderr } = await run(command, { cwd: ROOT, env: Bun.env, timeoutSeconds: 300 });
  if (exitCode !== 0) throw new UserError(`codesign failed: ${stderr}`);
}
