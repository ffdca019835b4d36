import { type Client, loadCapabilities } from "../../core/client.ts";
import type { Installer } from "../../core/desired.ts";
import type { CacheTtlConfig } from "./config.ts";
import { listChosen, THREAD_KINDS } from "./threads.ts";

export async function loadCacheTtlInstaller(clients: Client[]): Promise<Installer<CacheTtlConfig>> {
  const able = await loadCapabilities(clients, "cache");
  return {
    needsMod: (config) => config.holdout_percent > 0 && listChosen(config).length > 0,
    settings({ client, config, env, installScope }) {
      const cache = able.find(({ id }) => id === client.id)?.cache;
      if (!cache || installScope !== "user") return [];
      return THREAD_KINDS.map(({ actor, key }) => ({
        ...cache.locateSetting(actor, env),
        value: config.holdout_percent > 0 ? undefined : config[key],
        owner: "cache_ttl",
        client: client.id,
      }));
    },
  };
}
