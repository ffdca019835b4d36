/**
 * The cost model: what text costs once it is in a context. It is written to the cache by the request that first sends
 * it, and read by every later one. The hook looks ahead with assumed counts. Past requests, whose cost depends on cache
 * hits, are priced in `ledger/replay/`. Levers bring their own assumptions and price nothing themselves.
 */
import type { Lifetime } from "./conversation-state.ts";
import type { Aside, Conversation, Ledger } from "./ledger.ts";
import { copyRequest, listRequests } from "./ledger.ts";
import { costOfRequest, type Prices, type Rates, type Tokens } from "./prices.ts";
import { type Tokenizer, tokenizerOf } from "./tokens/tokenizers.ts";

/** How long a conversation's cache keeps text, or that it has no cache. */
export type Caching = "5m" | "1h" | "none";

/** The tokens that a model writes to make one more tool call. */
export const CALL_TOKENS = 150;
/** The assumed size of a ping and of its answer. A ping asks for one dot, but a model may think first. */
export const PING_TOKENS = { prompt: 50, output: 100 };
/** The typical size of a compaction in public logs: the model's output, and the new context without its prefix. */
export const SUMMARY_TOKENS = { output: 4000, context: 12_000 };

/**
 * Characters per token. The first figure is the median over 48 large reads in public transcripts, measured by how much
 * the context grew. The others follow from it by the tokenizers' ratios on source code.
 */
const CHARACTERS_PER_TOKEN: Record<Tokenizer, number> = { claude_4_5: 2.9, claude_4_7: 2.4, o200k_base: 3.4 };

/** The estimated tokens of a text of which only the length is known. */
export function estimateTokens(characters: number, model: string): number {
  return characters / CHARACTERS_PER_TOKEN[tokenizerOf(model).tokenizer];
}

/** USD for a token that enters the context, and is then sent again by `laterRequests` requests. */
export function priceCarry(rates: Rates, laterRequests: number, caching: Caching = "5m"): number {
  if (caching === "none") return (1 + laterRequests) * rates.input;
  return (caching === "1h" ? rates.cacheWrite1h : rates.cacheWrite) + laterRequests * rates.cacheRead;
}

/** USD for one more request on a cached context. */
export function priceRound(rates: Rates, contextTokens: number, outputTokens = CALL_TOKENS): number {
  return contextTokens * rates.cacheRead + outputTokens * rates.output;
}

/** USD to send a context again, before any answer: read from a warm cache, or written anew to a cold one. */
export function priceResend(rates: Rates, contextTokens: number, caching: Caching): { warm: number; cold: number } {
  return { warm: priceRound(rates, contextTokens, 0), cold: contextTokens * priceCarry(rates, 0, caching) };
}

/** Returns the cache lifetime that a request was billed for, or else the lifetime that it asked for. */
export function lifetimeOf({ tokens, cacheTtl }: Aside): Lifetime | undefined {
  if (tokens.cacheWrite > 0) return tokens.cacheWrite1h > 0 ? "1h" : "5m";
  return cacheTtl;
}

export function cachingOf({ cacheWrite, cacheWrite1h }: Tokens): Caching {
  return cacheWrite1h > 0 ? "1h" : cacheWrite > 0 ? "5m" : "none";
}

/** Copies a request with other tokens, terms or model. */
export function reviseRequest<R extends Aside>(request: R, change: Partial<Aside>, prices: Prices | undefined): R {
  return scaleStatedCost(Object.assign(copyRequest(request), change), request, prices);
}

/** A quicker `reviseRequest`, for the change that a plan makes most often. */
export function reviseTokens<R extends Aside>(request: R, tokens: Tokens, prices: Prices | undefined): R {
  const revised = copyRequest(request);
  revised.tokens = tokens;
  return scaleStatedCost(revised, request, prices);
}

/** Scales a cost that the client stated as the list price changes from `original` to `revised`. It modifies `revised`. */
export function scaleStatedCost<R extends Aside>(revised: R, original: Aside, prices: Prices | undefined): R {
  if (original.billedUsd === undefined) return revised;
  const before = costOfRequest({ ...original, billedUsd: undefined }, prices);
  const after = costOfRequest({ ...revised, billedUsd: undefined }, prices);
  if (before && after !== undefined) revised.billedUsd = (original.billedUsd * after) / before;
  return revised;
}

/** USD for the priced requests of a conversation. */
export function priceConversation(conversation: Conversation): number {
  let total = 0;
  for (const request of listRequests(conversation)) {
    total += (costOfRequest(request, conversation.prices) ?? 0) * (request.count ?? 1);
  }
  return total;
}

/** Returns the USD that a simulation saved on each conversation. Both ledgers must list them in the same order. */
export function priceSavings(before: Ledger, after: Ledger): number[] {
  return before.map((conversation, index) => {
    const simulated = after[index] ?? conversation;
    return simulated === conversation ? 0 : priceConversation(conversation) - priceConversation(simulated);
  });
}
