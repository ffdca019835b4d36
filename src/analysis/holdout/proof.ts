/**
 * Compares conversations with the levers and without them: their cost, and signs of worse work. Most of what sets one
 * conversation's cost apart from another's is its project and how much was asked and done in it, so the comparison
 * adjusts for those. It does not adjust for requests, tokens, time or the model, since levers change them.
 */
import type { Group } from "../../core/config.ts";
import { mean } from "../../lib/statistics.ts";
import type { ComparedConversation, WorkDone } from "./groups.ts";
import { estimateRatio, type Interval, measureMisfit, type Observation } from "./ratio.ts";

export interface Proof {
  verdict: "not enough data" | "cheaper" | "dearer" | "no clear difference";
  conversations: Record<Group, number>;
  mean_usd: Record<Group, number | undefined>;
  /** What a gated conversation saved, with its 95% interval: in USD, and as a share of its cost without the levers. */
  saving_usd?: Interval;
  saving_share?: Interval;
  /**
   * The share without the adjustment for prompts and edits. It is less exact, but valid even if the levers change
   * those.
   */
  plain_saving_share?: Interval;
  /**
   * The groups clearly differ in prompts and edits, so the saving is unadjusted, and its interval spans both estimates.
   */
  work_differs?: boolean;
  signs?: Sign[];
}

/** One count that worse work would raise. */
export interface Sign {
  id: (typeof SIGNS)[number];
  mean: Record<Group, number | undefined>;
  /** The share by which the levers raised the count, with its 99% interval. */
  change: Interval;
  verdict: "more" | "fewer" | "no clear difference";
}

export const MIN_CONVERSATIONS = 20;
const SIGNS = ["prompts", "interruptions", "failed_calls", "rereads"] as const;
/**
 * The half-width of an interval, in standard deviations. The four signs use 99%, so that together they raise no more
 * false alarms than the cost does at 95%.
 */
const REACH = { 95: 1.96, 99: 2.576 };
/** Cohorts under this size are pooled, because they have too few conversations to compare among themselves. */
const SMALLEST_COHORT = 10;
/** The powers of a conversation's prompts and edits that its cost may grow with. */
const POWERS = [0, 0.25, 0.5, 0.75, 1];

type Measure = (member: ComparedConversation) => number;

export function compareGroups(members: ComparedConversation[]): Proof {
  const { gated = [], holdout = [] } = Object.groupBy(members, ({ group }) => group);
  const cost: Measure = ({ usd }) => usd;
  const counts = {
    conversations: { gated: gated.length, holdout: holdout.length },
    mean_usd: averageSides(members, cost),
  };
  if (!hasEnough(members)) return { verdict: "not enough data", ...counts };

  const cohorts = formCohorts(members);
  const size = fitSize(cohorts, cost);
  const plain = estimateRatio(observe(cohorts, cost), REACH[95]);
  const adjusted = estimateRatio(observe(cohorts, cost, size), REACH[95]);
  const workDiffers = !includesOne(estimateRatio(observe(cohorts, size), REACH[99]));
  const ratio = workDiffers
    ? { low: Math.min(plain.low, adjusted.low), mean: plain.mean, high: Math.max(plain.high, adjusted.high) }
    : adjusted;
  const gatedUsd = counts.mean_usd.gated ?? 0;
  return {
    verdict: includesOne(ratio) ? "no clear difference" : ratio.high < 1 ? "cheaper" : "dearer",
    ...counts,
    saving_usd: toSaving(ratio, (factor) => gatedUsd / factor - gatedUsd),
    saving_share: toSaving(ratio),
    plain_saving_share: toSaving(plain),
    work_differs: workDiffers,
    signs: compareSigns(members.filter(({ work }) => work)),
  };
}

function compareSigns(members: ComparedConversation[]): Sign[] | undefined {
  if (!hasEnough(members)) return undefined;
  const cohorts = formCohorts(members);
  return SIGNS.map((id) => {
    const count: Measure = ({ work }) => work?.[id] ?? 0;
    const size = id === "prompts" ? undefined : fitSize(cohorts, count);
    const ratio = estimateRatio(observe(cohorts, count, size), REACH[99]);
    return {
      id,
      mean: averageSides(members, count),
      change: { low: ratio.low - 1, mean: ratio.mean - 1, high: ratio.high - 1 },
      verdict: includesOne(ratio) ? "no clear difference" : ratio.low > 1 ? "more" : "fewer",
    };
  });
}

/**
 * Fits the measure of a conversation's size that best explains a value. The fit ignores the groups, so it favours
 * neither.
 */
function fitSize(cohorts: ComparedConversation[][], measure: Measure): Measure {
  const raise = (work: WorkDone | undefined, count: keyof WorkDone, power: number): number =>
    (1 + (work?.[count] ?? 0)) ** power;
  const sizes = POWERS.flatMap((first) =>
    POWERS.map(
      (second): Measure =>
        ({ work }) =>
          raise(work, "prompts", first) * raise(work, "edits", second),
    ),
  );
  const fits = sizes.map((size) => ({ size, misfit: measureMisfit(observe(cohorts, measure, size)) }));
  return fits.reduce((best, fit) => (fit.misfit < best.misfit ? fit : best)).size;
}

/** Members whose work is unknown are never pooled with the others. */
function formCohorts(members: ComparedConversation[]): ComparedConversation[][] {
  const cohorts = Map.groupBy(members, ({ cohort }) => cohort);
  const isSmall = (cohort: number): boolean => (cohorts.get(cohort)?.length ?? 0) < SMALLEST_COHORT;
  return [...Map.groupBy(members, ({ cohort, work }) => `${isSmall(cohort) ? "pool" : cohort} ${!work}`).values()];
}

function observe(cohorts: ComparedConversation[][], measure: Measure, size: Measure = () => 1): Observation[][] {
  return cohorts.map((cohort) =>
    cohort.map((member) => ({ isGated: member.group === "gated", value: measure(member), size: size(member) })),
  );
}

function averageSides(members: ComparedConversation[], measure: Measure): Record<Group, number | undefined> {
  const { gated, holdout } = Object.groupBy(members, ({ group }) => group);
  return { gated: gated && mean(gated.map(measure)), holdout: holdout && mean(holdout.map(measure)) };
}

function hasEnough(members: ComparedConversation[]): boolean {
  const gated = members.filter(({ group }) => group === "gated").length;
  return Math.min(gated, members.length - gated) >= MIN_CONVERSATIONS;
}

function includesOne({ low, high }: Interval): boolean {
  return low <= 1 && high >= 1;
}

function toSaving(ratio: Interval, save = (factor: number): number => 1 - factor): Interval {
  return { low: save(ratio.high), mean: save(ratio.mean), high: save(ratio.low) };
}
