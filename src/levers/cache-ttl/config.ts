import { type Static, type TOptional, type TUnsafe, Type } from "@sinclair/typebox";
import type { SharedConfig } from "../../core/config.ts";
import type { Lifetime } from "../../core/conversation-state.ts";

export const CACHE_TTL_KEYS = Type.Object({
  cache_ttl: lifetimeKey("The main conversation's [cache lifetime](levers.md#cache_ttl). Unset leaves the client's"),
  subagent_cache_ttl: lifetimeKey("The same for subagents"),
});

export type CacheTtlConfig = SharedConfig & Static<typeof CACHE_TTL_KEYS>;

function lifetimeKey(description: string): TOptional<TUnsafe<Lifetime>> {
  return Type.Optional(Type.Unsafe<Lifetime>(Type.String({ enum: ["5m", "1h"], description })));
}
