/** Everything printed goes through `printable`, so text from files cannot drive the terminal. */
import { colors } from "consola/utils";
import { printable } from "../text.ts";

export type Style = "bold" | "dim" | "red" | "green" | "yellow" | "cyan";

/** The value starts in column 23, as optimize.sh had it. */
const LABEL_WIDTH = 22;

export function say(text = "", style?: Style): void {
  console.log(style ? plainUnlessTerminal(colors[style](printable(text))) : printable(text));
}

export function heading(text: string): void {
  say();
  say(text, "bold");
}

export function labelled(label: string, value: string | number, width = LABEL_WIDTH, style?: Style): void {
  say(`${`${label}: `.padEnd(width)}${value}`, style);
}

/** Aligned columns under a header. A title that starts with ">" aligns its column to the right. */
export function table(titles: string[], rows: string[][]): void {
  const lines = [titles.map((title) => title.replace(/^>/, "")), ...rows.map((row) => row.map(printable))];
  const widths = titles.map((_, column) =>
    lines.reduce((widest, cells) => Math.max(widest, Bun.stringWidth(cells[column] ?? "")), 0),
  );
  for (const [index, cells] of lines.entries()) {
    const padded = cells.map((cell, column) => {
      const gap = " ".repeat((widths[column] ?? 0) - Bun.stringWidth(cell));
      return titles[column]?.startsWith(">") ? gap + cell : cell + gap;
    });
    say(padded.join("  ").trimEnd(), index === 0 ? "dim" : undefined);
  }
}

/** For a step that takes seconds. Only a person at a terminal is told. */
export function progress(text: string): void {
  if (process.stderr.isTTY) process.stderr.write(`${text}\n`);
}

export function printJson(data: unknown): void {
  console.log(JSON.stringify(data, (_key, value) => value ?? null, 2));
}

export function plainUnlessTerminal(text: string): string {
  return process.stdout.isTTY && !Bun.env.NO_COLOR ? text : Bun.stripANSI(text);
}
