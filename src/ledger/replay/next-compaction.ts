/** Prices a compaction of a live conversation, as the replay of a past one would bill it. */
import type { Step } from "../../core/ledger.ts";
import { type Billable, contextAfter, type Prices, promptSize } from "../../core/prices.ts";
import { fitAssumptions } from "./assumptions.ts";
import type { BilledRequest } from "./bill.ts";
import { findTimeline } from "./timeline.ts";
import { Walk } from "./walk.ts";

/** A pause that is longer than any cache lasts. */
const COLD_MILLISECONDS = 86_400_000;

/**
 * Returns the cost of the summary, the agent's re-reading and sending the new context, and that context's size. `last`
 * is the conversation's latest request, and `prefixTokens` the size of its first.
 */
export function priceNextCompaction(
  last: Billable,
  prefixTokens: number,
  isWarm: boolean,
  prices: Prices | undefined,
): { usd: number; contextTokens: number } {
  const now = Date.now();
  const request = { id: "", actor: "parent", model: last.model, terms: last.terms } as const;
  const size = contextAfter(last.tokens);
  // The next request sends all of the context anew, and on the terms of the last.
  const unit = last.tokens.cacheWrite > 0 ? "cacheWrite" : "input";
  const cacheWrite1h = last.tokens.cacheWrite1h > 0 ? size : 0;
  const tokens = { input: 0, cacheRead: 0, cacheWrite: 0, output: 0, [unit]: size, cacheWrite1h };
  const steps: Step[] = [
    {
      ...request,
      time: isWarm ? now : now - COLD_MILLISECONDS,
      tokens: isWarm ? { ...tokens, [unit]: 1, cacheWrite1h: Math.sign(cacheWrite1h), cacheRead: size - 1 } : tokens,
      opening: [{ cause: "prefix", part: "system", characters: 0, tokens: prefixTokens }],
      added: [{ cause: "prompts", part: "prompt", characters: 0, tokens: 0 }],
    },
    { ...request, time: now + 1, tokens, added: [], interrupted: true },
  ];
  const billed: BilledRequest[] = [];
  const timeline = { ...findTimeline({ actor: "parent", steps, asides: [], earlier: [] }, prices), hasCache: true };
  const observer = { onRequest: (one: BilledRequest) => billed.push(one) };
  new Walk(timeline, { planCompaction: () => now }, fitAssumptions([], "expected"), observer).run();
  return {
    usd: billed.slice(1).reduce((total, { amounts }) => total + amounts.usd, 0),
    contextTokens: promptSize(billed.at(-1)?.tokens ?? tokens),
  };
}
