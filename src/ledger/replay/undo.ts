/** Prices the compactions that a lever caused, by replaying threads without them. */
import { priceRound, priceSavings } from "../../core/cost.ts";
import { changeThreads, type Ledger, type Step } from "../../core/ledger.ts";
import { type Prices, promptSize, ratesOfRequest } from "../../core/prices.ts";
import { fitAssumptions } from "./assumptions.ts";
import type { Overhead } from "./overhead.ts";
import type { Policy } from "./policy.ts";
import { priceCarries } from "./resize.ts";
import { type RewrittenThread, rewriteThread } from "./rewrite.ts";

export interface Undoing {
  /** The conversations without those compactions. */
  without: Ledger;
  /** The USD that those compactions saved each conversation, before `hiddenUsd`. */
  savings: number[];
  compactions: number;
  /** What the compactions are assumed to have cost in ways that a log does not itemise. */
  hiddenUsd: number;
  overhead: Overhead;
}

/**
 * Replays a ledger without a lever's compactions. Their assumed re-reading is charged to them. The compactions that the
 * replay adds in their place are not charged any, unless `isFavourable` asks for the lever's best case.
 */
export function undoCompactions(ledger: Ledger, policy: Policy, isFavourable = false): Undoing {
  // The logged re-reading stays in the replay, because `hiddenUsd` prices it.
  const fitted = { ...fitAssumptions(ledger, "expected"), rereadShare: 0 };
  const { overhead } = fitted;
  const assumptions = isFavourable
    ? fitted
    : {
        ...fitted,
        lostShare: 0,
        lostInTurn: 0,
        lostBetweenTurns: 0,
        overhead: { ...overhead, reread: 0, requests: 0 },
      };
  let [compactions, hiddenUsd] = [0, 0];
  const without = changeThreads(ledger, (thread, conversation) => {
    const rules = policy(thread, conversation);
    if (!rules) return thread;
    const rewritten = rewriteThread(thread, rules, assumptions, conversation.prices);
    compactions += rewritten.undone.length;
    hiddenUsd += priceHiddenCosts(rewritten, overhead, conversation.prices);
    return rewritten.thread;
  });
  return { without, savings: priceSavings(without, ledger), compactions, hiddenUsd, overhead };
}

/**
 * Prices what a replay without compactions still holds although only they caused it: the re-reading and its requests. A
 * request for a summary that the log omitted is charged too.
 */
function priceHiddenCosts({ thread, undone }: RewrittenThread, overhead: Overhead, prices: Prices | undefined): number {
  const carries = undone.length > 0 ? priceCarries(thread.steps, prices) : [];
  return undone.reduce((total, { index, wasBilled }) => {
    const step = thread.steps[index] as Step;
    const [rates, size] = [ratesOfRequest(step, prices), promptSize(step.tokens)];
    if (!rates) return total;
    const summary = wasBilled ? 0 : priceRound(rates, size, overhead.output);
    return total + summary + overhead.requests * priceRound(rates, size) + overhead.reread * (carries[index] || 0);
  }, 0);
}
