/** What one token costs in each tier. Every figure is undefined for an unpriced model. */
import { priceCarry } from "../core/cost.ts";
import { priceOf, ratesAt } from "../core/prices.ts";
import type { Skill } from "./capability.ts";
import type { AuditContext } from "./context.ts";

export interface TierRates {
  /** USD a month for a token that goes with every request. */
  t1: number | undefined;
  /** USD for a token that is loaded once, halfway through a conversation, and stays to its end. */
  load: number | undefined;
  /** How many times the plain input price an always-on token costs in one conversation. */
  multiplier: number | undefined;
}

export function computeTierRates({ model, prices, sessions, requests, cached, cacheTtl }: AuditContext): TierRates {
  const price = priceOf(model.value, prices);
  if (!price) return { t1: undefined, load: undefined, multiplier: undefined };
  const rates = ratesAt(price, 0);
  const caching = cached ? (cacheTtl.value === "1h" ? "1h" : "5m") : "none";
  const conversation = priceCarry(rates, requests.value - 1, caching);
  return {
    t1: sessions.value * conversation,
    load: priceCarry(rates, (requests.value - 1) / 2, caching),
    multiplier: rates.input > 0 ? conversation / rates.input : undefined,
  };
}

export function countMonthlyInvocations({ invocations, measured }: AuditContext, skill: Skill): number {
  return skill.disabled ? 0 : (invocations?.value ?? countInvocations(measured?.invocations ?? {}, skill));
}

export function countInvocations(counts: Record<string, number>, { name, alias }: Skill): number {
  const times = (key = ""): number => (Object.hasOwn(counts, key) ? (counts[key] ?? 0) : 0);
  return times(name) + times(alias);
}

export function priceTokens(tokens: number, rate: number | undefined): number | undefined {
  return rate === undefined ? undefined : tokens * rate;
}
