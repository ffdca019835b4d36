/** Inline SVG in percentages, so that a chart fits any width and its text keeps its size. */
import { dollars } from "../lib/format.ts";
import { sum } from "../lib/statistics.ts";
import { html, type Markup } from "./markup.ts";
import type { Bar, ColumnChart, Gauge } from "./page.ts";

const HEIGHT = 170;
const TOP = 16;
/** The share of the width that is left for the axis. */
const MARGIN = 12;
const MAX_LABELS = 3;

/** One small chart for each row of a table, all on one scale that includes zero. */
export function drawBarChart(bars: Bar[], end = 0): Markup[] {
  const least = bars.reduce((low, { from, to }) => Math.min(low, from, to), 0);
  const span = bars.reduce((high, { from, to }) => Math.max(high, from, to), end) - least || 1;
  const at = (value: number): string => formatShare((value - least) / span);
  return bars.map(({ from, to, mark, estimated }) => {
    const width = formatShare(Math.abs(to - from) / span);
    const fill = html`<rect class="${estimated ? "guess" : "series-0"}" x="${at(Math.min(from, to))}" y="3" width="${width}" height="12" rx="2"/>`;
    const zero =
      (least < 0 || mark !== undefined) && html`<line class="zero" x1="${at(0)}" x2="${at(0)}" y1="-6" y2="24"/>`;
    const tick = mark !== undefined && html`<circle class="mark" cx="${at(mark)}" cy="9" r="4"/>`;
    return html`<svg height="18" aria-hidden="true">${fill}${zero}${tick}</svg>`;
  });
}

export function drawColumnChart({ caption, series, columns, unit, mark }: ColumnChart): Markup {
  const top = unit ? 100 : roundUp(columns.reduce((most, { values }) => Math.max(most, sum(values)), 0));
  const format = (amount: number, places?: number): string =>
    unit ? `${Math.round(amount)}%` : dollars(amount, places);
  const y = (amount: number): number => Number((TOP + HEIGHT * (1 - amount / top)).toFixed(1));
  const slot = (100 - MARGIN) / 100 / columns.length;
  const width = Math.min(0.8 * slot, 0.06);
  const centre = (index: number): number => MARGIN / 100 + (index + 0.5) * slot;

  const grid = [0, top / 2, top].map(
    (amount) =>
      html`<line class="grid" x1="0" x2="100%" y1="${y(amount)}" y2="${y(amount)}"/><text y="${y(amount) - 4}">${format(amount, top >= 2 ? 0 : undefined)}</text>`,
  );
  const stacks = columns.flatMap(({ label, values }, index) =>
    values.map((amount, level) => {
      const [upper, lower] = [y(sum(values.slice(0, level + 1))), y(sum(values.slice(0, level)))];
      const box = html`x="${formatShare(centre(index) - width / 2)}" y="${upper}" width="${formatShare(width)}" height="${(lower - upper).toFixed(1)}"`;
      return (
        amount > 0 &&
        html`<rect class="series-${level}" ${box}><title>${label}, ${series[level]}: ${format(amount)}</title></rect>`
      );
    }),
  );
  const dots = columns.flatMap(({ label, values, isMarked }, index) =>
    isMarked
      ? html`<circle class="excess" cx="${formatShare(centre(index))}" cy="${y(sum(values)) - 8}" r="4"><title>${label}: ${mark}</title></circle>`
      : [],
  );
  const step = Math.ceil(columns.length / MAX_LABELS);
  const labels = columns.map(
    ({ label }, index) =>
      index % step === 0 &&
      html`<text x="${formatShare(centre(index))}" y="${TOP + HEIGHT + 18}" text-anchor="middle">${label}</text>`,
  );
  const key = series.map((name, level) => html`<span class="series-${level}">${name}</span>`);
  return html`<figure><svg height="${TOP + HEIGHT + 24}" role="img" aria-label="${caption}">${grid}${stacks}${dots}${labels}</svg><figcaption>${caption}${series.length > 1 && key}${dots.length > 0 && html`<span class="excess">${mark}</span>`}</figcaption></figure>\n`;
}

/** Draws a gauge, with a line that marks the limit. */
export function drawGauge({ share: used, label, isAlarming }: Gauge): Markup {
  const scale = Math.max(1, used);
  const limit = formatShare(1 / scale);
  const excess =
    used > 1 && html`<rect class="excess" x="${limit}" width="${formatShare(1 - 1 / scale)}" height="18"/>`;
  const bars = html`<rect class="track" width="100%" height="18"/><rect class="${isAlarming ? "excess" : "series-0"}" width="${formatShare(Math.min(1, used) / scale)}" height="18"/>${excess}`;
  return html`<figure><svg height="18" aria-hidden="true">${bars}<line class="zero" x1="${limit}" x2="${limit}" y1="-4" y2="22"/></svg><figcaption>${label}</figcaption></figure>\n`;
}

/** The next round number, for the top of an axis. */
export function roundUp(value: number): number {
  const power = 10 ** Math.floor(Math.log10(value || 1));
  return power * ([1, 2, 4, 6, 8].find((step) => step * power >= value) ?? 10);
}

export function formatShare(fraction: number): string {
  return `${(100 * fraction).toFixed(2)}%`;
}
