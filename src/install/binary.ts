/** The binary that hooks, the mod and the status line run. They find it by name, so it must outlast a run through npx. */
import { readFileSync, realpathSync, statSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { name, version } from "../../package.json";
import { attempt, messageOf, UserError } from "../lib/errors.ts";
import { isSamePath } from "../lib/files.ts";
import { USUAL_FOLDERS } from "../lib/find-binary.ts";
import { homeOf } from "../lib/home.ts";
import { spellCommand } from "../lib/shell-command.ts";
import { EXECUTABLE, findBinaryFolder } from "../lib/user-folders.ts";
import type { Env } from "../lib/values.ts";
import { replaceProgram } from "../lib/write.ts";

/** A planned copy of the running binary into the folder where it is usually installed. */
export interface BinaryCopy {
  path: string;
  /** The version that is there now. */
  replaces: string | undefined;
}

export interface BinaryProblem {
  /** Hooks find no binary at all. */
  broken: boolean;
  value: string;
  fix: string;
}

/** On Windows, hooks search only PATH, and a client that is started from the desktop has all of it. */
const IS_WINDOWS = process.platform === "win32";

/** The command by which each package manager runs a package that is not installed. */
const RUNNERS: Record<string, string> = { pnpm: "pnpm dlx", yarn: "yarn dlx", bun: "bunx" };

/** Whether this binary is an npm package's, which its package manager may delete at any time. */
export function isRunFromPackage(): boolean {
  return isInPackage(process.execPath);
}

/** How the user started this run, as they would type it again. */
export function nameInvocation(env: Env): string {
  if (!isRunFromPackage()) return findOnPath(env) ? name : spellCommand([process.execPath]);
  return `${RUNNERS[env.npm_config_user_agent?.split("/")[0] ?? ""] ?? "npx"} ${name}`;
}

/** PATH as the user's shell has it, without the folders that a package manager adds for one run. */
export function readLastingPath(env: Env): string {
  const isAdded = (folder: string): boolean =>
    folder === env.BERRY_BIN_FOLDER || /[\\/]node_modules[\\/]\.bin[\\/]?$/.test(folder);
  return (env.PATH ?? "")
    .split(delimiter)
    .filter((folder) => !isAdded(folder))
    .join(delimiter);
}

/** What the bare name starts in the user's shell. */
export function findOnPath(env: Env): string | undefined {
  return Bun.which(name, { PATH: readLastingPath(env) }) ?? undefined;
}

export function planBinaryCopy(env: Env): BinaryCopy {
  const path = join(findBinaryFolder(env), EXECUTABLE);
  return { path, replaces: askVersion(path) };
}

/**
 * Finds the copy to offer before hooks are written. There is none unless this run is from a package, and is newer than
 * the hooks' binary.
 */
export function findNeededCopy(env: Env): BinaryCopy | undefined {
  if (!isRunFromPackage()) return undefined;
  const lasting = [findOnPath(env), findInUsualFolders(env)].filter((path) => path && !isLauncher(path));
  if (lasting.some((path) => path && isCurrent(askVersion(path)))) return undefined;
  const copy = planBinaryCopy(env);
  // A link that npm made is npm's to replace.
  return isLauncher(copy.path) || isCurrent(copy.replaces) ? undefined : copy;
}

/** The old binary is replaced in one step, so a hook that starts meanwhile runs one or the other. */
export function copyBinary({ path }: BinaryCopy): void {
  if (isLauncher(path)) throw new UserError(`${path} is npm's. First run: npm uninstall --global ${name}`);
  if (isSamePath(path, process.execPath)) return;
  try {
    replaceProgram(path, readFileSync(process.execPath));
  } catch (error) {
    throw new UserError(`could not write ${path}: ${messageOf(error)}`);
  }
}

/** What is wrong, if anything, with the binary that the registered command will find. */
export function findBinaryProblem(env: Env): BinaryProblem | undefined {
  const [onPath, usual] = [findOnPath(env), findInUsualFolders(env)];
  const found = onPath ?? usual;
  const install = `run: ${nameInvocation(env)} install`;
  const warn = (value: string, fix = install): BinaryProblem => ({ broken: false, value, fix });
  if (!found)
    return {
      broken: true,
      value: "the binary is not on PATH or in a usual folder, so the hook does nothing",
      fix: install,
    };
  if (!onPath && IS_WINDOWS) {
    const value = `${dirname(found)} is not on this terminal's PATH, so hooks do nothing in a client that is started here`;
    return { broken: true, value, fix: `open a new terminal. If that does not help, ${install}` };
  }
  if (isLauncher(found)) {
    const fix = `uninstall that package, as with npm uninstall --global ${name}${usual && !isLauncher(usual) ? "" : `, then npx ${name} install`}`;
    return warn(`hooks start the binary through npm's ${found}, which adds Node's start-up to every call`, fix);
  }
  const theirs = isSamePath(found, process.execPath) ? undefined : askVersion(found);
  if (theirs && !isCurrent(theirs)) {
    const fix = isSamePath(found, planBinaryCopy(env).path) ? install : "upgrade that one, or delete it";
    return warn(`hooks run ${found}, which is version ${theirs} and not ${version}`, fix);
  }
  return usual || IS_WINDOWS
    ? undefined
    : warn("the binary is found only through PATH, which a client started from a desktop may lack");
}

function findInUsualFolders(env: Env): string | undefined {
  const expand = (folder: string): string => folder.replace("$HOME", () => homeOf(env));
  const folders = IS_WINDOWS ? [findBinaryFolder(env)] : USUAL_FOLDERS.map(expand);
  return Bun.which(name, { PATH: folders.join(delimiter) }) ?? undefined;
}

/** A global install puts a link to the launcher on PATH, or a script that names it. */
function isLauncher(path: string): boolean {
  const isShim = (): boolean => statSync(path).size < 10_000 && readFileSync(path, "utf8").includes("node_modules");
  return attempt(() => isInPackage(realpathSync(path)) || isShim()) ?? false;
}

function isInPackage(path: string): boolean {
  return /[\\/]node_modules[\\/]token-optimizer[^\\/]*[\\/]/.test(path);
}

function askVersion(path: string): string | undefined {
  const printed = attempt(() => Bun.spawnSync([path, "--version"], { timeout: 10_000 }).stdout.toString());
  return printed?.match(/^\d+\.\d+\.\d+\S*/)?.[0];
}

function isCurrent(theirs: string | undefined): boolean {
  return theirs !== undefined && Bun.semver.order(theirs, version) >= 0;
}
