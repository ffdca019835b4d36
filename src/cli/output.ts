/** Everything printed goes through `printable`, so text from files cannot drive the terminal. */
import { writeSync } from "node:fs";
import { createConsola } from "consola/core";
import { colors } from "consola/utils";
import type { Basis } from "../core/figure.ts";
import { printable, toJson } from "../lib/text.ts";
import type { Cell } from "../view/page.ts";
import { fitWidths, GAP, measureWidths, wrapRow } from "./columns.ts";

export type Style = "bold" | "dim" | "red" | "green" | "yellow" | "cyan";

const BASIS_STYLES: Partial<Record<Basis, Style>> = { estimated: "yellow", unavailable: "dim" };

/** The value starts in column 23, as optimize.sh had it. */
const LABEL_WIDTH = 22;

const MESSAGE_STYLES: Record<string, Style> = { error: "red", warn: "yellow" };

/** Errors, warnings and progress. consola's own reporters print text raw, and `info` to stdout, which may be JSON. */
export const messages = createConsola({
  throttle: 0,
  reporters: [
    {
      log({ type, args }) {
        const [text, style] = [printable(args.join(" ")), MESSAGE_STYLES[type]];
        process.stderr.write(`${style ? styleForTerminal(colors[style](text), process.stderr) : text}\n`);
      },
    },
  ],
});

export function say(text = "", style?: Style): void {
  console.log(style ? styleForTerminal(colors[style](printable(text))) : printable(text));
}

export function printHeading(text: string): void {
  say();
  say(text, "bold");
}

export function printLabelled(label: string, value: string | number, width = LABEL_WIDTH, style?: Style): void {
  say(`${`${label}: `.padEnd(width)}${value}`, style);
}

/** Prints a paragraph, wrapped to the terminal if there is one. `lead` replaces the first line's indent. */
export function printParagraph(text: string, style?: Style, indent = "", lead = indent): void {
  const width = Math.max(measureOutputWidth() - indent.length, 10);
  const lines = width < Infinity ? Bun.wrapAnsi(printable(text), width, { hard: true }).split("\n") : [text];
  for (const [index, line] of lines.entries()) say((index === 0 ? lead : indent) + line, style);
}

/** Aligned columns, under titles if there are any. A title that starts with ">" aligns its column to the right. */
export function printAligned(titles: string[] | undefined, rows: Cell[][], ruled = false): void {
  const names = titles?.map((title) => title.replace(/^>/, ""));
  const body = rows.map((row) => row.map((cell) => printable(`${cell}`)));
  const widths = fitWidths(measureWidths(names ? [names, ...body] : body), measureOutputWidth());
  if (!widths) {
    for (const row of body) printStacked(row, names);
    return;
  }
  const print = (row: string[], styles: (Style | undefined)[]): void => {
    for (const cells of wrapRow(row, widths)) {
      const padded = cells.map((cell, column) => {
        const gap = " ".repeat(Math.max(0, (widths[column] ?? 0) - Bun.stringWidth(cell)));
        const style = styles[column];
        const shown = style && cell ? colors[style](cell) : cell;
        return titles?.[column]?.startsWith(">") ? gap + shown : shown + gap;
      });
      console.log(styleForTerminal(padded.join(GAP)).trimEnd());
    }
  };
  if (names)
    print(
      names,
      names.map(() => "dim"),
    );
  const dashes = widths.slice(0, titles?.filter(Boolean).length).map((width) => "-".repeat(width));
  if (ruled) say(`-${dashes.join(" ")}`, "dim");
  for (const [index, row] of body.entries()) print(row, rows[index]?.map(chooseStyle) ?? []);
}

/** Whether a table would still fit with one more column of this width. */
export function hasRoom(lines: Cell[][], width: number): boolean {
  return (
    fitWidths([...measureWidths(lines.map((cells) => cells.map(String))), width], measureOutputWidth()) !== undefined
  );
}

/** Shows how far a job is, on a terminal only, and clears the line after it. */
export async function withMeter<T>(
  label: string,
  job: (progress: (share: number) => void) => T | Promise<T>,
): Promise<T> {
  if (!process.stderr.isTTY) return job(() => {});
  let shown = -1;
  try {
    return await job((share) => {
      const percent = Math.floor(100 * share);
      if (percent !== shown) writeSync(2, `\r${label}... ${percent}%`);
      shown = percent;
    });
  } finally {
    if (shown >= 0) writeSync(2, "\r\u001b[K");
  }
}

/** Announces a step that takes seconds, but only on a terminal. */
export function showProgress(text: string): void {
  if (process.stderr.isTTY) messages.info(text);
}

/** An unknown value is printed as null. An indent of 0 gives one line. */
export function printJson(data: unknown, indent = 2): void {
  console.log(toJson(data, indent, (_key, value) => value ?? null));
}

function chooseStyle(cell: Cell): Style | undefined {
  return typeof cell === "string" ? undefined : BASIS_STYLES[cell.basis];
}

function styleForTerminal(text: string, stream: { isTTY?: boolean } = process.stdout): string {
  return stream.isTTY && !Bun.env.NO_COLOR ? text : Bun.stripANSI(text);
}

/** A row of a table that is too wide for the terminal: its first cell, and the others under it. */
function printStacked([first = "", ...cells]: string[], names: string[] | undefined): void {
  printParagraph(names?.[0] ? `${names[0]}: ${first}` : first, "bold");
  for (const [index, cell] of cells.entries()) {
    const name = names?.[index + 1];
    if (cell) printParagraph(name ? `${name}: ${cell}` : cell, undefined, "    ");
  }
}

/** Returns the width of the output. A pipe has none, so its text is never wrapped. */
function measureOutputWidth(): number {
  return (process.stdout.isTTY && process.stdout.columns) || Infinity;
}
