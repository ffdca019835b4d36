/** What a log shows of the cache. Every hit, miss and lapse in the product is judged here. */
import { LIFETIME_MILLISECONDS, type Lifetime } from "../../core/conversation-state.ts";
import { type Aside, findStartTime, type Ledger, type Step, type Thread } from "../../core/ledger.ts";
import { promptSize, type Tokens } from "../../core/prices.ts";

/** A cache is kept in blocks, so up to this much of a context's end, or a tenth of a small one, can be outside it. */
const UNCACHED_TAIL_TOKENS = 2048;
export const FIVE_MINUTES = LIFETIME_MILLISECONDS["5m"];
const HOUR = LIFETIME_MILLISECONDS["1h"];
/** How long a cache is taken to last where the log names no lifetime, as with a provider that bills no writes. */
const UNNAMED_LIFETIME_MILLISECONDS = 30 * 60_000;

export function measureLifetime(lifetime: Lifetime | undefined): number {
  return lifetime === "5m" ? FIVE_MINUTES : lifetime === "1h" ? HOUR : UNNAMED_LIFETIME_MILLISECONDS;
}

/** Whether a request read clearly less than it could have. */
export function isMiss(cachedTokens: number, readTokens: number): boolean {
  return cachedTokens - readTokens > Math.min(UNCACHED_TAIL_TOKENS, cachedTokens / 10);
}

/** Whether a step read what the step before it left in the cache. */
export function foundCache(step: Step, previous: Step): boolean {
  return !isMiss(countCached(step, previous), step.tokens.cacheRead);
}

/** The tokens of a step's prompt that the step before it left in the cache. */
export function countCached(step: Step, previous: Step): number {
  return Math.min(countCacheable(step.tokens), countCacheable(previous.tokens));
}

/** The tokens that a request leaves in the cache. A provider that bills no writes keeps the whole prompt. */
export function countCacheable(tokens: Tokens): number {
  return tokens.cacheWrite > 0 ? tokens.cacheRead + tokens.cacheWrite : promptSize(tokens);
}

/** Whether a step would have missed the cache with no pause before it. */
export function hasOtherCause(step: Step, previous: Step): boolean {
  return (step.missReason !== undefined && step.missReason !== "idle") || changesCache(step, previous);
}

/** Whether a step has another model, speed or prefix than the one before it, and so another cache. */
export function changesCache(step: Step, previous: Step): boolean {
  return (
    step.model !== previous.model ||
    (step.terms?.tier === "fast") !== (previous.terms?.tier === "fast") ||
    previous.added.some(({ cause, replaces }) => cause === "prefix" && replaces)
  );
}

/** The start of the prompt that other conversations keep in the cache: what the thread's first request found there. */
export function findSharedPrefix({ earlier, steps }: Thread): number {
  const first = earlier[0] ?? steps[0];
  return first ? Math.min(first.tokens.cacheRead, countPrefix(first)) : 0;
}

/** The tokens of the fixed prefix in a step that opens a context. */
export function countPrefix({ opening = [] }: Step): number {
  return opening.reduce((total, { cause, tokens }) => total + (cause === "prefix" ? tokens : 0), 0);
}

/** Whether an aside restarts the lifetime of a step's cache, if that cache has not expired. */
export function refreshesCache({ purpose, model, tokens, count = 1 }: Aside, step: Step): boolean {
  const readsContext = model === step.model && promptSize(tokens) >= promptSize(step.tokens) / 2;
  return (purpose === "ping" || purpose === "side") && readsContext && count >= 1;
}

/**
 * Whether the turn goes on after a step, because it called a tool. A log can lack a call's result, as where a compaction
 * came between the two. Such a call counts unless the user's next prompt followed it.
 */
export function waitsForTool({ added, hasResult, interrupted }: Step): boolean {
  if (interrupted) return false;
  if (hasResult || added.some(({ cause }) => cause === "tool_results")) return true;
  return added.some(({ part }) => part === "tool_input") && !added.some(({ cause }) => cause === "prompts");
}

/** Whether a pause of this many milliseconds outlasts the shorter lifetime but not the longer. */
export function isBetweenLifetimes(pause: number): boolean {
  return pause > FIVE_MINUTES && pause <= HOUR;
}

/**
 * Counts the steps after a pause that `counts` accepts, and how many of those found the cache. Pauses are in
 * milliseconds.
 */
export function countPauses(
  ledger: Ledger,
  counts: (pause: number, step: Step, thread: Thread) => boolean,
): { found: number; all: number } {
  const tally = { found: 0, all: 0 };
  for (const thread of ledger.flatMap(({ threads }) => threads)) {
    for (const [index, step] of thread.steps.entries()) {
      const previous = thread.steps[index - 1];
      if (!previous || step.opening || !counts(findStartTime(step) - findStartTime(previous), step, thread)) continue;
      tally.all++;
      tally.found += Number(foundCache(step, previous));
    }
  }
  return tally;
}
