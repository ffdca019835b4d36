/** Draws a page on the terminal, or saves it as HTML. */

import { plural } from "../lib/text.ts";
import { writeFile } from "../lib/write.ts";
import { drawContextText } from "../view/context-chart.ts";
import { renderHtml } from "../view/html.ts";
import { type Block, LEGEND, listBlocks, type Page, type Ranking, type Section, type Table } from "../view/page.ts";
import { GAP, measureWidths } from "./columns.ts";
import { hasRoom, messages, printAligned, printHeading, printParagraph, type Style, say } from "./output.ts";

const TONES: Record<string, Style> = { note: "dim", warning: "red", verdict: "bold", command: "cyan" };
const LEVELS: Record<string, Style> = { high: "red", medium: "yellow", low: "cyan", info: "dim" };
const BAR_WIDTH = 16;
const GAUGE_WIDTH = 30;

export function printPage({ title, subtitle, explainsFigures, sections }: Page): void {
  printParagraph(`${title}: ${subtitle}`, "bold");
  if (!explainsFigures) printParagraph(LEGEND, "dim");
  printSections(sections);
}

export function printSections(sections: Section[]): void {
  for (const section of sections) {
    printHeading(section.title);
    printBlocks(section);
  }
}

export function printBlocks(section: Section): void {
  const blocks = listBlocks(section).filter(({ kind }) => kind !== "columns");
  for (const [index, block] of blocks.entries()) {
    const isRun = block.kind === blocks[index - 1]?.kind && (block.kind === "text" || block.kind === "gauge");
    if (index > 0 && !isRun) say();
    printBlock(block);
  }
}

export function savePage(path: string, page: Page): void {
  save(path, renderHtml(page));
}

/** Writes a file, and reports that on stderr, because stdout may be JSON. */
export function save(path: string, content: string): void {
  writeFile(path, content);
  messages.info(`Wrote ${path}`);
}

function printBlock(block: Block): void {
  if (block.kind === "text") {
    (block.tone === "command" ? say : printParagraph)(block.text, TONES[block.tone ?? ""]);
  }
  if (block.kind === "gauge") {
    const bar = "█".repeat(Math.round(GAUGE_WIDTH * Math.min(1, block.share))).padEnd(GAUGE_WIDTH, "░");
    printParagraph(
      block.label,
      block.share > 1 || block.isAlarming ? "red" : "green",
      " ".repeat(GAUGE_WIDTH) + GAP,
      bar + GAP,
    );
  }
  if (block.kind === "context") {
    printParagraph(block.caption, "dim");
    for (const line of drawContextText(block, process.stdout.columns || Infinity)) say(line);
  }
  if (block.kind === "remarks") {
    for (const { level, title, lines } of block.items) {
      say(`${level.toUpperCase()} ${title}`, LEVELS[level]);
      for (const line of lines) printParagraph(line, undefined, "  ");
    }
  }
  if (block.kind === "figures")
    printAligned(
      undefined,
      block.items.map(({ label, value, note = "" }) => [label, value, note]),
    );
  if (block.kind === "table") printTable(block);
  if (block.kind === "ranking") printRanking(block);
}

function printRanking({ items }: Ranking): void {
  const widths = measureWidths(items.map(({ values }) => values.map(String)));
  for (const { label, values, lines } of items) {
    const amounts = values.map((value, column) => `${value}`.padStart(widths[column] ?? 0) + GAP).join("");
    printParagraph(label, undefined, " ".repeat(amounts.length), amounts);
    for (const line of lines) printParagraph(line, "dim", " ".repeat(amounts.length) + GAP);
  }
}

function printTable({ titles, rows, bars, barTitle, barEnd = 0, brief = Infinity, flagForAll, ruled }: Table): void {
  const longest = (bars ?? []).reduce((most, { to }) => Math.max(most, to), barEnd);
  const plain = bars?.every(({ from, mark }) => from === 0 && mark === undefined);
  const bar = (index: number): string =>
    "▇".repeat(Math.round((BAR_WIDTH * Math.max(0, bars?.[index]?.to ?? 0)) / longest));
  const shown = rows.slice(-brief);
  if ((barTitle || process.stdout.isTTY) && longest > 0 && plain && hasRoom([titles, ...shown], BAR_WIDTH)) {
    printAligned([...titles, barTitle ?? ""], rows.map((row, index) => [...row, bar(index)]).slice(-brief), ruled);
  } else printAligned(titles, shown, ruled);
  const where = flagForAll ? `shown with ${flagForAll}` : "in --json and --html";
  if (rows.length > brief) say(`${plural(rows.length - brief, "earlier row is", "earlier rows are")} ${where}.`, "dim");
}
