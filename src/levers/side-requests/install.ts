import { type Client, loadCapabilities } from "../../core/client.ts";
import type { Installer } from "../../core/desired.ts";
import type { SideRequest } from "./capability.ts";
import type { SideRequestsConfig } from "./config.ts";
import { hasTitlesOff } from "./titles.ts";

export async function loadSideRequestsInstaller(clients: Client[]): Promise<Installer<SideRequestsConfig>> {
  const able = await loadCapabilities(clients, "sideRequests");
  const titled = await loadCapabilities(clients, "titles");
  return {
    needsMod: (config) => able.some(({ sideRequests }) => sideRequests.kinds.some((kind) => isLeftToMod(kind, config))),
    settings({ client, config, env, installScope }) {
      if (installScope !== "user") return [];
      const titles = hasTitlesOff(config, client) && titled.find(({ id }) => id === client.id)?.titles;
      if (titles) return [{ ...titles.declareOff(env), owner: "side_requests", client: client.id }];
      const controls = able.find(({ id }) => id === client.id)?.sideRequests;
      if (!controls) return [];
      return controls.kinds.map((kind) => ({
        file: controls.findUserSettings(env),
        path: kind.setting.path,
        value:
          config.side_requests_off?.includes(kind.id) && !isLeftToMod(kind, config) ? kind.setting.value : undefined,
        owner: "side_requests",
        client: client.id,
      }));
    },
  };
}

/** Whether the mod switches this kind off in place of a setting, which would affect the holdout's conversations too. */
function isLeftToMod({ id, variables }: SideRequest, config: SideRequestsConfig): boolean {
  return Boolean(variables && config.holdout_percent > 0 && config.side_requests_off?.includes(id));
}
