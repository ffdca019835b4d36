/** Decides whether a ping saves money. The hook and the replay both call `planPing`. */
import { LIFETIME_MILLISECONDS } from "../../core/conversation-state.ts";
import { PING_TOKENS, priceCarry, priceRound } from "../../core/cost.ts";
import type { Pause } from "../../ledger/replay/policy.ts";
import type { KeepWarmConfig } from "./config.ts";

export type Habits = Pick<KeepWarmConfig, "keep_warm_returns" | "keep_warm_tool_returns" | "keep_warm_shared_tokens">;

export type PingPolicy = Habits & { keep_warm_pings: number; keep_warm_subscription?: boolean };

export type Waiting = Omit<Pause, "compactedTokens" | "isQuestionOpen">;

export const MOST_PINGS = 12;
/** The lengths of pause at which the user's habits are measured. Nobody is expected back after the last. */
export const PAUSE_MINUTES = [5, 10, 20, 40, 60, 120, 240] as const;

/** A ping is due this long before the cache expires. */
const LEAD_MILLISECONDS = 30_000;
const LEAST_LEAD_MILLISECONDS = 5000;

export function allowsPings(policy: PingPolicy, isOnSubscription: boolean): boolean {
  return policy.keep_warm_pings > 0 && !(isOnSubscription && policy.keep_warm_subscription === false);
}

/**
 * Returns when the next ping is due, or undefined if none should be sent. A ping is sent if some series of pings that
 * starts with it, within the limit on pings, is expected to cost less than the cache rewrite that it avoids.
 */
export function planPing(waiting: Readonly<Waiting>, policy: PingPolicy): number | undefined {
  const { now, since, contextTokens, lifetime, expiresAt, rates, inTurn, pings, isSwitched } = waiting;
  if (isSwitched || !rates || !lifetime || now > expiresAt - LEAST_LEAD_MILLISECONDS) return undefined;

  const pingUsd = priceRound(rates, contextTokens, PING_TOKENS.output) + PING_TOKENS.prompt * rates.input;
  const ownTokens = contextTokens - policy.keep_warm_shared_tokens;
  const rewriteUsd = ownTokens * (priceCarry(rates, 0, lifetime) - rates.cacheRead);
  const returns = inTurn ? policy.keep_warm_tool_returns : policy.keep_warm_returns;
  const interval = LIFETIME_MILLISECONDS[lifetime] - LEAD_MILLISECONDS;
  let lapse = expiresAt - since;
  let away = findShareAway(lapse, returns);
  let gain = 0;
  for (let sent = pings; sent < policy.keep_warm_pings; sent++) {
    const stillAway = findShareAway(lapse + interval, returns);
    gain += (away - stillAway) * rewriteUsd - findShareAway(lapse - LEAD_MILLISECONDS, returns) * pingUsd;
    if (gain > 0) return expiresAt - LEAD_MILLISECONDS;
    away = stillAway;
    lapse += interval;
  }
  return undefined;
}

/** Returns the share of long pauses that last longer than this, interpolated between the two nearest measurements. */
function findShareAway(milliseconds: number, returns: number[]): number {
  const minutes = milliseconds / 60_000;
  let from: number = PAUSE_MINUTES[0];
  let back = 0;
  if (minutes <= from) return 1;
  for (let index = 1; index < PAUSE_MINUTES.length; index++) {
    const to = PAUSE_MINUTES[index] as number;
    const backThen = Math.max(back, returns[index - 1] ?? 0);
    if (minutes < to) return 1 - (back + ((backThen - back) * (minutes - from)) / (to - from)) / 100;
    from = to;
    back = backThen;
  }
  return 1 - back / 100;
}
