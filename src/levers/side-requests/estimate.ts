/**
 * Side requests leave no usage row. They show only in the remainder: what the client's totals hold beyond the logged
 * requests. A saving comes out of that remainder, and only as far as the user's pauses could have caused it.
 */

import { LIFETIME_MILLISECONDS } from "../../core/conversation-state.ts";
import { lifetimeOf, reviseTokens } from "../../core/cost.ts";
import { type Aside, type Conversation, findStartTime, type Step, type Thread } from "../../core/ledger.ts";
import { contextAfter, type Prices } from "../../core/prices.ts";
import type { EstimateRange, Scenario } from "../../ledger/capabilities.ts";
import { fitAssumptions } from "../../ledger/replay/assumptions.ts";
import { foundCache } from "../../ledger/replay/cache.ts";
import { rewriteThread } from "../../ledger/replay/rewrite.ts";
import { sum } from "../../lib/statistics.ts";
import type { SideRequest } from "./capability.ts";

/**
 * At most this share of the pauses that allow a side request led to one. A recap also needs the terminal to lose focus.
 */
const SENT_SHARE: EstimateRange = { low: 0.25, expected: 0.5, high: 1 };
/**
 * At most this share of the remainder is from side requests. It also holds side questions, pings and unlogged
 * subagents.
 */
const REMAINDER_SHARE: EstimateRange = { low: 0.25, expected: 0.75, high: 1 };

/** The main thread of a conversation with a person at the prompt. No other has side requests. */
export function findAttendedThread({ setup, threads }: Conversation): Thread | undefined {
  return setup.interactive ? threads.find(({ actor }) => actor === "parent") : undefined;
}

/** The steps that ended a turn, and after which the user stayed away for long enough. */
export function listChances({ steps }: Thread, { delayMilliseconds }: SideRequest): Step[] {
  return steps.filter((step, index) => {
    const next = steps[index + 1];
    // Whether the user left the client open after the last turn is not logged.
    if (!next) return delayMilliseconds === 0;
    const endsTurn = !step.added.some(({ cause }) => cause === "tool_results");
    return endsTurn && next.time - step.time >= delayMilliseconds;
  });
}

/** Counts the tokens that these kinds would have read if they had been sent in every pause that allows them. */
export function countChanceTokens(thread: Thread, kinds: SideRequest[]): number {
  return sum(kinds.flatMap((kind) => listChances(thread, kind)).map(({ tokens }) => contextAfter(tokens)));
}

/** The tokens that the kinds which are `on` are taken to have read. */
export function estimateReads(thread: Thread, on: SideRequest[], scenario: Scenario): number {
  const remainder = countRemainderReads(thread);
  return (
    remainder && Math.min(remainder * REMAINDER_SHARE[scenario], countChanceTokens(thread, on) * SENT_SHARE[scenario])
  );
}

/** The conversation as it would have been billed had the kinds that are `off`, of those that were `on`, not been sent. */
export function dropSideRequests(
  conversation: Conversation,
  { on, off }: { on: SideRequest[]; off: SideRequest[] },
  scenario: Scenario,
): Conversation {
  const { prices, threads } = conversation;
  const main = findAttendedThread(conversation);
  if (!main) return conversation;
  const reads = estimateReads(main, on, scenario);
  const dropped =
    reads && (reads * countChanceTokens(main, off)) / countChanceTokens(main, on) / countRemainderReads(main);
  const asides = dropped
    ? main.asides.map((aside) => (isRemainder(aside) ? dropReads(aside, dropped, prices) : aside))
    : main.asides;
  const refreshes = off.flatMap((kind) => inferRefreshes(main, kind));
  if (!dropped && refreshes.length === 0) return conversation;
  const withRefreshes = { ...main, asides: [...asides, ...refreshes] };
  const rules = { isDropped: (aside: Aside) => refreshes.includes(aside) };
  const replayed = rewriteThread(withRefreshes, rules, fitAssumptions([], scenario), prices).thread;
  return { ...conversation, threads: threads.map((thread) => (thread === main ? replayed : thread)) };
}

/** The pauses that outlasted the cache, but by so little that a side request would have kept it alive. */
export function listBridgeablePauses(thread: Thread, kind: SideRequest): { step: Step; next: Step }[] {
  if (kind.delayMilliseconds === 0) return [];
  const chances = new Set(listChances(thread, kind));
  return thread.steps.flatMap((step, index) => {
    const next = thread.steps[index + 1];
    if (!next || next.opening || !chances.has(step)) return [];
    const overrun = findStartTime(next) - findStartTime(step) - LIFETIME_MILLISECONDS[lifetimeOf(step) ?? "5m"];
    return overrun > 0 && overrun <= kind.delayMilliseconds ? { step, next } : [];
  });
}

export function wasBridged({ step, next }: { step: Step; next: Step }): boolean {
  return foundCache(next, step);
}

/** Infers a side request for each pause that outlasted the cache and was still followed by a hit, in every scenario. */
function inferRefreshes(thread: Thread, kind: SideRequest): Aside[] {
  return listBridgeablePauses(thread, kind)
    .filter(wasBridged)
    .map(({ step }) => ({ ...step, purpose: "side", sent: undefined, time: step.time + kind.delayMilliseconds }));
}

/**
 * Removes a share of an aside's cache reads. Side requests' output and instructions are small, and do not count as
 * saved.
 */
function dropReads(aside: Aside, share: number, prices: Prices | undefined): Aside {
  return reviseTokens(aside, { ...aside.tokens, cacheRead: aside.tokens.cacheRead * (1 - share) }, prices);
}

export function countRemainderReads({ asides }: Thread): number {
  return sum(asides.filter(isRemainder).map(({ tokens }) => tokens.cacheRead));
}

function isRemainder({ purpose, isRemainder }: Aside): boolean {
  return purpose === "unitemised" && isRemainder === true;
}
