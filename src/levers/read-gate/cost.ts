/** What is assumed to follow when a read is held back, and what the cost model says that it costs. */
import type { Price } from "../../core/config.ts";
import { CALL_TOKENS, priceCarry, priceRound } from "../../core/cost.ts";
import type { Tokens } from "../../core/prices.ts";
import { costAt, ratesAt } from "../../core/prices.ts";
import type { GateConfig } from "./config.ts";
import type { Remedy } from "./mode.ts";

export interface HoldFigures {
  /** The tokens that the read would deliver. */
  tokens: number;
  bytes: number;
  contextTokens: number;
  price: Price;
  /** Undefined only for an outline, which is weighed without the worker. */
  workerPrice: Price | undefined;
  /** The conversation writes to the one-hour cache. */
  hourCache: boolean;
  waitRequests: number;
}

export interface Estimate {
  tokens: number;
  context_tokens: number;
  /** The cost of keeping a million tokens in context: one cache write, and a cache read on each remaining request. */
  carry_usd_per_million: number;
  saving_usd: number;
  cost_usd: number;
  /** The parts of `cost_usd`. */
  costs: Record<"requests" | "message" | "repeat" | "ranges" | "worker", number>;
}

/** What a hold is expected to add. Each amount is already weighted by its chance. */
export interface HoldEffects {
  requests: number;
  /** The tokens that enter the context in place of the read. */
  tokens: Record<"message" | "repeat" | "ranges" | "answer", number>;
  /** The chance that a worker is asked, and the tokens that it then uses. */
  worker: { chance: number; tokens: Tokens };
}

export const DENIAL_TOKENS = 300;
/** The size of the worker's instructions and tools. */
export const WORKER_TOKENS = 4000;
export const TOKENS_PER_WORD = 1.5;

const OUTLINE_SHARE = 0.15;
const MAX_OUTLINE_BYTES = 6000;

/** Returns the most bytes that the outline of a text may take. */
export function chooseOutlineBudget(textBytes: number): number {
  return Math.min(MAX_OUTLINE_BYTES, Math.floor(OUTLINE_SHARE * textBytes));
}

/** The worker makes two requests, to read and to answer, and its answer then stays in the parent's context. */
export function assumeHoldEffects(
  { tokens, bytes, waitRequests }: Pick<HoldFigures, "tokens" | "bytes" | "waitRequests">,
  remedy: Remedy,
  config: GateConfig,
): HoldEffects {
  const outlines = remedy === "outline";
  const repeats = getRepeatPercent(remedy, config) / 100;
  const delegates = outlines ? 0 : 1 - repeats;
  const answer = config.summary_words * TOKENS_PER_WORD;
  const cached = { cacheWrite: WORKER_TOKENS + tokens, cacheWrite1h: 0, cacheRead: WORKER_TOKENS };
  return {
    requests: config.cost_extra_requests + delegates * waitRequests,
    tokens: {
      message: outlines ? (tokens * chooseOutlineBudget(bytes)) / bytes : DENIAL_TOKENS,
      repeat: repeats * tokens,
      ranges: outlines ? ((1 - repeats) * tokens * config.cost_range_percent) / 100 : 0,
      answer: delegates * answer,
    },
    worker: { chance: delegates, tokens: { ...cached, input: 0, output: CALL_TOKENS + answer } },
  };
}

export function estimateHold(stakes: HoldFigures, remedy: Remedy, config: GateConfig): Estimate {
  const { tokens, contextTokens, workerPrice } = stakes;
  if (!workerPrice && remedy === "redirect") throw new Error("a redirect cannot be weighed without the worker's price");
  const rates = ratesAt(stakes.price, contextTokens);
  const carry = priceCarry(rates, config.cost_requests_left, stakes.hourCache ? "1h" : "5m");
  const saving = tokens * carry;
  const { requests, tokens: added, worker } = assumeHoldEffects(stakes, remedy, config);
  const delegation = workerPrice ? costAt(worker.tokens, ratesAt(workerPrice, worker.tokens.cacheWrite)) : 0;
  const costs = {
    requests: requests * (priceRound(rates, contextTokens) + CALL_TOKENS * carry),
    message: added.message * carry,
    repeat: added.repeat * carry,
    ranges: added.ranges * carry,
    worker: worker.chance * delegation + added.answer * carry,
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

export function getRepeatPercent(remedy: Remedy, config: GateConfig): number {
  return remedy === "outline" ? config.cost_outline_repeat_percent : config.cost_redirect_repeat_percent;
}
