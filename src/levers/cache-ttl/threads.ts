/** The two kinds of thread, each of which has its own cache lifetime. */
import type { Lifetime } from "../../core/conversation-state.ts";
import type { CacheTtlConfig } from "./config.ts";

export const THREAD_KINDS = [
  { actor: "parent", key: "cache_ttl", owner: "the main conversation's" },
  { actor: "worker", key: "subagent_cache_ttl", owner: "subagents'" },
] as const;

export const KEYS = { parent: "cache_ttl", worker: "subagent_cache_ttl" } as const;

/** This variable is set in a trial, whose scripted provider accepts either lifetime. */
export const TRIAL_VARIABLE = "TOKEN_OPTIMIZER_TRIAL_PROVIDER";

export type ThreadKind = (typeof THREAD_KINDS)[number];

export type ChosenLifetimes = Pick<CacheTtlConfig, ThreadKind["key"]>;

export const LIFETIME_WORDS: Record<Lifetime, string> = { "5m": "5 minutes", "1h": "an hour" };

/** The kinds of thread for which the config has a lifetime. */
export function listChosen(config: ChosenLifetimes): (ThreadKind & { lifetime: Lifetime })[] {
  return THREAD_KINDS.flatMap((kind) => {
    const lifetime = config[kind.key];
    return lifetime ? { ...kind, lifetime } : [];
  });
}
