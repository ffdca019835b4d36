/** The uncertainty of a saving, and whether the saving is worth a change. */
import type { Risk } from "../../core/lever.ts";
import type { EstimateRange, Scenario } from "../../ledger/capabilities.ts";
import { mean, sum } from "../../lib/statistics.ts";

/** What is saved on each conversation. */
export type ConversationSavings = Record<Scenario, number[]>;

/**
 * A saving as a share of the baseline, under each of a profile's meters. The first is dollars at API prices, unless the
 * profile is known to be metered otherwise. `usd` then has that share, which is shown and decides nothing.
 */
export type Shares = [EstimateRange, ...EstimateRange[]] & { usd?: EstimateRange };

export const NOTHING: EstimateRange = { low: 0, expected: 0, high: 0 };

/** The share of the bill that a change must save. One that can cost the model some history has to save more. */
export const WORTHWHILE_SHARE: Record<Risk, number> = { none: 0.0025, context: 0.01, quality: 0.01 };
/** A loss counts as real once it exceeds either of these shares. */
const TOLERATED_LOSS = { ofExpectedSaving: 0.1, ofBill: 0.005 };

export function mapScenarios<T>(make: (scenario: Scenario) => T): Record<Scenario, T> {
  return { low: make("low"), expected: make("expected"), high: make("high") };
}

export function scaleRange(range: EstimateRange, factor: number): EstimateRange {
  return mapScenarios((scenario) => range[scenario] * factor);
}

export function addRanges(ranges: EstimateRange[]): EstimateRange {
  return mapScenarios((scenario) => sum(ranges.map((range) => range[scenario])));
}

/** Returns the expected saving, averaged over the meters. */
export function averageExpected(shares: Shares): number {
  return mean(shares.map(({ expected }) => expected));
}

/** Whether a change is expected to lose too much under any meter, or under the first meter in the low scenario. */
export function isRealLoss(shares: Shares): boolean {
  const tolerated = Math.min(
    TOLERATED_LOSS.ofExpectedSaving * Math.max(0, averageExpected(shares)),
    TOLERATED_LOSS.ofBill,
  );
  return shares.some(({ low, expected }, meter) => (meter === 0 ? Math.min(low, expected) : expected) < -tolerated);
}

/** The totals under the low and the high assumptions, each widened by how much the conversations differ. */
export function estimateRange(savings: ConversationSavings, costs: number[]): EstimateRange {
  const expected = sum(savings.expected);
  return {
    low: Math.min(expected, boundTotal(savings.low, costs, -1)),
    expected,
    high: Math.max(expected, boundTotal(savings.high, costs, 1)),
  };
}

/**
 * Returns one end of the 80% interval of a ratio estimate. It is capped at the share that the most extreme conversation
 * saved, so a lever that never lost is not said to lose. A single conversation shows no spread, and counts as wholly
 * uncertain.
 */
function boundTotal(savings: number[], costs: number[], side: 1 | -1): number {
  const [total, bill] = [sum(savings), sum(costs)];
  const priced = costs.flatMap((cost, index) => (cost > 0 ? { cost, saving: savings[index] ?? 0 } : []));
  const degrees = priced.length - 1;
  if (degrees < 1) return total + side * Math.abs(total);
  const squares = sum(priced.map(({ cost, saving }) => (saving - (cost * total) / bill) ** 2));
  // This approximation is within 3% of the 90th percentile of Student's t.
  const t = 1.28 + 0.9 / degrees + 0.9 / degrees ** 3;
  const margin = t * Math.sqrt((squares * priced.length) / degrees);
  const furthest = priced.reduce(
    (most, { cost, saving }) => Math.max(most, side * ((saving / cost) * bill - total)),
    0,
  );
  return total + side * Math.min(margin, furthest);
}
