/** The systems that are released for, and Bun's runtime for each. */
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { packageManager } from "../../package.json";
import { UserError } from "../../src/lib/errors.ts";
import { run } from "../../src/lib/scratch.ts";
import { type Cross, ROOT } from "../compile.ts";

export const TARGETS = [
  "linux-x64",
  "linux-arm64",
  "linux-x64-musl",
  "linux-arm64-musl",
  "darwin-x64",
  "darwin-arm64",
  "windows-x64",
] as const;

export type Target = (typeof TARGETS)[number];

export function archiveName(target: Target): string {
  return `token-optimizer-${target}.${isWindows(target) ? "zip" : "tar.gz"}`;
}

export function executableName(target: Target, name = "token-optimizer"): string {
  return isWindows(target) ? `${name}.exe` : name;
}

export function isWindows(target: Target): boolean {
  return target.startsWith("windows");
}

/**
 * Gets a target's runtime from Bun's npm packages, so that a release needs only a registry. It is kept in
 * dist/runtimes.
 */
export async function runtimeFor(target: Target): Promise<Cross> {
  const name = `@oven/bun-${target.replace("arm64", "aarch64")}`;
  const version = packageManager.replace("bun@", "");
  const packages = await installPackages(join(ROOT, "dist", "runtimes", `${target}-${version}`), { [name]: version });
  return { target: `bun-${target}`, executablePath: join(packages, name, "bin", executableName(target, "bun")) };
}

/** Installs npm packages that are made for any system, and runs none of their scripts. Returns their `node_modules`. */
export async function installPackages(folder: string, dependencies: Record<string, string>): Promise<string> {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "package.json"), JSON.stringify({ dependencies }));
  const packages = join(folder, "node_modules");
  const isInstalled = (): boolean => Object.keys(dependencies).every((name) => existsSync(join(packages, name)));
  if (isInstalled()) return packages;
  const command = [process.execPath, "install", "--os=*", "--cpu=*", "--ignore-scripts"];
  const { stderr } = await run(command, { cwd: folder, env: Bun.env, timeoutSeconds: 600 });
  if (!isInstalled()) throw new UserError(`could not install ${Object.keys(dependencies).join(", ")}: ${stderr}`);
  return packages;
}
