/** Cuts a window into spans, each with how far the limit rose and what the local requests came to under each meter. */
import type { Meter } from "../../core/meters.ts";
import { type LimitWindow, type Point, visitRequests } from "../limits/window.ts";

export interface MeteredSpan {
  start: number;
  end: number;
  /** How far the limit rose, in percentage points. */
  rise: number;
  spent: Record<Meter, number>;
  /** The limit, and the model that took most of the span. Only spans of one kind can be compared. */
  kind: string;
}

/** Percentages are whole, so a smaller rise is mostly rounding. */
const LEAST_RISE = 5;
/** After a longer pause than this, a rise may come from use on another machine. */
const LONGEST_PAUSE_MILLISECONDS = 45 * 60_000;

export function listSpans(window: LimitWindow): MeteredSpan[] {
  const spans: Omit<MeteredSpan, "kind">[] = [];
  let first: Point | undefined;
  let previous: Point | undefined;
  for (const point of window.points) {
    // A repeated percentage is skipped, since only the moment at which it was first reached is informative.
    if (point.usedPercent === previous?.usedPercent) continue;
    if (!first || !previous || !isExplained(previous, point)) first = point;
    previous = point;
    const rise = point.usedPercent - first.usedPercent;
    if (rise < LEAST_RISE) continue;
    const { usd, reads_free } = first.spent;
    const spent = { usd: point.spent.usd - usd, reads_free: point.spent.reads_free - reads_free };
    spans.push({ start: first.time, end: point.time, rise, spent });
    first = point;
  }
  return spans.length > 0 ? addKinds(spans, window) : [];
}

/** Whether priced local requests can explain the rise between two points. A limit at 100% hides any further use. */
function isExplained(from: Point, to: Point): boolean {
  return (
    to.usedPercent > from.usedPercent &&
    to.usedPercent < 100 &&
    to.unpriced === from.unpriced &&
    to.spent.reads_free > from.spent.reads_free &&
    to.time - from.time <= LONGEST_PAUSE_MILLISECONDS
  );
}

function addKinds(spans: Omit<MeteredSpan, "kind">[], window: LimitWindow): MeteredSpan[] {
  const costs = spans.map(() => new Map<string | undefined, number>());
  visitRequests(window, ({ times, usd, models, modelIndexes }, row) => {
    const time = times[row] as number;
    const own = costs[spans.findIndex(({ start, end }) => start < time && time <= end)];
    const model = models[modelIndexes[row] as number];
    own?.set(model, (own.get(model) ?? 0) + (usd[row] as number));
  });
  return spans.map((span, index) => {
    const [dearest] = [...(costs[index] ?? [])].sort((a, b) => b[1] - a[1]);
    return { ...span, kind: `${window.minutes} ${window.plan} ${dearest?.[0]}` };
  });
}
