/** Compares the measured cost of conversations with the gate and without it. */
import { mean, quantile, seededRandom } from "../../lib/statistics.ts";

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
/** Keeps groups of equal costs from differing by floating-point error, and a ratio of free ones defined. */
const ROUNDING_USD = 1e-9;

export function compareGroups({ gated, holdout }: Groups): Proof {
  const meanOf = (costs: number[]): number | undefined => (costs.length > 0 ? mean(costs) : undefined);
  const counts = {
    conversations: { gated: gated.length, holdout: holdout.length },
    mean_usd: { gated: meanOf(gated), holdout: meanOf(holdout) },
  };
  if (Math.min(gated.length, holdout.length) < MIN_CONVERSATIONS) return { verdict: "not enough data", ...counts };
  const saving = interval(gated, holdout);
  const verdict = saving.low > 0 ? "cheaper" : saving.high < 0 ? "dearer" : "no clear difference";
  return { verdict, ...counts, saving_usd: saving };
}

/**
 * A bootstrap of how far chance alone moves the ratio of the two means. A few long conversations make up much of a
 * bill, and a small group has often seen none: resampled by itself it looks steady, and shows effects that are not
 * there. So both groups are drawn from all of the costs. A real effect makes that a little too wide, never too narrow.
 */
function interval(gated: number[], holdout: number[]): NonNullable<Proof["saving_usd"]> {
  const [withGate, without] = [mean(gated), mean(holdout)];
  const all = [...gated, ...holdout].sort((a, b) => a - b);
  const random = seededRandom(1);
  const drawnMean = (group: number[]): number =>
    mean(group.map(() => all[Math.floor(random() * all.length)] ?? 0)) + ROUNDING_USD;
  const ratios = Array.from({ length: RESAMPLES }, () => drawnMean(holdout) / drawnMean(gated));
  const savingAt = (share: number): number => without / (quantile(ratios, share) ?? 1) - withGate;
  return { low: savingAt(0.975) - ROUNDING_USD, mean: without - withGate, high: savingAt(0.025) + ROUNDING_USD };
}
