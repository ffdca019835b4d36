/** The npm packages: one with the binary for each platform, and a launcher that depends on them all. None has a script. */
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { description, license, name, version } from "../../package.json";
import type { Fields } from "../../src/lib/values.ts";
import { ROOT } from "../compile.ts";
import { asExecutable, readLicences } from "./pack.ts";
import { executableName, isWindows, TARGETS, type Target } from "./targets.ts";

/** The launcher's place in its package. */
const LAUNCHER = `bin/${name}.cjs`;

/** The files are named as `npm pack` names them. */
export async function packForNpm(folder: string, binaries: Map<Target, string>, repository?: string): Promise<void> {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  const links = repository && {
    homepage: repository,
    bugs: `${repository}/issues`,
    repository: { type: "git", url: `git+${repository}.git` },
  };
  const put = async (own: Fields, files: Record<string, Blob | Buffer | string>): Promise<void> => {
    const manifest = `${JSON.stringify({ name: own.name, version, license, ...own, ...links }, null, 2)}\n`;
    const entries = Object.entries({ "package.json": manifest, ...files }).map(([path, data]) => [
      `package/${path}`,
      data,
    ]);
    const archive = new Bun.Archive(Object.fromEntries(entries), { compress: "gzip" });
    writeFileSync(join(folder, `${own.name}-${version}.tgz`), await archive.bytes());
  };

  const licences = readLicences();
  for (const [target, path] of binaries) {
    const manifest = describePlatform(target);
    await put(manifest, {
      [`bin/${executableName(target)}`]: asExecutable(path),
      "README.md": `${manifest.description}. Run \`npx ${name}\`, which fetches this package where it is needed.\n`,
      ...licences,
    });
  }
  const launcher = {
    name,
    description,
    keywords: ["claude-code", "codex", "copilot", "tokens", "cost", "usage"],
    bin: { [name]: LAUNCHER },
    engines: { node: ">=18" },
    optionalDependencies: Object.fromEntries(TARGETS.map((target) => [`${name}-${target}`, version])),
  };
  await put(launcher, {
    [LAUNCHER]: asExecutable(join(import.meta.dir, "launcher.cjs")),
    "README.md": readFileSync(join(ROOT, "README.md")),
    LICENSE: licences.LICENSE,
  });
}

/** A package manager fetches only the package whose `os`, `cpu` and `libc` are the machine's. */
function describePlatform(target: Target): Fields {
  const [os, cpu, libc = "glibc"] = target.split("-");
  return {
    name: `${name}-${target}`,
    description: `The ${target} binary of ${name}`,
    os: [isWindows(target) ? "win32" : os],
    cpu: isWindows(target) ? [cpu, "arm64"] : [cpu],
    libc: os === "linux" ? [libc] : undefined,
    // Yarn would otherwise keep it in a zip file, from which nothing can run.
    preferUnplugged: true,
  };
}
