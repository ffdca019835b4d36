import { plural } from "../lib/text.ts";
import type { OutlineEntry } from "./outline.ts";

/** The most lines that an entry of each kind can have and still be a mere value. A longer one is worth finding. */
const MAX_LINES: Record<string, number> = { constant: 10, variable: 2, macro: 2 };
const SHORTEST_RUN = 3;

/**
 * Leaves out short constants, and gives a run of them one range. A text that is mostly constants keeps them, because
 * they are what a reader looks for there.
 */
export function dropConstants(entries: OutlineEntry[]): { kept: OutlineEntry[]; dropped: number } {
  const countLines = ({ start, end }: OutlineEntry): number => end - start + 1;
  const leaves = entries.filter((entry, index) => (entries[index + 1]?.depth ?? 0) <= entry.depth);
  const constants = new Set(leaves.filter((entry) => countLines(entry) <= (MAX_LINES[entry.kind] ?? 0)));
  const sumLines = (some: OutlineEntry[]): number => some.reduce((sum, entry) => sum + countLines(entry), 0);
  if (2 * sumLines([...constants]) > sumLines(leaves)) return { kept: entries, dropped: 0 };

  const kept: OutlineEntry[] = [];
  let run: OutlineEntry[] = [];
  for (const [index, entry] of entries.entries()) {
    if (!constants.has(entry)) {
      kept.push(entry);
      continue;
    }
    run.push(entry);
    const next = entries[index + 1];
    if (next && constants.has(next) && next.depth === entry.depth) continue;
    const above = kept.at(-1);
    const hasRange = above?.kind === "group" && above.depth < entry.depth;
    const name = plural(run.length, "constant", "constants");
    if (run.length >= SHORTEST_RUN && !hasRange)
      kept.push({ ...(run[0] as OutlineEntry), kind: "group", name, signature: name, end: entry.end });
    run = [];
  }
  return { kept, dropped: constants.size };
}
