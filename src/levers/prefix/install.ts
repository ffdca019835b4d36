import { type Client, loadCapabilities } from "../../core/client.ts";
import type { Installer } from "../../core/desired.ts";
import type { PrefixConfig } from "./config.ts";
import { listChosenCuts, listIds, MOD_KINDS, readChosenIds } from "./cuts.ts";

/** The cuts follow one person's history, so they are never made in a repository's settings. */
export async function loadPrefixInstaller(clients: Client[]): Promise<Installer<PrefixConfig>> {
  const able = await loadCapabilities(clients, "prefix");
  return {
    needsMod: (config) =>
      able.some((client) => MOD_KINDS.some((kind) => readChosenIds(config, client)[kind].length > 0)),
    settings({ client: { id }, config, env, installScope }) {
      const client = able.find((one) => one.id === id);
      if (!client?.prefix.listSettings || installScope !== "user") return [];
      const features = listIds(listChosenCuts(config, client, env), "disabled_features");
      return client.prefix
        .listSettings({ ...readChosenIds(config, client), disabled_features: features }, env)
        .map((setting) => ({ ...setting, owner: "prefix", client: id }));
    },
  };
}
