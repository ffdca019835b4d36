import { lstatSync, realpathSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { attempt } from "../lib/errors.ts";
import { readText } from "../lib/files.ts";

export const CONFIG_FILE = ".token-optimizer.yaml";
export const DATA_DIR = ".token-optimizer";

/**
 * The nearest folder, from `start` up, that has a config. The search leaves a submodule but not a repository, and
 * a linked worktree with no config of its own uses the main one's.
 */
export function findConfigRoot(start: string): string | undefined {
  for (const folder of upwards(start)) {
    if (entry(folder, CONFIG_FILE)) return folder;
    const git = entry(folder, ".git");
    if (git?.isDirectory()) return undefined;
    const main = git && findMainWorktree(folder);
    if (main) return entry(main, CONFIG_FILE) ? main : undefined;
  }
  return undefined;
}

/** The top of the checkout that holds `start`, or `start` itself outside any. */
export function findCheckout(start: string): string {
  const folders = upwards(start);
  return folders.find((folder) => entry(folder, ".git")) ?? folders[0] ?? start;
}

function upwards(start: string): string[] {
  const folders = [attempt(() => realpathSync.native(start)) ?? resolve(start)];
  for (const folder of folders) if (dirname(folder) !== folder) folders.push(dirname(folder));
  return folders;
}

function entry(folder: string, name: string): ReturnType<typeof lstatSync> {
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
