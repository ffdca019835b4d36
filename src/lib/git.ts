/** Where a git checkout starts and what it tracks. Only `isTracked` runs git. */
import { existsSync, lstatSync, realpathSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { attempt } from "./errors.ts";
import { ancestors, readText } from "./files.ts";

const trackedByRepository = new Map<string, Set<string> | undefined>();

/** The top of the checkout that holds `start`, or `start` itself outside any. */
export function findCheckout(start: string): string {
  const folders = foldersUpFrom(start);
  return folders.find((folder) => statEntry(folder, ".git")) ?? folders[0] ?? start;
}

export function foldersUpFrom(start: string): string[] {
  return ancestors(attempt(() => realpathSync.native(start)) ?? resolve(start));
}

export function statEntry(folder: string, name: string): ReturnType<typeof lstatSync> {
  return attempt(() => lstatSync(join(folder, name), { throwIfNoEntry: false }));
}

/** The main checkout, if `folder` is the top of a linked worktree. */
export function findMainWorktree(folder: string): string | undefined {
  return attempt(() => {
    const gitDir = resolve(folder, readText(join(folder, ".git"), 4096)?.replace("gitdir:", "").trim() ?? "");
    const common = readText(join(gitDir, "commondir"), 4096)?.trim();
    return common && dirname(realpathSync.native(resolve(gitDir, common)));
  });
}

/** The checkout that a client takes for the main one. A worktree of a bare repository has none, and stands for itself. */
export function findMainCheckout(checkout: string): string {
  const main = findMainWorktree(checkout);
  return main && existsSync(join(main, ".git")) ? main : checkout;
}

/** Whether git tracks a path. Undefined if git is missing, fails or does not answer in time. */
export function isTracked(repository: string, path: string, timeoutMilliseconds = 60_000): boolean | undefined {
  const tracked = trackedByRepository.getOrInsertComputed(repository, () =>
    listTracked(repository, timeoutMilliseconds),
  );
  return tracked?.has(relative(repository, path).replaceAll(sep, "/"));
}

function listTracked(cwd: string, timeout: number): Set<string> | undefined {
  // Windows would look for a git that is not on PATH in the repository itself.
  const git = Bun.which("git");
  if (!git) return undefined;
  // core.fsmonitor is switched off, since a repository's own config could use it to run a command.
  const command = [git, "-c", "core.fsmonitor=false", "ls-files", "-z"];
  const listed = attempt(() => Bun.spawnSync(command, { cwd, timeout }));
  return listed?.success ? new Set(listed.stdout.toString().split("\0")) : undefined;
}
