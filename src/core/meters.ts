/**
 * A meter says what tokens count for. `usd` uses the API's prices. `reads_free` is a second guess at how a subscription
 * counts, as its limits have no published formula. Its amounts are in USD's worth of input and output.
 */
import type { Rates } from "./prices.ts";

export type Meter = "usd" | "reads_free";

/** Prices tokens under `reads_free`: cache reads are free, and a write counts as input whatever its lifetime. */
export function measureReadsFree(rates: Rates, uncachedTokens: number, outputTokens: number): number {
  return uncachedTokens * rates.input + outputTokens * rates.output;
}
