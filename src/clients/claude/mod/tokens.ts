import type { Lifetime } from "../../../core/conversation-state.ts";
import type { Tokens } from "../../../core/prices.ts";
import type { ModelUsage } from "./api.ts";

/** The tokens of a request that the mod caused, whose cache writes had this lifetime. */
export function convertUsage(usage: ModelUsage, lifetime: Lifetime | undefined): Tokens {
  return {
    input: usage.input_tokens,
    output: usage.output_tokens,
    cacheRead: usage.cache_read_input_tokens,
    cacheWrite: usage.cache_creation_input_tokens,
    cacheWrite1h: lifetime === "1h" ? usage.cache_creation_input_tokens : 0,
  };
}
