import { type Static, type TArray, type TInteger, type TProperties, Type } from "@sinclair/typebox";
import { type Client, loadCapabilities, nameClientKey } from "../../core/client.ts";
import type { SharedConfig } from "../../core/config.ts";
import { count, flag, repositoryMayLower } from "../../core/config-keys.ts";
import { MOST_PINGS, PAUSE_MINUTES } from "./decide.ts";

const KEEP_WARM_KEYS = Type.Object({
  keep_warm_pings: repositoryMayLower(
    count(0, 0, MOST_PINGS, "The most billed requests that [keep the cache warm](levers.md#keep_warm) in one pause"),
  ),
  keep_warm_subscription: flag(
    true,
    "Whether pings are also sent on a subscription. `optimize` sets it to false for a user who pays by the token",
  ),
  keep_warm_returns: declarePercentages(
    `Of your pauses of over ${PAUSE_MINUTES[0]} minutes between turns, the percentage that end within ${PAUSE_MINUTES.slice(1).join(", ")} minutes. \`optimize\` fits it`,
  ),
  keep_warm_tool_returns: declarePercentages(
    "The same for waits inside a turn: for a tool, a subagent or your approval",
  ),
  keep_warm_shared_tokens: count(
    0,
    0,
    1_000_000,
    "The start of a context that stays cached without a ping. `optimize` fits it",
  ),
});

export type KeepWarmConfig = SharedConfig &
  Static<typeof KEEP_WARM_KEYS> & { [key: `warming_${string}`]: string | undefined };

export async function loadKeepWarmKeys(clients: Client[]): Promise<TProperties> {
  const keys = (await loadCapabilities(clients, "warming")).map((client) => {
    const { modes, meaning } = client.warming;
    const description = `How ${client.name} itself [keeps the cache warm](levers.md#keep_warm). ${meaning}`;
    return [nameClientKey("warming", client), Type.Optional(Type.String({ enum: modes, description }))];
  });
  return { ...KEEP_WARM_KEYS.properties, ...Object.fromEntries(keys) };
}

function declarePercentages(description: string): TArray<TInteger> {
  return Type.Array(Type.Integer({ minimum: 0, maximum: 100 }), { default: [], description });
}
