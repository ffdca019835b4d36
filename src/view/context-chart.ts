/** The size of a conversation's context at each request, for the terminal and as SVG. */

import { abbreviateTokens } from "../lib/format.ts";
import { formatShare, roundUp } from "./charts.ts";
import { html, type Markup } from "./markup.ts";
import type { ContextChart, ContextMark } from "./page.ts";

/**
 * Neighbouring requests that are drawn as one column. It is as high as the largest of them, and has all their marks.
 */
type Slot = ContextChart["points"][number];

const MARKS: [mark: ContextMark, letter: string, name: string][] = [
  ["compaction", "C", "compaction"],
  ["pause", "P", "pause"],
  ["miss", "M", "cache miss"],
];
const EIGHTHS = " ▁▂▃▄▅▆▇█";
const TEXT = { rows: 6, axisWidth: 7, mostColumns: 72, widestSlot: 4 };
const SVG = { top: 16, height: 170, lane: 14, mostSlots: 400, margin: 0.12 };

/** Lines of at most `room` columns: the chart, a row for each kind of mark that it has, and the times at its ends. */
export function drawContextText({ points }: ContextChart, room: number): string[] {
  const columns = Math.max(1, Math.min(TEXT.mostColumns, room - TEXT.axisWidth));
  const slots = mergePoints(points, columns);
  const width = Math.min(TEXT.widestSlot, Math.floor(columns / slots.length));
  const top = findPeak(slots) || 1;
  const drawRow = (axis: string, cell: (slot: Slot) => string): string =>
    (`${axis} `.padStart(TEXT.axisWidth) + slots.map(cell).join("")).trimEnd();
  const bars = Array.from({ length: TEXT.rows }, (_, row) => {
    const below = TEXT.rows - 1 - row;
    return drawRow(row === 0 ? abbreviateTokens(top) : below === 0 ? "0" : "", ({ tokens }) => {
      const eighths = Math.ceil(8 * ((TEXT.rows * tokens) / top - below));
      return EIGHTHS.charAt(Math.max(0, Math.min(8, eighths))).repeat(width);
    });
  });
  const used = listUsedMarks(slots);
  const lanes = used.map(([mark, letter]) =>
    drawRow("", ({ marks }) => (marks.includes(mark) ? letter : "").padEnd(width)),
  );
  const [first = "", last = ""] = [points[0]?.label, points.at(-1)?.label];
  const ends = first === last ? first : `${first}  ${last.padStart(slots.length * width - first.length - 2)}`;
  const key = used.map(([, letter, name]) => `${letter} ${name}`).join("   ");
  return [...bars, ...lanes, ...[ends, key].filter(Boolean).map((line) => " ".repeat(TEXT.axisWidth) + line)];
}

/** Each kind of mark has a lane of its own under the chart, so that colour is not needed to tell them apart. */
export function drawContextSvg({ caption, points }: ContextChart): Markup {
  const slots = mergePoints(points, SVG.mostSlots);
  const top = roundUp(findPeak(slots));
  const base = SVG.top + SVG.height;
  const width = (1 - SVG.margin) / slots.length;
  const x = (index: number): string => formatShare(SVG.margin + index * width);
  const y = (tokens: number): number => Math.round(base - (SVG.height * tokens) / top);
  const grid = [0, top / 2, top].map(
    (tokens) =>
      html`<line class="grid" x1="0" x2="100%" y1="${y(tokens)}" y2="${y(tokens)}"/><text y="${y(tokens) - 4}">${abbreviateTokens(tokens)}</text>`,
  );
  const bars = slots.map(
    ({ label, tokens }, index) =>
      html`<rect x="${x(index)}" y="${y(tokens)}" width="${formatShare(1.05 * width)}" height="${base - y(tokens)}"><title>${label}: ${abbreviateTokens(tokens)} tokens</title></rect>`,
  );
  const used = listUsedMarks(slots);
  const lanes = used.map(([mark, letter, name], lane) => {
    const level = base + (lane + 1) * SVG.lane;
    const dots = slots.map(
      ({ label, marks }, index) =>
        marks.includes(mark) &&
        html`<circle cx="${x(index + 0.5)}" cy="${level - 4}" r="3.5"><title>${label}: ${name}</title></circle>`,
    );
    return html`<text y="${level}">${letter}</text><g class="${mark}">${dots}</g>`;
  });
  const bottom = base + used.length * SVG.lane + 18;
  const ends = html`<text x="${x(0)}" y="${bottom}">${points[0]?.label}</text><text x="100%" y="${bottom}" text-anchor="end">${points.at(-1)?.label}</text>`;
  const key = used.map(([mark, letter, name]) => html` <span class="${mark}">${letter}: ${name}</span>`);
  return html`<figure class="context"><svg height="${bottom + 6}" role="img" aria-label="${caption}">${grid}<g class="series-0" shape-rendering="crispEdges">${bars}</g>${lanes}${ends}</svg><figcaption>${caption}${key}</figcaption></figure>\n`;
}

function mergePoints(points: Slot[], most: number): Slot[] {
  const count = Math.min(most, points.length);
  return Array.from({ length: count }, (_, index) => {
    const [from, to] = [index, index + 1].map((edge) => Math.floor((edge * points.length) / count));
    const own = points.slice(from, to);
    return { label: own[0]?.label ?? "", tokens: findPeak(own), marks: own.flatMap(({ marks }) => marks) };
  });
}

function findPeak(slots: Slot[]): number {
  return slots.reduce((most, { tokens }) => Math.max(most, tokens), 0);
}

function listUsedMarks(slots: Slot[]): typeof MARKS {
  return MARKS.filter(([mark]) => slots.some(({ marks }) => marks.includes(mark)));
}
