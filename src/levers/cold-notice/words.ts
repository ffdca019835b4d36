import { cachingOf, priceResend } from "../../core/cost.ts";
import { contextAfter, type Prices, ratesOfRequest } from "../../core/prices.ts";
import { priceNextCompaction } from "../../ledger/replay/next-compaction.ts";
import { dollars, grouped } from "../../lib/format.ts";
import type { LastRequest } from "../../store/last-request.ts";

export interface ColdConversation {
  last: LastRequest;
  firstSize: number;
  /** The client itself says that the cache has lapsed. */
  isCertain: boolean;
  /** The prompt that pays for the cold cache has already been sent. */
  isSent: boolean;
}

/** Words the notice, or returns undefined for a model with no price. */
export function wordColdNotice(
  { last, firstSize, isCertain, isSent }: ColdConversation,
  prices: Prices | undefined,
): string | undefined {
  const rates = ratesOfRequest({ ...last, time: Date.now() }, prices);
  if (!rates) return undefined;
  const size = contextAfter(last.tokens);
  const caching = cachingOf(last.tokens);
  const { warm, cold } = priceResend(rates, size, caching);
  const opening =
    `This conversation's cache has ${isCertain ? "" : "probably "}lapsed, so ${isSent ? "this" : "the next"} prompt ` +
    `sends its ${grouped(size)} tokens again for about ${dollars(cold, 2)}, against ${dollars(warm, 2)} while cached.`;

  // A compaction reads the whole context too: cold before the prompt, and from the cache after it.
  const compaction = priceNextCompaction(last, firstSize, isSent, prices);
  const compactedSize = compaction.contextTokens;
  // A fork's first request is large, so it does not show what a new conversation would cost.
  if (compactedSize > size / 2) return `${opening} /clear starts afresh, without that cost.`;
  const startRates =
    ratesOfRequest(
      { model: last.model, tokens: { ...last.tokens, input: firstSize, cacheRead: 0, cacheWrite: 0 } },
      prices,
    ) ?? rates;
  const [fresh, compacted] = [
    priceResend(startRates, firstSize, caching),
    priceResend(startRates, compactedSize, caching),
  ];
  const clear = `For a new task, /clear ${isSent ? "would have saved" : "saves"} about ${dollars(cold - fresh.cold, 2)} of that.`;
  const once = dollars(compaction.usd, 2);
  const compact = `/compact costs about ${once} ${isSent ? "more" : "instead"}, and then saves about ${dollars(warm - compacted.warm, 2)} a request.`;
  return [opening, clear, compact].join(" ");
}
