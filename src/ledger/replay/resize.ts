/** Bills text that a lever adds to a context or takes out of it. Each request finds the cache as it did in the log. */
import { cachingOf, priceCarry, reviseTokens } from "../../core/cost.ts";
import type { Step } from "../../core/ledger.ts";
import { type Prices, promptSize, ratesOfRequest } from "../../core/prices.ts";
import { countCached, foundCache } from "./cache.ts";

/**
 * Returns, for each step, what one token added after it cost over the requests that really held it. It is NaN if one of
 * those is unpriced.
 */
export function priceCarries(steps: Step[], prices: Prices | undefined): number[] {
  const readShares = listReadShares(steps);
  const carries = steps.map(() => 0);
  let later = 0;
  for (let index = steps.length - 2; index >= 0; index--) {
    const next = steps[index + 1] as Step;
    if (next.opening) {
      later = 0;
      continue;
    }
    const rates = ratesOfRequest(next, prices);
    const fresh = rates ? priceCarry(rates, 0, cachingOf(next.tokens)) : Number.NaN;
    const share = readShares[index + 1] as number;
    carries[index] = fresh + later;
    later += share * (rates?.cacheRead ?? 0) + (1 - share) * fresh;
  }
  return carries;
}

/**
 * The steps as they would have been billed with more or less text in context. `changes` has the tokens that are added
 * after a step, or taken away if negative, by the step's index. With `isOutput`, they are also the step's own output.
 * The caller must update the steps' items to match.
 */
export function resizeContext(
  steps: Step[],
  changes: Map<number, number>,
  prices: Prices | undefined,
  { isOutput = false } = {},
): Step[] {
  const readShares = listReadShares(steps);
  let held = 0;
  let change = 0;
  return steps.map((step, index) => {
    const read = held * (readShares[index] as number);
    held = step.opening ? 0 : held + change;
    change = changes.get(index) ?? 0;
    const fresh = held - read;
    if (read === 0 && fresh === 0 && !(isOutput && change !== 0)) return step;

    const { input, cacheWrite, cacheWrite1h, cacheRead, output } = step.tokens;
    const written = cacheWrite > 0 ? Math.max(0, cacheWrite + fresh) : 0;
    const tokens = {
      input: cacheWrite > 0 ? input : Math.max(0, input + fresh),
      cacheWrite: written,
      cacheWrite1h: cacheWrite1h > 0 ? cacheWrite1h * (written / cacheWrite) : 0,
      cacheRead: Math.max(0, cacheRead + read),
      output: isOutput ? output + change : output,
    };
    return reviseTokens(step, tokens, prices);
  });
}

/** Lists, for each step, the share of the text added since its context opened that it read from the cache. */
function listReadShares(steps: Step[]): number[] {
  let opened = 0;
  return steps.map((step, index) => {
    const previous = steps[index - 1];
    if (step.opening) opened = promptSize(step.tokens);
    if (step.opening || !previous) return 0;
    if (foundCache(step, previous)) return 1;
    const { cacheRead } = step.tokens;
    return cacheRead > opened ? (cacheRead - opened) / (countCached(step, previous) - opened) : 0;
  });
}
