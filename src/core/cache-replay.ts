/**
 * The part of the cost model that knows about time: which tokens a request reads from the cache, and which it writes.
 * It starts from what was billed, and changes a request only where the cache lapses in one telling and not in the other.
 */
import type { Lifetime } from "./conversation-state.ts";
import { LIFETIME_MILLISECONDS } from "./conversation-state.ts";
import { reviseRequest } from "./cost.ts";
import type { Aside, Ledger, Step, Thread } from "./ledger.ts";
import { type Prices, promptSize, type Tokens } from "./prices.ts";

export interface CacheChange {
  /** The lifetime of every step's cache. By default each keeps its own. */
  lifetime?: Lifetime;
  /** The thread's new asides. A ping or a side request that reads the context starts the cache's lifetime again. */
  asides?: Aside[];
  /** How much of a miss after a pause a live cache would have avoided, where the log cannot tell. The default is all. */
  avoidedShare?: number;
}

/**
 * The `avoidedShare` of each outlook. In public logs with an hour's cache, requests after a pause of 5 to 60 minutes
 * still missed up to 12% of their context for no reason that the log shows.
 */
export const AVOIDED_SHARES = { low: 0.85, expected: 0.95, high: 1 };

/** A cache is kept in blocks, so up to this much of a context's end, or a tenth of a small one, can be outside it. */
const UNCACHED_TAIL_TOKENS = 2048;

/** The thread as it would have been billed. It is the same object if nothing changes. */
export function replayCache(thread: Thread, change: CacheChange, prices: Prices | undefined): Thread {
  const { lifetime, asides = thread.asides, avoidedShare = 1 } = change;
  const [formerRefreshes, refreshes] = [listRefreshes(thread.asides), listRefreshes(asides)];
  let previous = thread.earlier.at(-1);
  let formerLifetime = (previous && lifetimeOf(previous)) ?? "5m";
  let shared = findSharedPrefix(thread);
  let isChanged = asides !== thread.asides;

  const steps = thread.steps.map((step) => {
    let { cacheRead } = step.tokens;
    let { missReason } = step;
    if (previous && !step.opening) {
      const hadLapsed = step.time > findExpiry(previous, step.time, formerLifetime, formerRefreshes);
      const lapses = step.time > findExpiry(previous, step.time, lifetime ?? formerLifetime, refreshes);
      const cached = countCached(step, previous);
      const missed = isMiss(cached, cacheRead);
      if (hadLapsed && missed) shared = cacheRead;
      if (hadLapsed && !lapses && missed && !hasOtherCause(step, previous)) {
        cacheRead += avoidedShare * (cached - cacheRead);
        missReason = undefined;
      } else if (lapses && !hadLapsed) {
        // The mark keeps a later replay from taking this miss for the pause's.
        if (missed) missReason ??= "unknown";
        cacheRead = Math.min(cacheRead, shared);
      }
    }
    previous = step;
    formerLifetime = lifetimeOf(step) ?? formerLifetime;
    if (cacheRead === step.tokens.cacheRead && missReason === step.missReason) {
      if (!lifetime || lifetime === formerLifetime) return step;
    }
    isChanged = true;
    const tokens = splitPrompt(step.tokens, cacheRead, lifetime ?? formerLifetime);
    return reviseRequest(step, { tokens, missReason, cacheTtl: lifetime ?? step.cacheTtl }, prices);
  });
  return isChanged ? { ...thread, steps, asides } : thread;
}

/**
 * The thread as the cache model predicts it without looking at what each step read: a step finds what the one before it
 * left, unless the lifetime has passed. A miss that the log puts down to something else than time is taken as billed.
 */
export function predictCache(thread: Thread, prices: Prices | undefined): Thread {
  const [refreshes, shared] = [listRefreshes(thread.asides), findSharedPrefix(thread)];
  let lifetime: Lifetime | undefined;
  const steps = thread.steps.map((step, index) => {
    const previous = thread.steps[index - 1] ?? thread.earlier.at(-1);
    lifetime = (previous && lifetimeOf(previous)) ?? lifetime;
    if (!previous || !lifetime || step.opening || hasOtherCause(step, previous)) return step;
    const lapses = step.time > findExpiry(previous, step.time, lifetime, refreshes);
    const cacheRead = Math.min(countCached(step, previous), lapses ? shared : Infinity);
    if (cacheRead === step.tokens.cacheRead) return step;
    return reviseRequest(step, { tokens: splitPrompt(step.tokens, cacheRead, lifetimeOf(step) ?? lifetime) }, prices);
  });
  return { ...thread, steps };
}

/** How many steps came after a pause that `counts`, given in milliseconds, and how many of those found the cache. */
export function countPauses(
  ledger: Ledger,
  counts: (pause: number, step: Step, thread: Thread) => boolean,
): { found: number; all: number } {
  const tally = { found: 0, all: 0 };
  for (const thread of ledger.flatMap(({ threads }) => threads)) {
    for (const [index, step] of thread.steps.entries()) {
      const previous = thread.steps[index - 1];
      if (!previous || step.opening || !counts(step.time - previous.time, step, thread)) continue;
      tally.all++;
      tally.found += Number(!isMiss(countCached(step, previous), step.tokens.cacheRead));
    }
  }
  return tally;
}

/** The lifetime that a request was billed for, or else the one that it asked for. */
export function lifetimeOf({ tokens, cacheTtl }: Aside): Lifetime | undefined {
  if (tokens.cacheWrite > 0) return tokens.cacheWrite1h > 0 ? "1h" : "5m";
  return cacheTtl;
}

/** The tokens of a step's prompt that the step before it left in the cache. */
export function countCached({ tokens }: Step, previous: Step): number {
  return Math.min(tokens.cacheRead + tokens.cacheWrite, previous.tokens.cacheRead + previous.tokens.cacheWrite);
}

/** Whether a request read clearly less than it could have. */
export function isMiss(cachedTokens: number, readTokens: number): boolean {
  return cachedTokens - readTokens > Math.min(UNCACHED_TAIL_TOKENS, cachedTokens / 10);
}

/** Whether a step would have missed the cache with no pause before it. */
export function hasOtherCause(step: Step, previous: Step): boolean {
  return (
    (step.missReason !== undefined && step.missReason !== "idle") ||
    step.model !== previous.model ||
    previous.added.some(({ cause, replaces }) => cause === "prefix" && replaces)
  );
}

/** The start of the prompt that other conversations keep in the cache: what the thread's first request found there. */
export function findSharedPrefix({ earlier, steps }: Thread): number {
  const first = earlier[0] ?? steps[0];
  let prefix = 0;
  for (const { cause, tokens } of first?.opening ?? []) if (cause === "prefix") prefix += tokens;
  return Math.min(first?.tokens.cacheRead ?? 0, prefix);
}

function listRefreshes(asides: Aside[]): Aside[] {
  return asides.filter(({ purpose }) => purpose === "ping" || purpose === "side").sort((a, b) => a.time - b.time);
}

/** When the cache that a step left lapses, given the refreshes before `until`. One that comes too late saves nothing. */
function findExpiry(step: Step, until: number, lifetime: Lifetime, refreshes: Aside[]): number {
  const span = LIFETIME_MILLISECONDS[lifetime];
  let expiry = step.time + span;
  if (until <= expiry) return expiry;
  for (const { time, model, tokens, count = 1 } of refreshes) {
    if (time > expiry || time > until) break;
    const readsContext = model === step.model && promptSize(tokens) >= promptSize(step.tokens) / 2;
    if (time > step.time && readsContext && count >= 1) expiry = time + span;
  }
  return expiry;
}

function splitPrompt(tokens: Tokens, cacheRead: number, lifetime: Lifetime): Tokens {
  const cacheWrite = tokens.cacheWrite + tokens.cacheRead - cacheRead;
  return { ...tokens, cacheRead, cacheWrite, cacheWrite1h: lifetime === "1h" ? cacheWrite : 0 };
}
