import { type Client, loadCapabilities } from "../../core/client.ts";
import type { Installer } from "../../core/desired.ts";
import type { SideRequestsConfig } from "./config.ts";

export async function loadSideRequestsInstaller(clients: Client[]): Promise<Installer<SideRequestsConfig>> {
  const able = await loadCapabilities(clients, "sideRequests");
  return {
    flags: {},
    triggers: () => [],
    needsMod: (config) => config.holdout_percent > 0 && Boolean(config.side_requests_off?.length),
    files: () => [],
    instructions: () => "",
    settings({ client, config, env, installScope }) {
      const controls = able.find(({ id }) => id === client.id)?.sideRequests;
      if (!controls || installScope !== "user") return [];
      // A setting would reach the holdout's conversations too.
      const off = config.holdout_percent > 0 ? [] : (config.side_requests_off ?? []);
      return controls.kinds.map(({ id, setting }) => ({
        file: controls.findUserSettings(env),
        path: setting.path,
        value: off.includes(id) ? setting.value : undefined,
        owner: "side_requests",
        client: client.id,
      }));
    },
  };
}
