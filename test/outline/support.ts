import { readFileSync } from "node:fs";
import { join } from "node:path";
import { buildOutline } from "../../src/outline/outline.ts";

/** Long enough that no machine is too slow. */
export const AMPLE = 60_000;

export function sample(extension) {
  return readFileSync(join(import.meta.dir, "../fixtures/outline", `sample.${extension}.txt`), "utf8");
}

export function outline(path, text, firstLine = 1) {
  return buildOutline({ path, text, firstLine }, AMPLE);
}

/** Each entry as `kind name start-end`, indented by its depth. */
export async function listed(path, text, firstLine = 1) {
  const result = await outline(path, text, firstLine);
  if (typeof result === "string") return result;
  return result.entries.map(
    ({ depth, kind, name, start, end }) => `${"  ".repeat(depth)}${kind} ${name} ${start}-${end}`,
  );
}

export async function signatures(path, text) {
  return (await outline(path, text)).entries.map((entry) => entry.signature);
}

export function windowOf(text, first, last) {
  return text
    .split("\n")
    .slice(first - 1, last)
    .join("\n");
}
