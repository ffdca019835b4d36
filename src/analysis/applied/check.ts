/** What each lever that `optimize` applied was predicted to save, and what it has saved. */
import { type AppliedState, readAppliedStates } from "../../install/applied-state.ts";
import { STAGES } from "../../ledger/advisor.ts";
import type { EstimateRange } from "../../ledger/capabilities.ts";
import { listLastingVariables } from "../../ledger/history/fingerprint.ts";
import { loadConversation } from "../../ledger/listing.ts";
import type { LogScope } from "../../ledger/read.ts";
import { cutLedger, type TimeLimits } from "../../ledger/threads.ts";
import { LEVERS } from "../../levers/table.ts";
import { memoized } from "../../lib/memoize.ts";
import { sum } from "../../lib/statistics.ts";
import { plural } from "../../lib/text.ts";
import type { AppliedLever } from "../../store/applied.ts";
import type { DecisionLog } from "../../store/log-reader.ts";
import { scaleRange } from "../forecast/range.ts";
import { listHeldOut } from "../holdout/groups.ts";
import { loadFromLevers, type OpenLedger } from "../ledger.ts";
import { type Dated, identifyBatch, runBatches, splitIntoBatches, takeLatest } from "./batches.ts";
import { type RealisedTally, tallyBatch } from "./realised.ts";

export interface AppliedRow extends Pick<AppliedLever, "lever" | "client" | "profile" | "change" | "applied_utc"> {
  /** The organisation's policy applied the lever, and not `optimize`. */
  by_policy: boolean;
  /**
   * The client's conversations that began after the lever was applied, outside the holdout. Both savings cover these.
   */
  conversations: number;
  predicted_saving_usd: EstimateRange | undefined;
  /** The saving that the plan predicted when the lever was applied. */
  planned_monthly_saving_usd: EstimateRange | undefined;
  /** Undefined while the logs show no evidence. */
  realised_saving_usd: number | undefined;
  evidence: string | undefined;
  /** The command that undoes the lever, if the logs show that it loses money. */
  undo: string | undefined;
}

/** A lever is compared with this much of the time before it was applied. */
const BEFORE_MS = 30 * 86_400_000;
/** A cap on the planned share of the bill, since predictions from different times can add up to 100% or more. */
const LARGEST_SHARE = 0.9;

const SMALLEST_LOSS_USD = 0.01;
const ENOUGH_CONVERSATIONS = 5;
/** A loss over this, and over a week of the predicted saving, is too dear to wait for more conversations. */
const LARGE_LOSS_USD = 2;
const WEEKS_IN_MONTH = 30 / 7;

/** Leaves out the levers that are not meant to save anything, such as the status line. */
export async function checkSavings(...args: Parameters<typeof checkAppliedLevers>): Promise<AppliedRow[]> {
  const rows = await checkAppliedLevers(...args);
  return rows.filter(({ lever }) => !LEVERS.some(({ id, offeredAs }) => id === lever && offeredAs));
}

export async function checkAppliedLevers(
  { listSince, totals, memos }: OpenLedger,
  scope: LogScope & TimeLimits,
  decisions: DecisionLog,
): Promise<AppliedRow[]> {
  const { since = 0, until } = scope;
  const applied = (await readAppliedStates(Bun.env)).filter((one) => Date.parse(one.applied_utc) < (until ?? Infinity));
  if (applied.length === 0) return [];
  const first = Math.min(...applied.map((one) => Date.parse(one.applied_utc)));
  const dated: Dated[] = [];
  for (const [listed, { start, steps }] of totals.listWithin(listSince(first - BEFORE_MS), {})) {
    // No lever reaches an app that keeps its own settings.
    if (!listed.isInApp && start !== null) dated.push({ listed, start, steps });
  }
  const listStarted = (all: Dated[], from: number, to = Infinity): Dated[] =>
    all.filter(({ start }) => start >= from && start < to);
  const starts = new Map(dated.map(({ listed, start }) => [listed.id, start]));
  const loadEarlier = memoized(({ listed }: Dated) => loadConversation(listed));

  const advisors = await loadFromLevers("advisor");
  const findStage = ({ lever }: AppliedLever): number => STAGES.indexOf(advisors[lever]?.stage ?? STAGES[0]);
  const findPlace = ({ lever }: AppliedLever): number => Object.keys(advisors).indexOf(lever);
  const lastFirst = applied.toSorted((a, b) => findStage(b) - findStage(a) || findPlace(b) - findPlace(a));
  const cases = lastFirst.map((state) => {
    const time = Date.parse(state.applied_utc);
    const earlier = takeLatest(listStarted(dated, time - BEFORE_MS, time).filter(({ listed }) => state.covers(listed)));
    return {
      state,
      facts: [{ ...state, env: listLastingVariables(state.env) }, identifyBatch(earlier)],
      // A policy's prediction is a share of its own client's bill.
      isTreated: ({ id, client }: { id: string; client: string }) =>
        (starts.get(id) ?? 0) >= time && (!state.byPolicy || client === state.client),
      loadBefore: () => cutLedger(earlier.map(loadEarlier), { until: time }),
    };
  });

  // The batches are cut before the period is, so that they stay the same as the period moves.
  const heldOut = listHeldOut(decisions);
  const batches = splitIntoBatches(listStarted(dated, first))
    .map((batch) => listStarted(batch, since, until).filter(({ listed }) => !heldOut.has(listed.id)))
    .filter((batch) => batch.length > 0);
  const lines = Map.groupBy(decisions.lines, ({ details }) => details.conversation);
  const caseFacts = Bun.hash(JSON.stringify(cases.map(({ facts }) => facts))).toString(36);
  const tallies = await runBatches(
    memos,
    batches.map((batch) => ({
      facts: [caseFacts, until, identifyBatch(batch), batch.map(({ listed }) => lines.get(listed.id)?.length)],
      run() {
        const loaded = batch.map(({ listed }) => loadConversation(listed));
        return tallyBatch(cutLedger(loaded, { until }), cases, advisors, decisions);
      },
    })),
  );
  const rows = lastFirst.map((state, index) => {
    const own = tallies.flatMap((tally) => tally[index] ?? []);
    const sameBill = applied.filter(({ client, byPolicy }) => client === state.client || !(byPolicy || state.byPolicy));
    return describeLever(state, own, sum(sameBill.map(({ predicted }) => predicted?.share_of_bill.expected ?? 0)));
  });
  return rows.reverse();
}

/** `tallies` are the lever's, oldest batch first. `plannedShare` is the share of the bill that all levers were to save. */
function describeLever(applied: AppliedState, tallies: RealisedTally[], plannedShare: number): AppliedRow {
  const { lever, client, profile, change, applied_utc, predicted, byPolicy } = applied;
  const undo = byPolicy ? `policy --out DIR --merge EXPORTS --without ${lever}` : `optimize --undo --only ${lever}`;
  const conversations = sum(tallies.map((one) => one.conversations));
  const results = tallies.flatMap(({ realised }) => realised ?? []);
  const add = (key: "usd" | "bestUsd" | "conversations"): number => sum(results.map((one) => one[key]));
  const latest = tallies.findLast(({ realised }) => realised);
  const origin =
    latest && results.length > 1 ? `in the latest batch, of ${plural(latest.conversations, "conversation")}, ` : "";
  // A prediction is a share of every client's bill without the plan, so it follows how much the agents were used.
  const billWithout = sum(tallies.map(({ billUsd }) => billUsd)) / (1 - Math.min(plannedShare, LARGEST_SHARE));
  // A lever that was planned to lose money, in a plan that saves, only pays in combination with another lever.
  const isHalfOfPair = (predicted?.share_of_bill.expected ?? 0) < 0 && plannedShare > 0;
  const loses =
    !isHalfOfPair &&
    shouldAdviseUndo(add("bestUsd"), add("conversations"), byPolicy ? undefined : predicted?.usd_per_month.expected);
  return {
    lever,
    client,
    profile,
    change,
    applied_utc,
    by_policy: byPolicy,
    conversations,
    predicted_saving_usd: predicted && conversations > 0 ? scaleRange(predicted.share_of_bill, billWithout) : undefined,
    // A policy's figure for a month is the whole team's.
    planned_monthly_saving_usd: byPolicy ? undefined : predicted?.usd_per_month,
    realised_saving_usd: latest && add("usd"),
    evidence: latest?.realised && `${origin}${latest.realised.evidence}`,
    undo: loses ? `token-optimizer ${undo}` : undefined,
  };
}

/**
 * Whether a loss is repeated or large, even with every assumption in the lever's favour, as in `bestUsd`. `acted` is
 * the number of conversations in which it acted. Most levers cost first and save later, so early losses are usual.
 */
function shouldAdviseUndo(bestUsd: number, acted: number, predictedMonthlyUsd = 0): boolean {
  const loss = -bestUsd;
  if (loss >= Math.max(LARGE_LOSS_USD, predictedMonthlyUsd / WEEKS_IN_MONTH)) return true;
  return loss >= SMALLEST_LOSS_USD && acted >= ENOUGH_CONVERSATIONS;
}
