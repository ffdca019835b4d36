import { readdirSync, realpathSync, type Stats, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { attempt } from "../errors.ts";

export function byName(a: string, b: string): number {
  return a.localeCompare(b, "en");
}

/**
 * The regular files under a folder, links followed and each real folder visited once. A folder's own files come
 * before its subfolders'. `enters` is asked about each subfolder.
 */
export function* filesUnder(
  folder: string,
  enters: (folder: string) => boolean = () => true,
  visited = new Set<string>(),
): Generator<string> {
  const real = realPath(folder);
  if (visited.has(real)) return;
  visited.add(real);
  const entries = namesIn(folder).map((name) => ({ path: join(folder, name), stats: statsOf(join(folder, name)) }));
  for (const { path, stats } of entries) if (stats?.isFile()) yield path;
  for (const { path, stats } of entries)
    if (stats?.isDirectory() && enters(path)) yield* filesUnder(path, enters, visited);
}

export function namesIn(folder: string): string[] {
  return (attempt(() => readdirSync(folder)) ?? []).sort(byName);
}

export function statsOf(path: string): Stats | undefined {
  return attempt(() => statSync(path, { throwIfNoEntry: false }));
}

export function realPath(path: string): string {
  return attempt(() => realpathSync.native(path)) ?? path;
}

/** A folder and those above it, nearest first. */
export function ancestors(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...ancestors(dirname(folder))];
}
