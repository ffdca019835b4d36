import type { Effect, IdleFacts, ModFacts } from "../../core/event.ts";
import type { HookContext } from "../../core/lever.ts";
import { type Prices, promptSize, ratesOfRequest, type Tokens } from "../../core/prices.ts";
import type { KeepWarmConfig } from "./config.ts";
import { allowsPings, type PingPolicy, planPing } from "./decide.ts";

type IdleEvent = IdleFacts & ModFacts;

interface PingOutcome {
  rule: "cache_kept" | "cache_not_kept" | "cache_unknown";
  /** The token counts that the client reported. */
  tokens?: Partial<Tokens>;
}

/** The client reports these limits only on a subscription. */
const SUBSCRIPTION_LIMITS = ["five_hour", "seven_day"];
/** No ping is sent once this much of a subscription's limit is used. The rest is kept for the user's own work. */
const NEAR_LIMIT_PERCENT = 80;

export async function keepCacheWarm(context: HookContext<KeepWarmConfig>): Promise<Effect | undefined> {
  const { event, project, group, log } = context;
  if (event.kind === "idle" && event.after === "ping") {
    const { rule, tokens } = judgePing(event);
    const details = { model: event.ping?.model ?? event.state.model, context: event.state.contextTokens, ...tokens };
    log({ outcome: "ping", rule, details });
  }
  if (group === "holdout") return undefined;
  if (event.kind === "open") return { kind: "follow", events: ["idle", "tool_wait"] };
  // Only a ping that is known to have read the cache is followed by another.
  if (event.kind !== "idle" || (event.pings > 0 && judgePing(event).rule !== "cache_kept")) return undefined;

  // Pings spend the user's money, so their own config and prices decide. A repository can only lower the number of
  // pings.
  const config = context.readUserConfig();
  const policy = { ...config, keep_warm_pings: Math.min(config.keep_warm_pings, project.config.keep_warm_pings) };
  const now = Date.now();
  const due = planLivePing(event, now, policy, config.prices);
  if (due === undefined) return undefined;
  return event.after === "wake" && now >= due ? { kind: "ping" } : { kind: "wake", at: due };
}

function planLivePing(
  event: IdleEvent,
  now: number,
  policy: PingPolicy,
  prices: Prices | undefined,
): number | undefined {
  const { since, pings, inTurn = false, isSwitched = false, state } = event;
  const { model, terms, contextTokens, cache, limits } = state;
  const isOnSubscription = limits.some(({ name }) => SUBSCRIPTION_LIMITS.includes(name));
  if (!model || !contextTokens || !cache?.expiresAt || !allowsPings(policy, isOnSubscription)) return undefined;
  if (limits.some(({ usedPercent }) => usedPercent >= NEAR_LIMIT_PERCENT)) return undefined;
  const tokens = { input: contextTokens, cacheWrite: 0, cacheWrite1h: 0, cacheRead: 0, output: 0 };
  const rates = ratesOfRequest({ model, terms, tokens, time: now }, prices);
  const { lifetime, expiresAt } = cache;
  return planPing({ now, since, contextTokens, lifetime, expiresAt, rates, inTurn, pings, isSwitched }, policy);
}

/**
 * Judges whether a ping read the cache. It resends the whole context, so a far smaller input count is taken as missing.
 */
function judgePing({ ping, state: { contextTokens = 0 } }: IdleEvent): PingOutcome {
  if (!ping?.tokens || promptSize(ping.tokens) <= contextTokens / 2) {
    return ping?.answered
      ? { rule: "cache_unknown", tokens: { output: ping.tokens?.output || undefined } }
      : { rule: "cache_not_kept" };
  }
  const { answered, tokens } = ping;
  return { rule: answered && tokens.cacheRead >= promptSize(tokens) / 2 ? "cache_kept" : "cache_not_kept", tokens };
}
