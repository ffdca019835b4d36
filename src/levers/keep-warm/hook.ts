import type { Effect, IdleFacts } from "../../core/event.ts";
import type { HookContext } from "../../core/lever.ts";
import { promptSize } from "../../core/prices.ts";
import type { KeepWarmConfig } from "./config.ts";
import { planPing } from "./decide.ts";

export async function keepCacheWarm(context: HookContext<KeepWarmConfig>): Promise<Effect | undefined> {
  const { event, project, group, log } = context;
  if (event.kind === "idle" && event.after === "ping") {
    const details = { model: event.state.model, ...event.ping?.tokens };
    log({ outcome: "ping", rule: hasWorked(event.ping) ? "cache_kept" : "cache_not_kept", details });
  }
  if (group === "holdout") return undefined;
  if (event.kind === "open") return { kind: "follow", events: ["idle", "tool_wait"] };
  if (event.kind !== "idle" || (event.pings > 0 && !hasWorked(event.ping))) return undefined;

  // Pings spend the user's money. A repository can lower their number, and its prices have no say.
  const config = context.readUserConfig();
  const policy = { ...config, keep_warm_pings: Math.min(config.keep_warm_pings, project.config.keep_warm_pings) };
  const now = Date.now();
  const due = planPing(event, now, policy, config.prices);
  if (due === undefined) return undefined;
  return event.after === "wake" && now >= due ? { kind: "ping" } : { kind: "wake", at: due };
}

/** A ping that failed, or that had to write the context, is the last of its pause. */
function hasWorked(ping: IdleFacts["ping"]): boolean {
  return Boolean(ping?.answered && ping.tokens && ping.tokens.cacheRead >= promptSize(ping.tokens) / 2);
}
