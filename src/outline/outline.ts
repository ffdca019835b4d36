import type { Excerpt } from "../core/reading.ts";
import { countNewlines, printable } from "../lib/text.ts";
import { detectFormat } from "./formats.ts";
import { createSource, type OutlineSection, type OutlineSource, TooLarge, TooSlow } from "./source.ts";

export interface OutlineEntry {
  name: string;
  kind: string;
  /** The entry's first line in the file, counted from 1. `end` is its last. */
  start: number;
  end: number;
  /** The nesting depth, which is 0 at the top level. */
  depth: number;
  /** The one-line label to show. */
  signature: string;
}

export interface Outline {
  format: string;
  /** Flat, in document order, parents before children. */
  entries: OutlineEntry[];
  /** What the entries do not show, such as a count of rows or errors. */
  summary?: string;
}

export type NoOutline = "unknown_format" | "no_structure" | "too_slow" | "too_large";

export const MAX_CHARACTERS = 4_000_000;
const MAX_LINES = 100_000;
const MAX_ENTRIES = 20_000;
/** The binary starts with its JIT held back. It is released only for a longer text than this, where compiling pays. */
const WORTH_COMPILING = 200_000;
const MAX_LABEL = 120;

/** Names the parts of a text and their line ranges, or says why it cannot. Gives up after `milliseconds`. */
export async function buildOutline(excerpt: Excerpt, milliseconds: number): Promise<Outline | NoOutline> {
  const deadline = performance.now() + milliseconds;
  if (excerpt.text.length > MAX_CHARACTERS || countNewlines(excerpt.text) > MAX_LINES) return "too_large";
  const source = createSource(excerpt.text, excerpt.firstLine, deadline);
  const format = detectFormat(excerpt.path, source);
  if (!format) return "unknown_format";
  if (source.lines.length < 2) return "no_structure";
  if (excerpt.text.length > WORTH_COMPILING) Bun.unsafe.setJITPolicy(1);
  try {
    const { sections, summary } = await format.read(source);
    if (countSections(sections) > MAX_ENTRIES) return "too_large";
    const entries = flatten(sections, 0, source);
    if (entries.filter(({ kind }) => kind !== "imports").length < (summary ? 1 : 2)) return "no_structure";
    return { format: format.name, entries, ...(summary && { summary: toOneLine(summary, 2 * MAX_LABEL) }) };
  } catch (error) {
    if (error instanceof TooSlow) return "too_slow";
    if (error instanceof TooLarge) return "too_large";
    throw error;
  }
}

function countSections(sections: OutlineSection[]): number {
  return sections.reduce((count, { children = [] }) => count + 1 + countSections(children), 0);
}

function flatten(sections: OutlineSection[], depth: number, source: OutlineSource): OutlineEntry[] {
  const lineOf = (row: number): number => source.firstLine + Math.max(0, Math.min(row, source.lines.length - 1));
  return sections.flatMap(({ name, kind, first, last, label, children = [], labelLimit = MAX_LABEL }) => {
    source.checkTime();
    const entry = {
      name: toOneLine(name, MAX_LABEL),
      kind,
      start: lineOf(first),
      end: lineOf(Math.max(first, last)),
      depth,
      signature: toOneLine(label, labelLimit),
    };
    return [entry, ...flatten(children, depth + 1, source)];
  });
}

function toOneLine(text: string, limit: number): string {
  const line = printable(
    text
      .slice(0, 8 * limit)
      .replace(/[ \t\n]+/g, " ")
      .trim(),
  );
  return (line.length > limit ? `${line.slice(0, limit - 1)}…` : line).toWellFormed();
}
