/** Where a git checkout starts, found from its files without running git. */
import { existsSync, lstatSync, realpathSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { attempt } from "./errors.ts";
import { ancestors, readText } from "./files.ts";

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
