import { type TProperties, Type } from "@sinclair/typebox";
import { type Client, hasHooks, loadCapabilities } from "../../core/client.ts";
import type { SharedConfig } from "../../core/config.ts";
import { nameWindowKey, type WindowKey } from "./window.ts";

export type WindowConfig = SharedConfig & { [key: WindowKey]: number | undefined };

export async function loadWindowKeys(clients: Client[]): Promise<TProperties> {
  const keys = (await loadCapabilities(clients.filter(hasHooks), "compaction")).map((client) => {
    const { minimum, maximum, meaning } = client.compaction;
    const description = `The [context window](levers.md#context_window) of ${client.name}. ${meaning}`;
    return [nameWindowKey(client), Type.Optional(Type.Integer({ minimum, maximum, description }))];
  });
  return Object.fromEntries(keys);
}
