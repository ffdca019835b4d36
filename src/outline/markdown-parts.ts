/** The parts of a Markdown text that the audit looks at. A row counts from 0. */
import { readMarkdown } from "./documents/markdown.ts";
import { createSource, type OutlineSection, type RowSpan } from "./source.ts";

/** The text between a file's two rows of dashes, and the line that it starts on. */
export interface Frontmatter {
  text: string;
  line: number;
}

/** A limit on sections. The last one includes the rest of the text. */
const MAX_SECTIONS = 1000;
const FENCE = /^[ \t>]*(?:(?:[-*+]|\d{1,9}[.)]) +)?(`{3,}(?=[^`]*$)|~{3,})/;

export function findFences(lines: string[]): RowSpan[] {
  const spans: RowSpan[] = [];
  let open: { marker: string; span: RowSpan } | undefined;
  for (const [row, line] of lines.entries()) {
    const marker = FENCE.exec(line)?.[1];
    if (!marker) continue;
    if (!open) {
      open = { marker, span: { first: row, last: lines.length - 1 } };
      spans.push(open.span);
    } else if (marker.startsWith(open.marker) && line.trimEnd().endsWith(marker)) {
      open.span.last = row;
      open = undefined;
    }
  }
  return spans;
}

/** Returns the text's lines with fenced blocks emptied and inline code blanked out. Rows and columns do not move. */
export function extractProse(text: string): string[] {
  const lines = text.split("\n");
  const prose = lines.map((line) => line.replace(/`[^`]+`/g, (code) => "`".repeat(code.length)));
  for (const { first, last } of findFences(lines)) prose.fill("", first, last + 1);
  return prose;
}

/** Spans that do not overlap: each runs to the next heading of any level. Text above the first has no title. */
export function splitSections(body: string): (RowSpan & { title: string | undefined })[] {
  const flat = (sections: OutlineSection[]): OutlineSection[] =>
    sections.flatMap((one) => [one, ...flat(one.children ?? [])]);
  // The empty line in front keeps a leading rule from being taken for frontmatter.
  const source = createSource(`\n${body}`, 1, Infinity);
  const headings = flat(readMarkdown(source).sections)
    .slice(0, MAX_SECTIONS)
    .map(({ label, first }) => ({ title: label, first: first - 1 }));
  const starts = headings[0]?.first === 0 || !body.trim() ? headings : [{ title: undefined, first: 0 }, ...headings];
  return starts.map((start, index) => ({ ...start, last: (starts[index + 1]?.first ?? source.lines.length - 1) - 1 }));
}

export function joinRows(lines: string[], { first, last }: RowSpan): string {
  return `${lines.slice(first, last + 1).join("\n")}\n`;
}

/** The file's line that sets a key, or its first line. */
export function findKeyLine({ frontmatter }: { frontmatter: Frontmatter | undefined }, key: string): number {
  const row =
    frontmatter?.text
      .split("\n")
      .findLastIndex((line) => line.split(":", 1)[0]?.trimEnd().replace(/["']/g, "") === key) ?? -1;
  return frontmatter && row >= 0 ? frontmatter.line + row : 1;
}
