import { listCarryOverTriggers } from "../../carry-over/install.ts";
import { type Client, loadCapabilities } from "../../core/client.ts";
import type { Compaction } from "../../core/compaction.ts";
import type { Installer } from "../../core/desired.ts";
import type { Mod } from "../../core/mod.ts";
import type { WindowConfig } from "./config.ts";
import { isSetByMod, listObstacles, nameModelsKey, readWindow, readWindowedModels } from "./window.ts";

/** The window is set for the user only: in a repository's settings it would reach teammates who lack the carry-over. */
export async function loadWindowInstaller(allClients: Client[]): Promise<Installer<WindowConfig>> {
  const able = await loadCapabilities(allClients, "compaction");
  const mods = await loadCapabilities(able, "mod");
  const findCompaction = ({ id }: Client): Compaction | undefined => able.find((one) => one.id === id)?.compaction;
  const findMod = ({ id }: Client): Mod | undefined => mods.find((one) => one.id === id)?.mod;
  return {
    triggers(config, client) {
      const compaction = client.load.recall && findCompaction(client);
      return compaction && readWindow(config, client) ? listCarryOverTriggers(compaction) : [];
    },
    needsMod: (config) => able.some((client) => readWindow(config, client) && client.compaction.variable),
    worksWithoutMod: (config) => config.holdout_percent === 0,
    needs: ({ client, config, env }) => [
      () => {
        const [perModel, window] = [findCompaction(client)?.perModel, readWindow(config, client)];
        if (!perModel || !window) return undefined;
        const isReached = readWindowedModels(config, client).some(
          (name) => perModel.listSettings(name, window, env).length > 0,
        );
        return isReached
          ? undefined
          : `no model with a larger window is in your long conversations or in ${nameModelsKey(client)}`;
      },
    ],
    findChoices({ client, config, env }) {
      const [compaction, window] = [findCompaction(client), readWindow(config, client)];
      if (!compaction || !window) return { key: "overruled_windows", choices: [] };
      const [point, isByMod] = [window - compaction.reserve, isSetByMod(config, compaction, findMod(client), env)];
      // Our setting replaces the user's own window. With the mod, theirs is an obstacle only if it differs from ours.
      const choices = listObstacles(config, compaction.listOverrides(undefined, env), { point, isByMod }).filter(
        (one) => !one.isUserWindow || (isByMod && one.point !== point),
      );
      return { key: "overruled_windows", choices };
    },
    settings({ client, config, env, installScope }) {
      const compaction = findCompaction(client);
      if (!compaction || installScope !== "user") return [];
      const [window, owned] = [readWindow(config, client), { owner: "context_window", client: client.id }];
      const { perModel } = compaction;
      if (perModel && window) {
        const settings = readWindowedModels(config, client).flatMap((name) => perModel.listSettings(name, window, env));
        return settings.map((setting) => ({ ...setting, ...owned }));
      }
      if (!compaction.locateSetting) return [];
      const value = window && isSetByMod(config, compaction, findMod(client), env) ? undefined : window;
      return [{ ...compaction.locateSetting(env), value, ...owned }];
    },
  };
}
