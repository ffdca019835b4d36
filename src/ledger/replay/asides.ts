/** A thread's asides, each placed in the pause before a step. */
import type { Aside, Step } from "../../core/ledger.ts";
import { findStartTime } from "../../core/ledger.ts";
import { contextAfter, type Prices, promptSize } from "../../core/prices.ts";
import { refreshesCache } from "./cache.ts";
import { createTariffFinder, type Tariff } from "./tariffs.ts";

export interface PlacedAside {
  request: Aside;
  /** The row of the step that follows the aside, or the number of rows if none does. */
  row: number;
  start: number;
  count: number;
  tariff: Tariff;
  isPing: boolean;
  /** The aside asked for the summary that opens its row's context. */
  isSummary: boolean;
  refreshes: boolean;
  /** The aside was sent at a known time, and found the conversation's cache. */
  canLapse: boolean;
  /** How many tokens the aside gains for each one that the context gains. */
  growth: number;
}

/** An aside with at least this share of the last step's prompt sent the whole context. */
const WHOLE_CONTEXT_SHARE = 0.9;

/** Places the asides, and sorts them by row and then by time. */
export function placeAsides(asides: Aside[], steps: Step[], prices: Prices | undefined): PlacedAside[] {
  if (asides.length === 0) return [];
  const findTariff = createTariffFinder(prices);
  let row = 0;
  const placed = asides
    .toSorted((a, b) => (a.time || 0) - (b.time || 0))
    .map((request): PlacedAside => {
      while (request.time > (steps[row]?.time ?? Infinity)) row++;
      const { purpose, tokens, isRemainder, count = 1 } = request;
      const previous = steps[row - 1];
      const context = previous ? promptSize(previous.tokens) : Infinity;
      const sendsContext = purpose !== "unitemised" && promptSize(tokens) >= context * WHOLE_CONTEXT_SHARE;
      const isTimed = !isRemainder && (purpose === "compaction" || purpose === "side");
      return {
        request,
        row,
        start: findStartTime(request),
        count,
        tariff: findTariff(request),
        isPing: purpose === "ping",
        isSummary: false,
        refreshes: previous !== undefined && refreshesCache(request, previous),
        canLapse: sendsContext && isTimed && tokens.cacheRead >= context / 2,
        growth: Number(sendsContext),
      };
    });
  const requests = placed.filter(({ request }) => request.purpose === "compaction");
  for (let index = 1; index < steps.length && requests.length > 0; index++) {
    if (steps[index]?.compaction) placed.push(...claimSummaries(requests, index, steps[index - 1] as Step));
  }
  return placed.sort((a, b) => a.row - b.row);
}

/**
 * Marks the requests for the compaction before a row. A remainder can be the total of several compactions, dated by the
 * last. This compaction's share is then sized by its context, and returned as a separate aside.
 */
function claimSummaries(requests: PlacedAside[], row: number, previous: Step): PlacedAside[] {
  for (const aside of requests) {
    if (aside.isSummary || !(aside.request.time >= previous.time)) continue;
    const { isRemainder, tokens } = aside.request;
    const share = isRemainder ? contextAfter(previous.tokens) / promptSize(tokens) : 1;
    if (share < 2 / 3) {
      const count = Math.min(share, aside.count);
      aside.count -= count;
      aside.growth = 0;
      return count > 0 ? [{ ...aside, row, count, isSummary: true, growth: 1 / share }] : [];
    }
    if (aside.row > row) break;
    aside.row = row;
    aside.isSummary = true;
    if (isRemainder) break;
  }
  return [];
}
