/** The code blocks and tables that are worth moving out of a skill's body or an instruction file. */
import { joinRows } from "../../outline/markdown-parts.ts";
import type { RowSpan } from "../../outline/source.ts";

export interface BulkyBlock {
  first: number;
  /** The rows inside the fences, or below the table's head. */
  rows: number;
  tokens: number;
}

export const MOST_OF_A_KIND = 50;
/** The size of the line that points to a file, which replaces the text that moves there. */
export const POINTER_TOKENS = 20;
const MOST_WEIGHED = 1000;
const TABLE_RULE = /^[ \t|:]*-[ \t|:-]*$/;

export function findTables(prose: string[]): RowSpan[] {
  const spans: RowSpan[] = [];
  for (const [row, line] of prose.entries()) {
    if (!line.includes("|")) continue;
    const open = spans.at(-1);
    if (open?.last === row - 1) open.last = row;
    else if (row > 0 && TABLE_RULE.test(line)) spans.push({ first: row - 1, last: row });
  }
  return spans;
}

/** The blocks that reach either limit. */
export function keepBulky(
  spans: RowSpan[],
  lines: string[],
  limits: Omit<BulkyBlock, "first">,
  estimate: (text: string) => number,
): BulkyBlock[] {
  return spans.slice(0, MOST_WEIGHED).flatMap((span) => {
    const [rows, text] = [span.last - span.first - 1, joinRows(lines, span)];
    // A text has no more tokens than bytes, so a short block need not be counted.
    if (rows < limits.rows && Buffer.byteLength(text) < limits.tokens) return [];
    const tokens = estimate(text);
    return rows < limits.rows && tokens < limits.tokens ? [] : [{ first: span.first, rows, tokens }];
  });
}
