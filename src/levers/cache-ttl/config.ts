import { type Static, type TOptional, type TProperties, type TUnsafe, Type } from "@sinclair/typebox";
import { type Client, loadCapabilities, nameClientKey } from "../../core/client.ts";
import type { SharedConfig } from "../../core/config.ts";
import { line } from "../../core/config-keys.ts";
import type { Lifetime } from "../../core/conversation-state.ts";

const CACHE_TTL_KEYS = Type.Object({
  cache_ttl: declareLifetimeKey(
    "The main conversation's [cache lifetime](levers.md#cache_ttl). Unset leaves the client's",
  ),
  subagent_cache_ttl: declareLifetimeKey("The same for subagents"),
  cache_hour_providers: Type.Optional(
    Type.Array(line(), {
      description:
        "The gateways and clouds that [take the one-hour cache](levers.md#cache_ttl): each a name, or a name and one model",
    }),
  ),
  overruled_lifetimes: Type.Optional(
    Type.Array(line(), {
      description: "Your own settings that these lifetimes win over. Set by `optimize --with cache_ttl`",
    }),
  ),
});

export type CacheTtlConfig = SharedConfig &
  Static<typeof CACHE_TTL_KEYS> & { [key: `hour_cache_${string}`]: string[] | undefined };

export async function loadCacheKeys(clients: Client[]): Promise<TProperties> {
  const able = (await loadCapabilities(clients, "hourCache")).filter(({ hourCache }) => hourCache.listSettings);
  const keys = able.map((client) => {
    const description = `The providers or models for which ${client.name} asks for the [one-hour cache](levers.md#cache_ttl)`;
    return [nameClientKey("hour_cache", client), Type.Optional(Type.Array(line(), { description }))];
  });
  return { ...CACHE_TTL_KEYS.properties, ...Object.fromEntries(keys) };
}

function declareLifetimeKey(description: string): TOptional<TUnsafe<Lifetime>> {
  return Type.Optional(Type.Unsafe<Lifetime>(Type.String({ enum: ["5m", "1h"], description })));
}
