import { existsSync, readdirSync } from "node:fs";
import { attempt } from "../lib/errors.ts";
import { resolveShellPath, type Shell } from "./shell.ts";

export function escapeGlob(text: string): string {
  return text.replace(/[\\*?[\]{}!]/g, "\\$&");
}

/** Pathname expansion with bash's defaults: dot files need a dot, `**` is `*`, and no match leaves the word as it is. */
export function expandGlob(pattern: string, shell: Shell): string[] | undefined {
  if (!isGlob(pattern)) return [unescapeGlob(pattern)];
  let prefixes = [""];
  for (const segment of pattern.split("/")) {
    const next: string[] = [];
    for (const prefix of prefixes) {
      const names = isGlob(segment) ? listMatchingNames(segment, prefix, shell) : [unescapeGlob(segment)];
      if (!names) return undefined;
      next.push(...names.map((name) => `${prefix}${name}/`));
    }
    prefixes = next;
  }
  const found = prefixes
    .map((prefix) => prefix.slice(0, -1))
    .filter((name) => existsSync(resolveShellPath(shell, name) ?? "."));
  return found.length > 0 ? found.sort() : [unescapeGlob(pattern)];
}

function listMatchingNames(segment: string, folder: string, shell: Shell): string[] | undefined {
  const path = resolveShellPath(shell, folder || ".");
  if (!path) return undefined;
  const names = attempt(() => readdirSync(path)) ?? [];
  shell.run.budget.spend(names.length + 1);
  const glob = new Bun.Glob(segment);
  return names.filter((name) => (segment.startsWith(".") || !name.startsWith(".")) && glob.match(name));
}

function isGlob(pattern: string): boolean {
  return /[*?[]/.test(pattern.replace(/\\./gs, ""));
}

function unescapeGlob(pattern: string): string {
  return pattern.replace(/\\(.)/gs, "$1");
}
