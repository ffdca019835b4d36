/**
 * Estimates by what factor the levers multiply a total, such as the bill. Groups are assigned at random, so once the
 * gated values are divided by the true factor, the groups differ only as much as a random reassignment would make them.
 * The interval holds every factor for which that is so. It works on sums, so an expensive conversation counts for as
 * much as it does in the bill.
 */
import { sum } from "../../lib/statistics.ts";

export interface Observation {
  isGated: boolean;
  value: number;
  /** What the value is expected to be in proportion to, within its cohort. */
  size: number;
}

export interface Interval {
  low: number;
  mean: number;
  high: number;
}

/** An interval that the data leaves unbounded ends at this factor, or at its inverse. */
const LARGEST_FACTOR = 100;
const HALVINGS = 30;
/** Keeps equal values from differing by floating-point error. */
const ROUNDING = 1e-9;

/** `deviations` is the interval's half-width, in standard deviations. */
export function estimateRatio(cohorts: Observation[][], deviations: number): Interval {
  const findFactor = (score: number): number => {
    let [low, high] = [1 / LARGEST_FACTOR, LARGEST_FACTOR];
    for (let halving = 0; halving < HALVINGS; halving++) {
      const middle = Math.sqrt(low * high);
      const excess = scoreFactor(cohorts, middle) - score;
      if (excess >= 0) low = middle;
      if (excess <= 0) high = middle;
    }
    return score > 0 ? low : high;
  };
  return { low: findFactor(deviations), mean: findFactor(0), high: findFactor(-deviations) };
}

/** Returns the sum of the squared residuals that the sizes leave, regardless of group. */
export function measureMisfit(cohorts: Observation[][]): number {
  return sum(cohorts.flatMap((cohort) => listResiduals(cohort, 1).map((residual) => residual ** 2)));
}

/** Returns the z-score of the gated group's total, once it is divided by `factor`, under random reassignment. */
function scoreFactor(cohorts: Observation[][], factor: number): number {
  let [excess, variance] = [0, 0];
  for (const cohort of cohorts) {
    const residuals = listResiduals(cohort, factor);
    const gated = residuals.filter((_, index) => cohort[index]?.isGated);
    const { length } = cohort;
    if (gated.length === 0 || gated.length === length) continue;
    excess += sum(gated);
    variance +=
      (sum(residuals.map((one) => one ** 2)) * gated.length * (length - gated.length)) / (length * (length - 1));
  }
  return Math.abs(excess) < ROUNDING ? 0 : excess / Math.sqrt(variance);
}

function listResiduals(cohort: Observation[], factor: number): number[] {
  const values = cohort.map(({ isGated, value }) => (isGated ? value / factor : value));
  const rate = sum(values) / sum(cohort.map(({ size }) => size));
  return cohort.map(({ size }, index) => (values[index] ?? 0) - rate * size);
}
