/** Chooses the conversations that a plan replays, from their stored totals, and says how much each one counts. */
import type { Summary } from "../../ledger/totals.ts";
import { sum } from "../../lib/statistics.ts";

export interface Draw {
  summary: Summary;
  /** How many conversations this one stands for. It is 1 unless the history is sampled. */
  count: number;
  /** A weight that is 1 in the history's last week, and less for each week before. */
  recency: number;
}

const WEEK_MS = 7 * 86_400_000;
const HALF_LIFE_WEEKS = 6;
/** A sample of long conversations grows to hold this many, up to `MOST_BUDGETS` times its budget. */
const LEAST_CONVERSATIONS = 30;
const MOST_BUDGETS = 2;

export function sumCost({ totals }: Summary): number {
  return sum(totals.rows.map(({ cost_usd }) => cost_usd ?? 0));
}

export function sumCosts(summaries: Summary[]): number {
  return sum(summaries.map(sumCost));
}

export function countSteps(summaries: Summary[]): number {
  return sum(summaries.map(({ totals }) => totals.steps));
}

/** Draws every conversation, each standing for itself. An undated one counts as recent. */
export function drawAll(summaries: Summary[]): Draw[] {
  const latest = summaries.reduce((most, { totals }) => Math.max(most, totals.end ?? 0), 0);
  return summaries.map((summary) => {
    const weeks = Math.floor((latest - (summary.totals.end ?? latest)) / WEEK_MS);
    return { summary, count: 1, recency: 0.5 ** (weeks / HALF_LIFE_WEEKS) };
  });
}

/**
 * Draws a sample of about `budget` steps. A conversation's chance grows with its cost and its recency, so the dearest
 * are always drawn. The counts correct for the chances, so that the weighted sample costs as much as the whole history.
 */
export function drawSample(draws: Draw[], budget: number): Draw[] {
  if (countSteps(draws.map(({ summary }) => summary)) <= budget) return draws;
  const ranked = draws
    .map((draw) => ({ draw, cost: draw.count * sumCost(draw.summary) }))
    .filter(({ cost }) => cost > 0)
    .map((one) => ({ ...one, size: one.cost * Math.sqrt(one.draw.recency), steps: one.draw.summary.totals.steps }))
    .sort((a, b) => b.size - a.size);
  const certainSize = findCertainSize(ranked, budget);
  const certain = ranked.filter(({ size }) => size >= certainSize);
  const others = ranked.slice(certain.length);

  let chances = 0.5;
  const drawn = others.filter(({ size }) => {
    const before = Math.floor(chances);
    chances += size / certainSize;
    return Math.floor(chances) > before;
  });
  if (drawn.length === 0) drawn.push(...others.slice(0, 1));
  const scale = sum(others.map(({ cost }) => cost)) / sum(drawn.map(({ cost, size }) => cost / size));
  return [
    ...certain.map(({ draw }) => draw),
    ...drawn.map(({ draw, size }) => ({ ...draw, count: (draw.count * scale) / size })),
  ];
}

/** The size from which a conversation is sure to be drawn. A smaller one's chance is its share of that. */
function findCertainSize(ranked: { size: number; steps: number }[], budget: number): number {
  const isEnough = (certainSize: number): boolean => {
    const count = sum(ranked.map(({ size }) => Math.min(1, size / certainSize)));
    const steps = sum(ranked.map((one) => one.steps * Math.min(1, one.size / certainSize)));
    return count >= 2 && steps >= budget * (count < LEAST_CONVERSATIONS ? MOST_BUDGETS : 1);
  };
  let [low, high] = [ranked.at(-1)?.size ?? 0, sum(ranked.map(({ size }) => size))];
  while (high > 1.01 * low) {
    const middle = Math.sqrt(low * high);
    if (isEnough(middle)) low = middle;
    else high = middle;
  }
  return low;
}
