/** Use on other devices, or in the provider's other apps: a rise in a percentage that no local request explains. */
import type { Meter } from "../../core/meters.ts";
import { sum } from "../../lib/statistics.ts";
import type { LimitWindow, Point } from "./window.ts";

/** Percentage points for each USD that is spent locally, under each meter. */
type PointsPerUsd = Record<Meter, number>;

const METERS: Meter[] = ["usd", "reads_free"];
/** A reading can lag behind the requests that it counts. */
const LAG_MILLISECONDS = 300_000;
/** Percentages are whole, so a smaller rise can be rounding. */
const LEAST_RISE = 2;
/** Models weigh differently, so a rise counts only beyond this many times what local requests usually cause. */
const MARGIN = 3;
/** How many rises with local requests are needed to estimate the rates. */
const LEAST_SAMPLED_RISES = 5;

/** Estimates the points that were used elsewhere in each window that has a percentage. It errs on the low side. */
export function findUseElsewhere(windows: LimitWindow[]): Map<LimitWindow, number> {
  const limits = Map.groupBy(
    windows.filter(({ points }) => points.length > 0),
    ({ client, home, plan, minutes, scope }) => JSON.stringify([client, home, plan, minutes, scope]),
  );
  return new Map(
    [...limits.values()].flatMap((alike) => {
      const rises = alike.map(listRises);
      const rates = measureRates(rises.flatMap((own) => own.slice(1)));
      return alike.map((window, index) => [window, sumUnexplained(window, rises[index] ?? [], rates)] as const);
    }),
  );
}

type Rise = [from: Point, to: Point];

/** Lists the rises from each highest reading so far to the next. A window starts at zero. */
function listRises({ start, points }: LimitWindow): Rise[] {
  let from: Point = { time: start, usedPercent: 0, spent: { usd: 0, reads_free: 0 }, unpriced: 0 };
  const rises: Rise[] = [];
  for (const point of points) {
    if (point.usedPercent <= from.usedPercent) continue;
    rises.push([from, point]);
    from = point;
  }
  return rises;
}

/**
 * Measures the median rate, weighted by spend. Use elsewhere adds points but no spend, so it hardly affects the result.
 */
function measureRates(rises: Rise[]): PointsPerUsd | undefined {
  const priced = rises.filter(
    ([from, to]) => to.unpriced === from.unpriced && to.spent.reads_free > from.spent.reads_free,
  );
  if (priced.length < LEAST_SAMPLED_RISES) return undefined;
  const measure = (meter: Meter): number => {
    const samples = priced
      .map(([from, to]) => ({ points: to.usedPercent - from.usedPercent, usd: to.spent[meter] - from.spent[meter] }))
      .sort((a, b) => a.points / a.usd - b.points / b.usd);
    let left = sum(samples.map(({ usd }) => usd)) / 2;
    for (const { points, usd } of samples) {
      left -= usd;
      if (left <= 0) return points / usd;
    }
    return Infinity;
  };
  return { usd: measure("usd"), reads_free: measure("reads_free") };
}

/** Without rates, only a rise with no local request at all is unexplained. */
function sumUnexplained({ points }: LimitWindow, rises: Rise[], rates: PointsPerUsd | undefined): number {
  let total = 0;
  let lagging = -1;
  for (const [from, to] of rises) {
    while ((points[lagging + 1]?.time ?? Infinity) <= from.time - LAG_MILLISECONDS) lagging++;
    const rise = to.usedPercent - from.usedPercent;
    const explain = (since: Point | undefined): number => {
      const local = (meter: Meter): number => to.spent[meter] - (since?.spent[meter] ?? 0);
      if (to.unpriced > (since?.unpriced ?? 0)) return Infinity;
      if (!rates) return local("usd") > 0 ? Infinity : 0;
      return Math.max(...METERS.map((meter) => rates[meter] * local(meter)));
    };
    // After a pause, the earlier requests have long been counted, apart from those that the last reading missed.
    const since = to.time - from.time > LAG_MILLISECONDS ? from : points[lagging];
    if (rise - MARGIN * explain(since) >= LEAST_RISE) total += rise - explain(since);
  }
  return Math.round(total);
}
