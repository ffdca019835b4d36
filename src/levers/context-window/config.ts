import { type TProperties, Type } from "@sinclair/typebox";
import { type Client, loadCapabilities } from "../../core/client.ts";
import type { SharedConfig } from "../../core/config.ts";
import { line } from "../../core/config-keys.ts";
import { type ModelsKey, nameModelsKey, nameWindowKey, type WindowKey } from "./window.ts";

export type WindowConfig = SharedConfig & {
  [key: WindowKey]: number | undefined;
  [key: ModelsKey]: string[] | undefined;
  overruled_windows?: string[];
};

export async function loadWindowKeys(clients: Client[]): Promise<TProperties> {
  const keys = (await loadCapabilities(clients, "compaction")).flatMap((client) => {
    const { minimum, maximum, meaning, perModel } = client.compaction;
    const description = `The [context window](levers.md#context_window) of ${client.name}. ${meaning}`;
    const models = Type.Array(line(), { description: "The models that get that window, each as `provider/model`" });
    return [
      [nameWindowKey(client), Type.Optional(Type.Integer({ minimum, maximum, description }))],
      ...(perModel ? [[nameModelsKey(client), Type.Optional(models)]] : []),
    ];
  });
  const description = "Your own settings that these windows win over. Set by `optimize --with context_window`";
  return { ...Object.fromEntries(keys), overruled_windows: Type.Optional(Type.Array(line(), { description })) };
}
