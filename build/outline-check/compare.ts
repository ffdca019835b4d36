/**
 * Compares our outlines of a folder's files with an independent parser's, and prints each miss.
 *
 * Usage: bun build/outline-check/compare.ts LANGUAGE FOLDER [FILES] [SEED]
 *
 * The language's reference parser must be installed. TypeScript, TSX and JavaScript need TYPESCRIPT set to the folder
 * of a TypeScript 5 package. Terraform needs HashiCorp's HCL library on Go's path, and Kotlin needs kotlin-compiler.jar
 * on CLASSPATH. The npm packages that references/packages.cjs names are found through NODE_PATH.
 */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { buildOutline, type OutlineEntry } from "../../src/outline/outline.ts";
import { type Expected, REFERENCES } from "./references.ts";

const MIN_LINES = 100;
const MAX_LINES = 5000;

const [language = "", folder = ".", count = "200", seed = "0"] = process.argv.slice(2);
const reference = REFERENCES[language];
if (!reference) throw new Error(`Choose a language: ${Object.keys(REFERENCES).join(", ")}`);

const paths = sample(reference.glob);
const tally = { top: { found: 0, all: 0 }, members: { found: 0, all: 0 } };
const byFile = Map.groupBy(await reference.read(paths), (expected) => expected.path);
for (const [path, definitions] of byFile) {
  const outline = await buildOutline({ path, text: readFileSync(path, "utf8"), firstLine: 1 }, 10_000);
  // A file that gets no outline counts as missed, unless there is only one thing in it to find.
  if (outline === "no_structure" && definitions.length === 1) continue;
  const entries = typeof outline === "string" ? [] : outline.entries;
  for (const expected of definitions) {
    const level = tally[expected.depth === 0 ? "top" : "members"];
    level.all++;
    if (entries.some((entry) => matchesDefinition(entry, expected, definitions))) level.found++;
    else console.error(`missed ${path}:${expected.start}-${expected.end} ${expected.name} (depth ${expected.depth})`);
  }
}
const shares = Object.entries(tally).map(
  ([level, { found, all }]) => `${level} ${found}/${all} (${all ? ((100 * found) / all).toFixed(2) : "-"}%)`,
);
console.log(`${language}: ${byFile.size} files, ${shares.join(", ")}`);

/** Files of a size worth outlining, in an order that only the seed decides. */
function sample(glob: string): string[] {
  const order = (path: string): number => Bun.hash.xxHash32(path, Number(seed));
  return [...new Bun.Glob(glob).scanSync(folder)]
    .sort((a, b) => order(a) - order(b))
    .values()
    .map((path) => join(folder, path))
    .filter((path) => {
      const lines = readFileSync(path, "utf8").split("\n").length;
      return lines >= MIN_LINES && lines <= MAX_LINES;
    })
    .take(Number(count))
    .toArray();
}

/** Whether an entry has the expected name, and its range holds the whole definition but no neighbour. */
function matchesDefinition(entry: OutlineEntry, expected: Expected, all: Expected[]): boolean {
  const inside = ({ start, end }: Expected): boolean => entry.start <= start && end <= entry.end;
  const isApart = ({ start, end }: Expected): boolean => end < expected.start || start > expected.end;
  const isNamed = entry.name.replaceAll(" ", "") === expected.name.replaceAll(" ", "");
  return isNamed && inside(expected) && !all.some((other) => isApart(other) && inside(other));
}
