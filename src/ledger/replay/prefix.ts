/** Bills a smaller prefix, and the loading of what was left out of it. Each request finds the cache as it did in the log. */
import { CALL_TOKENS, reviseTokens } from "../../core/cost.ts";
import type { Aside, Step, Thread } from "../../core/ledger.ts";
import { type Prices, promptSize } from "../../core/prices.ts";
import { placeAsides } from "./asides.ts";

/**
 * The tokens that leave a prompt, or join it if negative. A cache holds the start of a prompt, so their position
 * matters.
 */
export interface PrefixChange {
  /** The change in the tools and the system text, which open the prompt. */
  head: number;
  /** The change in the listings. The next field is how many tokens come before those. */
  listed: number;
  listedAfter: number;
}

/** One more request after a step, which brings a text back into the context. */
export interface Load {
  tokens: number;
  /** The chance that the load causes a cache miss. */
  missedShare: number;
}

/** `changes` has one entry for each step. An aside that sends a step's context shrinks with it. */
export function shrinkPrefix(thread: Thread, changes: PrefixChange[], prices: Prices | undefined): Thread {
  const steps = thread.steps.map((step, index) => shrinkRequest(step, changes[index], prices));
  const shrunk = new Map<Aside, Aside>();
  for (const { request, row, growth } of placeAsides(thread.asides, thread.steps, prices)) {
    if (growth === 1 && !request.isRemainder) shrunk.set(request, shrinkRequest(request, changes[row - 1], prices));
  }
  return { ...thread, steps, asides: thread.asides.map((aside) => shrunk.get(aside) ?? aside) };
}

export function shrinkRequest<Request extends Aside>(
  request: Request,
  change: PrefixChange | undefined,
  prices: Prices | undefined,
): Request {
  if (!change || change.head + change.listed === 0) return request;
  const { head, listed, listedAfter } = change;
  const { cacheRead, cacheWrite, cacheWrite1h, input, output } = request.tokens;
  const read = Math.min(cacheRead, countRead(head, cacheRead) + countRead(listed, cacheRead - listedAfter));
  const fresh = head + listed - read;
  const written = cacheWrite > 0 ? Math.min(fresh, cacheWrite) : 0;
  const tokens = {
    input: Math.max(0, input - (fresh - written)),
    cacheWrite: cacheWrite - written,
    cacheWrite1h: written ? cacheWrite1h * (1 - written / cacheWrite) : cacheWrite1h,
    cacheRead: cacheRead - read,
    output,
  };
  return reviseTokens(request, tokens, prices);
}

/** Makes the request for a load, which sends the step's context again, and writes the loaded text to the cache. */
export function billLoad(step: Step, { tokens: loaded, missedShare }: Load, prices: Prices | undefined): Aside {
  const { id, time, model, actor, terms, billedUsd, tokens: sent } = step;
  const missed = missedShare * promptSize(sent);
  const cacheWrite = missed + loaded + CALL_TOKENS;
  const cacheWrite1h = sent.cacheWrite1h > 0 ? cacheWrite : 0;
  const tokens = { input: 0, cacheRead: promptSize(sent) - missed, cacheWrite, cacheWrite1h, output: CALL_TOKENS };
  const load: Aside = { id: `${id}:load`, time, model, actor, terms, billedUsd, tokens: sent, purpose: "side" };
  return reviseTokens(load, tokens, prices);
}

/**
 * Counts how many of a text's tokens a request read from the cache. `found` is what it read from the text's start on.
 * The sign is kept.
 */
function countRead(tokens: number, found: number): number {
  if (found <= 0) return 0;
  // Added text is assumed to be cached whenever the text at its position was.
  return Math.min(tokens, found);
}
