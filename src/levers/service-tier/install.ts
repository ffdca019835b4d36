import { type Client, loadCapabilities } from "../../core/client.ts";
import type { Installer } from "../../core/desired.ts";
import type { ServiceTierConfig } from "./config.ts";

export async function loadServiceTierInstaller(clients: Client[]): Promise<Installer<ServiceTierConfig>> {
  const able = await loadCapabilities(clients, "defaultTier");
  return {
    settings({ client, config, env, installScope }) {
      const setting = able.find(({ id }) => id === client.id)?.defaultTier.declareStandard(env);
      if (!setting || installScope !== "user") return [];
      const value = config.service_tier ? setting.value : undefined;
      return [{ ...setting, value, owner: "service_tier", client: client.id }];
    },
  };
}
