import { type TProperties, Type } from "@sinclair/typebox";
import { type Client, loadCapabilities, nameClientKey } from "../../core/client.ts";
import { line } from "../../core/config-keys.ts";
import type { DelegationConfig } from "../read-gate/public.ts";
import type { CutKind } from "./capability.ts";

export type PrefixConfig = DelegationConfig & { [key: `${CutKind}_${string}`]: string[] | undefined };

const DESCRIPTIONS: Record<CutKind, string> = {
  deferred_tools: "Built-in tools that stay out of the [prefix](levers.md#prefix) until the model loads them",
  name_only_skills: "Skills that the [prefix](levers.md#prefix) lists without their descriptions",
  name_only_plugin_skills: "Plugins' skills that the [prefix](levers.md#prefix) lists without their descriptions",
  name_only_agents: "Agents that the [prefix](levers.md#prefix) lists without their descriptions",
  deferred_servers:
    "MCP servers whose instructions and tools' names stay out of the [prefix](levers.md#prefix) until the model loads one",
  disabled_features: "Features that are switched off, so that the [prefix](levers.md#prefix) does not describe them",
  undone_bloat: "Your own settings that are overridden because they enlarge the [prefix](levers.md#prefix)",
};

export async function loadPrefixKeys(clients: Client[]): Promise<TProperties> {
  const able = await loadCapabilities(clients, "prefix");
  return Object.fromEntries(
    // Where only a flag works, a key would do nothing.
    able
      .filter(({ prefix }) => !prefix.wordCommand)
      .flatMap((client) =>
        client.prefix.kinds.map((kind) => [
          nameClientKey(kind, client),
          Type.Optional(Type.Array(line(), { description: DESCRIPTIONS[kind] })),
        ]),
      ),
  );
}
