/** Compares the measured cost of conversations with the gate and without it. */
import { mean, quantile, seededRandom, sum } from "../statistics.ts";

/** Each conversation's cost in USD. */
export interface Groups {
  gated: number[];
  holdout: number[];
}

export interface Proof {
  verdict: "not enough data" | "cheaper" | "dearer" | "no clear difference";
  conversations: Record<keyof Groups, number>;
  mean_usd: Record<keyof Groups, number | undefined>;
  /** The holdout's mean less the gated one, with its 95% interval. */
  saving_usd?: { low: number; mean: number; high: number };
}

export const MIN_CONVERSATIONS = 20;
const RESAMPLES = 2000;

export function compareGroups({ gated, holdout }: Groups): Proof {
  const meanOf = (costs: number[]): number | undefined => (costs.length > 0 ? mean(costs) : undefined);
  const counts = {
    conversations: { gated: gated.length, holdout: holdout.length },
    mean_usd: { gated: meanOf(gated), holdout: meanOf(holdout) },
  };
  if (Math.min(gated.length, holdout.length) < MIN_CONVERSATIONS) return { verdict: "not enough data", ...counts };
  const saving = interval(gated.toSorted(), holdout.toSorted());
  const verdict = saving.low > 0 ? "cheaper" : saving.high < 0 ? "dearer" : "no clear difference";
  return { verdict, ...counts, saving_usd: saving };
}

/**
 * A symmetric bootstrap-t interval. A few long conversations make up much of a bill, and on such data the plain
 * percentile interval is too narrow: it finds effects that are not there.
 */
function interval(gated: number[], holdout: number[]): NonNullable<Proof["saving_usd"]> {
  const random = seededRandom(1);
  const resample = (costs: number[]): number[] => costs.map(() => costs[Math.floor(random() * costs.length)] ?? 0);
  const observed = difference(gated, holdout);
  const deviations = Array.from({ length: RESAMPLES }, () => {
    const drawn = difference(resample(gated), resample(holdout));
    return drawn.error > 0 ? Math.abs(drawn.saving - observed.saving) / drawn.error : 0;
  });
  const margin = (quantile(deviations, 0.95) ?? 0) * observed.error + ROUNDING_USD;
  return { low: observed.saving - margin, mean: observed.saving, high: observed.saving + margin };
}

/** Keeps two groups of equal costs from differing by floating-point error. */
const ROUNDING_USD = 1e-9;

function difference(gated: number[], holdout: number[]): { saving: number; error: number } {
  return { saving: mean(holdout) - mean(gated), error: Math.sqrt(varianceOfMean(gated) + varianceOfMean(holdout)) };
}

function varianceOfMean(values: number[]): number {
  const centre = mean(values);
  return sum(values.map((value) => (value - centre) ** 2)) / (values.length - 1) / values.length;
}
