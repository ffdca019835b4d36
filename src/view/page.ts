/** What a report says, apart from how it looks. The terminal and the HTML page are both drawn from this. */
import type { Figure } from "../core/figure.ts";

export interface Page {
  title: string;
  subtitle: string;
  /** The sections say what their marks mean, so the page needs no legend. */
  explainsFigures?: boolean;
  sections: Section[];
}

export interface Section {
  title: string;
  blocks: (Block | false | undefined)[];
  /** HTML shows only the title until it is clicked. */
  folded?: boolean;
}

export type Cell = string | Figure;
export type Block = Text | Figures | Table | ColumnChart | ContextChart | Gauge | Remarks | Ranking;

export interface Text {
  kind: "text";
  text: string;
  tone?: "note" | "warning" | "verdict" | "command";
}

export interface Figures {
  kind: "figures";
  items: { label: string; value: Cell; note?: string }[];
}

export interface Table {
  kind: "table";
  /** The columns' titles. One that starts with ">" is for a column of numbers, which is aligned to the right. */
  titles: string[];
  rows: Cell[][];
  /** A bar beside each row, from one value to another, with a mark where it has a third. */
  bars?: Bar[];
  /** With a title, the bars are drawn in a pipe as well as on a terminal. */
  barTitle?: string;
  /** The value of a bar of full length. The default is the largest. */
  barEnd?: number;
  /** The terminal shows only this many of the last rows, and HTML keeps them all behind a click. */
  brief?: number;
  /** The flag that prints all of the rows in the terminal, if the command has one. */
  flagForAll?: string;
  /** The last row is the total of the others. */
  hasTotal?: boolean;
  /** On the terminal, dashes go under the titles. */
  ruled?: boolean;
}

export interface Bar {
  from: number;
  to: number;
  mark?: number;
  estimated?: boolean;
}

/** A chart of stacked amounts, in USD unless it has a `unit`. The terminal leaves it out, so a table must say the same. */
export interface ColumnChart {
  kind: "columns";
  caption: string;
  series: string[];
  columns: { label: string; values: number[]; isMarked?: boolean }[];
  unit?: "percent";
  /** What a dot above a column stands for. */
  mark?: string;
}

/** The tokens that each request of a conversation sent, in order, with what happened just before it. */
export interface ContextChart {
  kind: "context";
  caption: string;
  /** The requests, of which there is at least one. */
  points: { label: string; tokens: number; marks: ContextMark[] }[];
}

export type ContextMark = "compaction" | "pause" | "miss";

/** How much of a limit is used. A share over 1 is an overflow. */
export interface Gauge {
  kind: "gauge";
  share: number;
  label: string;
  /** The gauge is drawn as a warning although it has not overflowed. */
  isAlarming?: boolean;
}

export interface Remarks {
  kind: "remarks";
  items: { level: "high" | "medium" | "low" | "info"; title: string; lines: string[] }[];
}

/** The shares of a whole, largest first, each with lines of detail. Every item has the same number of values. */
export interface Ranking {
  kind: "ranking";
  items: { label: string; values: Cell[]; share: number; lines: string[] }[];
}

export const LEGEND =
  "Plain figures are measured, those with ~ are estimated, and an unknown one is shown as unavailable.";

export function text(words: string, tone?: Text["tone"]): Text {
  return { kind: "text", text: words, tone };
}

export function listBlocks({ blocks }: Section): Block[] {
  // A report that was read back from JSON has null where it had undefined.
  return blocks.filter((block): block is Block => Boolean(block));
}
