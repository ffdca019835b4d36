/** Decides which cache lifetime we give a conversation. The hook and the forecast both use it. */

import type { Lifetime } from "../../core/conversation-state.ts";
import type { Conversation } from "../../core/ledger.ts";
import { plainId } from "../../core/prices.ts";
import type { Provider } from "../../core/provider.ts";
import type { Env } from "../../lib/values.ts";
import type { Actor, CacheSettings, IdleCompactionFeature, LifetimeChoice } from "./capability.ts";
import type { CacheTtlConfig } from "./config.ts";
import { KEYS } from "./threads.ts";

/** One user's settings for a client. Each project's are read once, since a search simulates many times. */
export class LifetimeSettings {
  private readonly choices = new Map<string, LifetimeChoice | undefined>();
  private readonly providers = new Map<string | undefined, Provider>();
  private readonly idleCompactions = new Map<string, IdleCompactionFeature | undefined>();

  constructor(
    readonly cache: CacheSettings,
    private readonly env: Env,
  ) {}

  findChoice(actor: Actor, cwd: string | undefined): LifetimeChoice | undefined {
    return this.choices.getOrInsertComputed(`${actor} ${cwd}`, () => this.cache.findChoice(actor, cwd, this.env));
  }

  findProvider(cwd: string | undefined): Provider {
    return this.providers.getOrInsertComputed(cwd, () => this.cache.findProvider(cwd, this.env));
  }

  findIdleCompaction(version: string | undefined, cwd: string | undefined): IdleCompactionFeature | undefined {
    return this.idleCompactions.getOrInsertComputed(`${version} ${cwd}`, () =>
      this.cache.findIdleCompaction(version, cwd, this.env),
    );
  }

  /** Finds a choice that takes precedence over our lifetime, which is any that the user has not agreed to overrule. */
  findStandingChoice(config: CacheTtlConfig, actor: Actor, cwd: string | undefined): LifetimeChoice | undefined {
    const choice = this.findChoice(actor, cwd);
    return choice?.id && config.overruled_lifetimes?.includes(choice.id) ? undefined : choice;
  }

  /** Returns our lifetime, or undefined to leave it to the client. `model` is the main thread's. */
  decide(
    config: CacheTtlConfig,
    actor: Actor,
    cwd: string | undefined,
    model: string | undefined,
  ): Lifetime | undefined {
    return this.findStandingChoice(config, actor, cwd) ? undefined : this.findAccepted(config, actor, cwd, model);
  }

  /** Returns our lifetime for a conversation in the ledger, as `decide` does for a live one. */
  findOurs(config: CacheTtlConfig, actor: Actor, conversation: Conversation): Lifetime | undefined {
    return this.decide(config, actor, conversation.cwd, findMainModel(conversation));
  }

  /**
   * Returns the lifetime for pricing a proposal. A choice or provider that rules it out everywhere is ignored here,
   * since that is reported as the proposal's obstacle.
   */
  findProposed(config: CacheTtlConfig, actor: Actor, conversation: Conversation): Lifetime | undefined {
    const choice = this.findChoice(actor, conversation.cwd);
    if (choice && choice.source !== this.findChoice(actor, undefined)?.source) return undefined;
    if (explainMissingHour(config, actor, this.findProvider(undefined))) return config[KEYS[actor]];
    return this.findAccepted(config, actor, conversation.cwd, findMainModel(conversation));
  }

  private findAccepted(
    config: CacheTtlConfig,
    actor: Actor,
    cwd: string | undefined,
    model: string | undefined,
  ): Lifetime | undefined {
    const lifetime = config[KEYS[actor]];
    // Subagents and side requests can run on any model, so the provider must accept the 1-hour cache on all of them.
    const isRefusable =
      lifetime === "1h" && !acceptsHourCache(config, this.findProvider(cwd), actor === "parent" ? model : undefined);
    return isRefusable ? undefined : lifetime;
  }
}

/**
 * Whether a provider is known to accept the 1-hour cache. One that refuses it fails every request, with no fallback.
 */
export function acceptsHourCache(
  { cache_hour_providers: listed = [] }: CacheTtlConfig,
  provider: Provider,
  model?: string,
): boolean {
  const names = [provider.name, ...(model ? [nameProvenModel(provider, model)] : [])];
  return provider.isOwn || listed.some((entry) => names.includes(entry.toLowerCase()));
}

/** An entry of `cache_hour_providers` for one model. */
export function nameProvenModel({ name }: Provider, model: string): string {
  return `${name} ${plainId(model)}`;
}

/** Explains why a kind of thread gets the 1-hour cache on none of a provider's models. */
export function explainMissingHour(config: CacheTtlConfig, actor: Actor, provider: Provider): string | undefined {
  const hasModel = config.cache_hour_providers?.some((entry) => entry.toLowerCase().startsWith(`${provider.name} `));
  if (acceptsHourCache(config, provider) || (actor === "parent" && hasModel)) return undefined;
  return `${provider.name} is not known to take the one-hour cache, and a refusal would fail every request. If you know that it does, list it under cache_hour_providers in your config`;
}

function findMainModel({ threads }: Conversation): string | undefined {
  return threads.find(({ actor }) => actor === "parent")?.steps[0]?.model;
}
