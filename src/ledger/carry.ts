/** What text really cost once it was in a conversation's context. */
import { promptSize } from "../core/prices.ts";
import { type Tokenizer, tokenizerOf } from "../core/tokens/tokenizers.ts";
import type { Pricer } from "./spend.ts";
import type { Timeline } from "./timeline.ts";

/**
 * For tool results. The first figure is the median of how much the context grew after 48 large reads in public
 * transcripts; the others follow from it by the tokenizers' ratios on programs.
 */
const CHARACTERS_PER_TOKEN: Record<Tokenizer, number> = { claude_4_5: 2.9, claude_4_7: 2.4, o200k_base: 3.4 };

export interface Carry {
  /** USD for a token that entered after this request, over all the requests that held it. NaN if one is unpriced. */
  usdPerToken: number;
  /** The index of the last request that held it. */
  until: number;
}

export function tokensIn(characters: number, model: string): number {
  return characters / CHARACTERS_PER_TOKEN[tokenizerOf(model).tokenizer];
}

/** One for each request. Text stays until a compaction, or until the context halves, which is one by another name. */
export function carriesOf({ requests, compactions }: Timeline, pricer: Pricer): Carry[] {
  const carries: Carry[] = [];
  /** From the request after the next on. */
  let later = 0;
  let until = requests.length - 1;
  for (const [index, request] of [...requests.entries()].reverse()) {
    const next = requests[index + 1];
    if (!next || compactions.has(index + 1) || promptSize(next.tokens) < promptSize(request.tokens) / 2) {
      [later, until] = [0, index];
      carries[index] = { usdPerToken: 0, until };
      continue;
    }
    const { input = Number.NaN, cacheWrite = input, cacheWrite1h = input, cacheRead = input } = pricer(next) ?? {};
    const fresh = next.tokens.cacheWrite1h > 0 ? cacheWrite1h : next.tokens.cacheWrite > 0 ? cacheWrite : input;
    carries[index] = { usdPerToken: fresh + later, until };
    // When the cache has expired, old text is paid for as if it were new.
    later += next.tokens.cacheRead >= promptSize(request.tokens) / 2 ? cacheRead : fresh;
  }
  return carries;
}
