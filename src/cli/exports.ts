/** The exports that follow `--merge`. */
import { basename } from "node:path";
import { type Reporters, readExport, type Summary } from "../analysis/report/summary.ts";
import { usageError } from "../lib/errors.ts";
import { messages } from "./output.ts";

interface MergeArgs {
  _: string[];
  merge?: boolean;
  since?: string;
  until?: string;
  "all-projects"?: boolean;
}

export function checkMergeFlags(command: string, args: MergeArgs): void {
  const [stray] = args._;
  if (args.merge && !stray) throw usageError(`name the exports to add up: ${command} --merge a.json b.json`);
  if (!args.merge && stray) throw usageError(`Unexpected argument '${stray}'. To add up exports, pass --merge`);
  if (args.merge && (args.since || args.until || args["all-projects"])) {
    throw usageError("an export is already cut to its scope: pass --since, --until and --all-projects with --export");
  }
}

/** A file's name stands in for a missing label on the screen, and never goes into an export. */
export function readExports(paths: string[], reporters: Reporters): { name: string; summary: Summary }[] {
  const all = paths.map((path) => ({ name: basename(path), summary: readExport(path, reporters) }));
  return all.filter(({ summary }, index) => {
    const first = all.findIndex((other) => Bun.deepEquals(summary, other.summary));
    if (first < index) messages.warn(`${paths[index]} is the same as ${paths[first]}, and is counted once.`);
    return first === index;
  });
}
