/** What holding one read back is expected to save and to cost. The hook, `explain` and `forecast` share it. */
import type { Price, Remedy } from "../../core/config.ts";
import { ratesAt } from "../../core/prices.ts";
import type { GateConfig } from "./config.ts";

export interface Stakes {
  /** What the read would deliver. */
  tokens: number;
  bytes: number;
  contextTokens: number;
  price: Price;
  /** Undefined only for an outline, which is weighed without the worker. */
  workerPrice: Price | undefined;
  /** The conversation writes to the one-hour cache. */
  hourCache: boolean;
  waitRequests: number;
  /** USD for a token in context, where it is known in hindsight. */
  carry?: number;
}

export interface Estimate {
  tokens: number;
  context_tokens: number;
  /** A million tokens in context: written to the cache once, and read on each request that is left. */
  carry_usd_per_million: number;
  saving_usd: number;
  cost_usd: number;
  /** The parts of `cost_usd`. */
  costs: Record<"requests" | "message" | "repeat" | "ranges" | "worker", number>;
}

/** What the model writes to make one more call. */
export const CALL_TOKENS = 150;
export const DENIAL_TOKENS = 300;
/** The worker's instructions and tools. */
export const WORKER_TOKENS = 4000;
export const TOKENS_PER_WORD = 1.5;

const OUTLINE_SHARE = 0.15;
const MAX_OUTLINE_BYTES = 6000;

/** The most that the outline of a text may take. */
export function outlineBudget(textBytes: number): number {
  return Math.min(MAX_OUTLINE_BYTES, Math.floor(OUTLINE_SHARE * textBytes));
}

export function estimateHold(stakes: Stakes, remedy: Remedy, config: GateConfig): Estimate {
  const { tokens, bytes, contextTokens } = stakes;
  const rates = ratesAt(stakes.price, contextTokens);
  const write = stakes.hourCache ? rates.cacheWrite1h : rates.cacheWrite;
  const carry = stakes.carry ?? write + config.cost_requests_left * rates.cacheRead;
  const saving = tokens * carry;
  const request = contextTokens * rates.cacheRead + CALL_TOKENS * (rates.output + carry);

  const outlines = remedy === "outline";
  const repeats = repeatPercent(remedy, config) / 100;
  const served = 1 - repeats;
  const costs = {
    requests: (config.cost_extra_requests + (outlines ? 0 : served * stakes.waitRequests)) * request,
    message: (outlines ? (tokens * outlineBudget(bytes)) / bytes : DENIAL_TOKENS) * carry,
    repeat: repeats * saving,
    ranges: outlines ? (served * saving * config.cost_range_percent) / 100 : 0,
    worker: outlines ? 0 : served * delegationCost(stakes, config.summary_words * TOKENS_PER_WORD, carry),
  };
  return {
    tokens,
    context_tokens: contextTokens,
    carry_usd_per_million: carry * 1e6,
    saving_usd: saving,
    cost_usd: costs.requests + costs.message + costs.repeat + costs.ranges + costs.worker,
    costs,
  };
}

export function repeatPercent(remedy: Remedy, config: GateConfig): number {
  return remedy === "outline" ? config.cost_outline_repeat_percent : config.cost_redirect_repeat_percent;
}

/** The worker makes two requests, to read and to answer, and its answer then stays in the parent's context. */
function delegationCost({ tokens, workerPrice }: Stakes, answerTokens: number, carry: number): number {
  if (!workerPrice) throw new Error("a redirect cannot be weighed without the worker's price");
  const rates = ratesAt(workerPrice, WORKER_TOKENS + tokens);
  const prompts = (WORKER_TOKENS + tokens) * rates.cacheWrite + WORKER_TOKENS * rates.cacheRead;
  return prompts + (CALL_TOKENS + answerTokens) * rates.output + answerTokens * carry;
}
