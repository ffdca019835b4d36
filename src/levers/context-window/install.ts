import { type Client, loadCapabilities } from "../../core/client.ts";
import type { Trigger } from "../../core/client-setup.ts";
import type { Installer } from "../../core/desired.ts";
import type { WindowConfig } from "./config.ts";
import { isSetByMod, readWindow } from "./window.ts";

export const CARRY_OVER_TRIGGERS: Trigger[] = ["session_start", "before_compaction"];

/** The window is set for the user only: in a repository's settings it would reach teammates who lack the carry-over. */
export async function loadWindowInstaller(allClients: Client[]): Promise<Installer<WindowConfig>> {
  const able = await loadCapabilities(allClients, "compaction");
  return {
    flags: {},
    triggers: (config, client) => (client.load.recall && readWindow(config, client) ? CARRY_OVER_TRIGGERS : []),
    needsMod: (config) => able.some((client) => readWindow(config, client) && isSetByMod(config, client.compaction)),
    files: () => [],
    instructions: () => "",
    settings({ client, config, env, installScope }) {
      const compaction = able.find(({ id }) => id === client.id)?.compaction;
      if (!compaction?.locateSetting || installScope !== "user") return [];
      const value = isSetByMod(config, compaction) ? undefined : readWindow(config, client);
      return [{ ...compaction.locateSetting(env), value, owner: "context_window", client: client.id }];
    },
  };
}
