/** What switching side requests off has saved, from the fall in the cache reads that only the client's totals hold. */

import { cachingOf, priceResend } from "../../core/cost.ts";
import type { Ledger, Step, Thread } from "../../core/ledger.ts";
import { contextAfter, type Prices, ratesOfRequest } from "../../core/prices.ts";
import type { Observed, Realised } from "../../ledger/advisor.ts";
import { countCached } from "../../ledger/replay/cache.ts";
import { percent } from "../../lib/format.ts";
import { findNewShare, sum } from "../../lib/statistics.ts";
import { plural } from "../../lib/text.ts";
import type { SideRequest } from "./capability.ts";
import {
  countChanceTokens,
  countRemainderReads,
  estimateReads,
  findAttendedThread,
  listBridgeablePauses,
  listChances,
  wasBridged,
} from "./estimate.ts";

interface Totalled {
  thread: Thread;
  prices: Prices | undefined;
}

/**
 * The saving is the fall in unlogged reads, capped at the estimate for the kinds that are `off`. New cache misses are
 * charged.
 */
export function estimateSideRequestSaving(
  observed: Observed,
  on: SideRequest[],
  off: SideRequest[],
): Realised | undefined {
  const [earlier, later] = [listTotalled(observed.before), listTotalled(observed.after)];
  const add = (list: Totalled[], count: (thread: Thread) => number): number =>
    sum(list.map(({ thread }) => count(thread)));
  const countChances = (list: Totalled[], kinds: SideRequest[]): number =>
    add(list, (thread) => countChanceTokens(thread, kinds));
  if (countChances(earlier, on) === 0 || countChances(later, off) === 0) return undefined;

  const [was, is] = [earlier, later].map((list) => add(list, countRemainderReads) / countChances(list, on)) as [
    number,
    number,
  ];
  const estimatedRate = add(earlier, (thread) => estimateReads(thread, on, "expected")) / countChances(earlier, on);
  const rate = Math.min(estimatedRate, (Math.max(0, was - is) * countChances(later, on)) / countChances(later, off));
  const lapseShare = findNewShare(measureLapses(earlier, off), measureLapses(later, off));

  const savings = later.map(({ thread, prices }) => {
    const chances = off.flatMap((kind) => listChances(thread, kind));
    const reads = chances.map((step) => contextAfter(step.tokens) * (ratesOfRequest(step, prices)?.cacheRead ?? 0));
    const lapses = listPauses(thread, off).filter((pause) => !wasBridged(pause));
    return rate * sum(reads) - lapseShare * sum(lapses.map((pause) => priceLapse(pause, prices)));
  });
  return {
    usd: sum(savings),
    conversations: savings.filter((usd) => usd !== 0).length,
    evidence:
      `cache reads that only the client's totals hold went from ${percent(was)} to ${percent(is)} of the context at ` +
      `each chance for a side request, in ${plural(later.length, "conversation")}` +
      (lapseShare > 0 ? ", less the lapses of the cache that a recap used to prevent" : ""),
  };
}

/**
 * Lists the conversations that have the client's totals. Others, such as those that are still running, are no evidence.
 */
function listTotalled(ledger: Ledger): Totalled[] {
  return ledger.flatMap((conversation) => {
    const thread = findAttendedThread(conversation);
    // A history from 0.3.0 has only the remainders of its totals.
    const hasTotals = conversation.setup.hasTotals || thread?.asides.some(({ isRemainder }) => isRemainder);
    return thread && hasTotals ? { thread, prices: conversation.prices } : [];
  });
}

function listPauses(thread: Thread, off: SideRequest[]): { step: Step; next: Step }[] {
  return off.flatMap((kind) => listBridgeablePauses(thread, kind));
}

/**
 * Returns the share of the pauses that a side request could bridge, but that lost the cache. It is 1 if there were
 * none.
 */
function measureLapses(list: Totalled[], off: SideRequest[]): number {
  const pauses = list.flatMap(({ thread }) => listPauses(thread, off));
  return pauses.length > 0 ? 1 - pauses.filter(wasBridged).length / pauses.length : 1;
}

function priceLapse({ step, next }: { step: Step; next: Step }, prices: Prices | undefined): number {
  const rates = ratesOfRequest(next, prices);
  if (!rates) return 0;
  const { warm, cold } = priceResend(rates, countCached(next, step) - next.tokens.cacheRead, cachingOf(next.tokens));
  return cold - warm;
}
