/** Lists folders one at a time, so that one which cannot be read hides only what is in it. */
import { type Dirent, readdirSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "./errors.ts";
import { dig } from "./values.ts";

/** Is called for each folder that exists and cannot be listed. */
export type SkipFolder = (path: string) => void;

/** Lists a folder with its links last, so that a subfolder which is also linked to is found under its own name. */
export function listFolder(folder: string, skip?: SkipFolder): Dirent[] {
  try {
    const entries = readdirSync(folder, { withFileTypes: true });
    return entries.sort(
      (a, b) => Number(a.isSymbolicLink()) - Number(b.isSymbolicLink()) || (a.name < b.name ? -1 : 1),
    );
  } catch (error) {
    if (!["ENOENT", "ENOTDIR"].includes(`${dig(error, "code")}`)) skip?.(folder);
    return [];
  }
}

/** Lists the paths under a folder that match a glob, with forward slashes. A wildcard does not match a leading dot. */
export function matchInFolder(top: string, glob: string, followSymlinks: boolean, skip?: SkipFolder): string[] {
  const patterns = glob.split("/");
  const matchers = patterns.map((pattern) => new Bun.Glob(pattern));
  const found = new Set<string>();
  const linked = new Set<string | undefined>();
  const visit = (prefix: string, level: number, entries = listFolder(join(top, prefix), skip)): void => {
    const pattern = patterns[level] ?? "*";
    const isDeep = pattern === "**";
    if (isDeep) visit(prefix, level + 1, entries);
    for (const entry of entries) {
      const path = prefix + entry.name;
      if ((entry.name.startsWith(".") && !pattern.startsWith(".")) || matchers[level]?.match(entry.name) === false)
        continue;
      if (!isDeep && level >= patterns.length - 1) found.add(path);
      else if (entry.isDirectory() || isFollowed(entry, join(top, path), isDeep))
        visit(`${path}/`, isDeep ? level : level + 1);
    }
  };
  /** A link can form a cycle, so a search of any depth follows only the first link to each folder. */
  const isFollowed = (entry: Dirent, path: string, isDeep: boolean): boolean => {
    if (!followSymlinks || !entry.isSymbolicLink() || !attempt(() => statSync(path).isDirectory())) return false;
    const count = linked.size;
    return !isDeep || linked.add(attempt(() => realpathSync.native(path))).size > count;
  };
  visit("", 0);
  return [...found];
}
