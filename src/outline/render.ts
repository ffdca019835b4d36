import { plural } from "../lib/text.ts";
import { dropConstants } from "./constants.ts";
import type { Outline, OutlineEntry } from "./outline.ts";
import { clip } from "./source.ts";

export interface Rendering {
  text: string;
  folded: boolean;
}

/** An entry with its place in the tree. */
interface Item {
  entry: OutlineEntry;
  /**
   * The entry's depth, not counting wrappers such as a file's one class, whose members matter as much as the top level.
   */
  rank: number;
}

type RenderAtSize = (amount: number) => string;

const PACKED_WIDTH = 160;
const LONGEST_NAME = 56;
const LONGEST_IMPORTS = 120;

/** The most detailed rendering that fits in `maxBytes` of UTF-8, with a last line that says what was folded. */
export function renderOutline(outline: Outline, maxBytes: number): Rendering | undefined {
  if (outline.entries.length === 0) return undefined;
  const whole = [outline.summary, ...renderFullLines(outline.entries)].filter(Boolean).join("\n");
  if (Buffer.byteLength(whole) <= maxBytes) return { text: whole, folded: false };

  const { kept, dropped } = dropConstants(outline.entries);
  const items = listItems(kept.map(withDistinctName));
  const page = (lines: string[], note?: string): string => {
    const notes = [dropped > 0 && `${plural(dropped, "constant", "constants")} left out`, note].filter(Boolean);
    return [outline.summary, ...lines, `(Folded: ${notes.join("; ")}.)`].filter(Boolean).join("\n");
  };
  const bySize = items.toSorted((a, b) => a.rank - b.rank || size(b.entry) - size(a.entry));
  const main = items.filter((item) => item.rank === 0).length;
  const top = items.filter((item) => item.entry.depth === 0);
  // Top-level names are kept longer than the members of wrappers, unless there are too few of them to navigate by.
  const byLevel = [...top, ...bySize.filter((item) => item.entry.depth > 0)];
  const longest = Math.max(...items.slice(0, 1000).map(({ entry }) => entry.signature.length));
  const names = (order: Item[], count: number, layout: (shown: Item[]) => string[]): string => {
    const shown = new Set(order.slice(0, count));
    const hidden = items.length - count;
    const note = hidden > 0 ? `; ${plural(hidden, "smaller nested entry", "smaller nested entries")} left out` : "";
    return page(layout(items.filter((item) => shown.has(item))), `names only${note}`);
  };
  const cut: RenderAtSize = (width) =>
    page(
      items.map(({ entry }) => indent(entry) + prefixRange(entry, shortenSignature(entry, width))),
      "long signatures shortened",
    );
  const merged =
    (shown: Item[]): RenderAtSize =>
    (count) =>
      page(renderMergedLines(shown, count), "names only; runs of neighbours merged, with their count");
  const text =
    renderLargest(() => page(renderFullLines(kept)), 0, 0, maxBytes) ??
    renderLargest(cut, 0, longest, maxBytes) ??
    renderLargest((count) => names(bySize, count, renderListedLines), main, items.length, maxBytes) ??
    renderLargest((count) => names(bySize, count, renderPackedLines), main, items.length, maxBytes) ??
    (top.length >= main / 4
      ? renderLargest((count) => names(byLevel, count, renderPackedLines), top.length, items.length, maxBytes)
      : undefined) ??
    renderLargest(
      () => page(renderFamilyLines(top), "top-level names only, grouped by what they start with"),
      0,
      0,
      maxBytes,
    ) ??
    renderLargest(merged(items.filter((item) => item.rank === 0)), 2, main, maxBytes) ??
    renderLargest(merged(top), 2, top.length, maxBytes);
  return text === undefined ? undefined : { text, folded: true };
}

/** Renders with the largest amount that fits, found by binary search. */
function renderLargest(draft: RenderAtSize, least: number, most: number, maxBytes: number): string | undefined {
  // Each entry takes several bytes, so larger amounts need no trying.
  let [low, high] = [least, Math.min(most, maxBytes)];
  let best: string | undefined;
  for (let amount = low; low <= high; amount = (low + high + 1) >> 1) {
    const text = draft(amount);
    if (Buffer.byteLength(text) <= maxBytes) [best, low] = [text, amount + 1];
    else high = amount - 1;
  }
  return best;
}

/** Gives an entry the name to show when there is no room for signatures. */
function withDistinctName(entry: OutlineEntry): OutlineEntry {
  if (entry.kind === "imports") return { ...entry, name: clip(entry.signature, LONGEST_IMPORTS) };
  // Every `TEST(suite, name)` in a file has the same name, so only its arguments tell it from the rest.
  const isMacroCall = /^[A-Z][A-Z\d_]+$/.test(entry.name) && entry.signature.startsWith(`${entry.name}(`);
  return isMacroCall ? { ...entry, name: clip(entry.signature, LONGEST_NAME) } : entry;
}

function listItems(entries: OutlineEntry[]): Item[] {
  const span = entries.reduce((end, entry) => Math.max(end, entry.end), 0) - (entries[0]?.start ?? 0);
  const childRanks: number[] = [];
  return entries.map((entry) => {
    const rank = childRanks[entry.depth - 1] ?? 0;
    const isWrapper = rank === 0 && (entry.kind === "namespace" || entry.kind === "script" || size(entry) > span / 2);
    childRanks[entry.depth] = isWrapper ? 0 : rank + 1;
    return { entry, rank };
  });
}

function renderFullLines(entries: OutlineEntry[]): string[] {
  return entries.map((entry) => indent(entry) + prefixRange(entry, entry.signature));
}

function renderListedLines(items: Item[]): string[] {
  return items.map(({ entry }) => indent(entry) + prefixRange(entry, entry.name));
}

function renderPackedLines(items: Item[]): string[] {
  return pack(items.map(({ entry }) => [entry, prefixRange(entry, entry.name)]));
}

/**
 * Groups names by their prefix, which is spelled once. Terraform's names repeat a few long types, as in
 * `aws_s3_bucket.logs`.
 */
function renderFamilyLines(items: Item[]): string[] {
  const families = Map.groupBy(items, ({ entry }) => /^[\w.-]*\./.exec(entry.name)?.[0] ?? "");
  return [...families].map(([prefix, members]) => {
    const cells = members.map(({ entry }) => prefixRange(entry, entry.name.slice(prefix.length)));
    return [...(prefix ? [`${prefix}*`] : []), ...cells].join(" ");
  });
}

/**
 * Merges the items into `count` ranges. The opening imports and each parent get their own, so a range never crosses a
 * level.
 */
function renderMergedLines(items: Item[], count: number): string[] {
  const runs: OutlineEntry[][] = [];
  let share = -1;
  for (const [index, { entry }] of items.entries()) {
    const run = runs.at(-1);
    const isParent = (items[index + 1]?.entry.depth ?? 0) > entry.depth;
    const next = Math.floor((index * count) / items.length);
    const isApart = isParent || (index === 1 && run?.[0]?.kind === "imports");
    if (run && next === share && run[0]?.depth === entry.depth && !isApart) run.push(entry);
    else runs.push([entry]);
    share = next;
  }
  return pack(
    runs.map((run) => {
      const first = run[0] as OutlineEntry;
      const range = { ...first, end: (run.at(-1) as OutlineEntry).end };
      const name = clip(first.name, LONGEST_NAME);
      return [range, prefixRange(range, run.length > 1 ? `${name} +${run.length - 1} more` : name)];
    }),
  );
}

/** Puts siblings side by side. A parent ends its line, so that the indented line below is plainly its own. */
function pack(cells: [OutlineEntry, string][]): string[] {
  const lines: string[] = [];
  for (const [index, [entry, cell]] of cells.entries()) {
    const line = lines.at(-1) ?? "";
    const fits = cells[index - 1]?.[0].depth === entry.depth && line.length + cell.length < PACKED_WIDTH;
    if (fits) lines[lines.length - 1] = `${line} ${cell}`;
    else lines.push(indent(entry) + cell);
  }
  return lines;
}

/** As much of a signature as the width allows, or the name where cutting would lose it. */
function shortenSignature({ signature, name }: OutlineEntry, width: number): string {
  if (signature.length <= Math.max(width, name.length)) return signature;
  const start = clip(signature, width);
  return width > name.length && start.includes(name) ? start : name;
}

function prefixRange({ start, end }: OutlineEntry, label: string): string {
  return `L${start}${end > start ? `-${end}` : ""} ${label}`;
}

function indent({ depth }: OutlineEntry): string {
  return "  ".repeat(depth);
}

function size({ start, end }: OutlineEntry): number {
  return end - start;
}
