/** How a client lets its user choose the lifetime of the prompt cache. */

import type { Lifetime } from "../../core/conversation-state.ts";
import type { ClientSetting, Setting } from "../../core/desired.ts";
import type { Conversation } from "../../core/ledger.ts";
import type { ClientSetup, UsageRecord } from "../../core/logs.ts";
import type { Provider } from "../../core/provider.ts";
import type { Env, Fields } from "../../lib/values.ts";

declare module "../../core/client.ts" {
  interface Capabilities {
    cache: CacheSettings;
    /** A client with no mod has this in place of `cache`. */
    hourCache: HourCache;
  }
}

export type Actor = UsageRecord["actor"];

export interface CacheSettings {
  /** The lifetime where nothing is set. */
  findDefault(actor: Actor, billing: ClientSetup["billing"]): Lifetime;
  /** What decides the lifetime when the client starts in `cwd`, or in no project. Undefined if nothing is set. */
  findChoice(actor: Actor, cwd: string | undefined, env: Env): LifetimeChoice | undefined;
  /** Finds the provider of a client that starts in `cwd`, or in no project. */
  findProvider(cwd: string | undefined, env: Env): Provider;
  /** Where the user's own settings hold the lifetime. */
  locateSetting(actor: Actor, env: Env): Pick<Setting, "file" | "path">;
  /** The variables that set the lifetime for one conversation. */
  variables: Record<Actor, string>;
  /** How this version of the client compacts by itself in a pause, if it does. Without a version, the newest is meant. */
  findIdleCompaction(version: string | undefined, cwd: string | undefined, env: Env): IdleCompactionFeature | undefined;
  /** The lifetime that the body of a request asks for. */
  readRequest(body: Fields): Lifetime | undefined;
}

/**
 * A cache that lasts five minutes unless the hour is switched on. A target is what one switch covers, such as a provider
 * or one of its models, in main conversations and subagents alike.
 */
export interface HourCache {
  /** Undefined for a logged model whose provider is not known to take the hour. */
  nameTarget(model: string, conversation: Conversation, env: Env): string | undefined;
  /** What decides a target's lifetime when the client starts in `cwd`, or in no project. Undefined if nothing is set. */
  findChoice(target: string, cwd: string | undefined, env: Env): LifetimeChoice | undefined;
  /** Finds the provider of a client that starts in `cwd`, or in no project, if its settings can name a gateway. */
  findProvider?(cwd: string | undefined, env: Env): Provider;
  /** The settings that switch the hour on, with their needs. */
  listSettings?(target: string, env: Env): ClientSetting[];
  /** Where only a variable works: what the user must set. */
  manualStep?: string;
  /** The target of a trial's first request. */
  nameTrialTarget?(env: Env): string;
  /** The client logs 1-hour cache writes as five-minute ones. */
  hidesLifetime?: boolean;
}

/**
 * The client compacts a context of at least `tokens` once a cache with this lifetime has been idle for
 * `afterMilliseconds`.
 */
export interface IdleCompactionFeature {
  lifetime: Lifetime;
  tokens: number;
  afterMilliseconds: number;
  /** The first version that compacts when idle. */
  since: string;
}

export interface LifetimeChoice {
  /** Undefined where caching is switched off. */
  lifetime: Lifetime | undefined;
  /** The setting or variable, and where it is set. */
  source: string;
  /**
   * The choice's key and value, if it is in the place that `locateSetting` or `listSettings` gives. Only such a choice
   * can be overruled.
   */
  id?: string;
}
