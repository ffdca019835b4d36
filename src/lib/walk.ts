import { readdirSync, realpathSync, type Stats, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { attempt, UserError } from "./errors.ts";
import { isAtOrUnder } from "./files.ts";

/** A limit on the entries that are visited behind links, since a link can lead to a tree of any size, such as /usr. */
const MAX_LINKED_ENTRIES = 20_000;

export function byName(a: string, b: string): number {
  return a.localeCompare(b, "en");
}

/**
 * The regular files under a folder, links followed and each real folder visited once. A folder's own files come
 * before its subfolders'. `enters` is asked about each subfolder.
 */
export function walkFiles(top: string, enters: (folder: string) => boolean = () => true): Generator<string> {
  const inPlace = join(realPath(dirname(top)), basename(top));
  const visited = new Set<string>();
  let linkedEntries = 0;
  function* walk(folder: string): Generator<string> {
    const real = realPath(folder);
    if (visited.has(real)) return;
    visited.add(real);
    const names = listNamesIn(folder);
    if (!isAtOrUnder(inPlace, real)) linkedEntries += names.length;
    if (linkedEntries > MAX_LINKED_ENTRIES) {
      throw new UserError(
        `links in ${top} lead to more than ${MAX_LINKED_ENTRIES} files and folders, such as ${real}; remove the link, or name the skills' own folder`,
      );
    }
    const entries = names.map((name) => ({ path: join(folder, name), stats: statPath(join(folder, name)) }));
    for (const { path, stats } of entries) if (stats?.isFile()) yield path;
    for (const { path, stats } of entries) if (stats?.isDirectory() && enters(path)) yield* walk(path);
  }
  return walk(top);
}

export function listNamesIn(folder: string): string[] {
  return (attempt(() => readdirSync(folder)) ?? []).sort(byName);
}

export function statPath(path: string): Stats | undefined {
  return attempt(() => statSync(path, { throwIfNoEntry: false }));
}

export function realPath(path: string): string {
  return attempt(() => realpathSync.native(path)) ?? path;
}
