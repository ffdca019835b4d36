import { type Client, loadCapabilities } from "../../core/client.ts";
import type { Installer } from "../../core/desired.ts";
import { printable } from "../../lib/text.ts";
import type { CacheTtlConfig } from "./config.ts";
import { explainMissingHour, LifetimeSettings } from "./decide.ts";
import { findRefusal, readTargets } from "./hour.ts";
import { listChosen } from "./threads.ts";

export async function loadCacheTtlInstaller(clients: Client[]): Promise<Installer<CacheTtlConfig>> {
  const able = await loadCapabilities(clients, "cache");
  const switched = await loadCapabilities(clients, "hourCache");
  return {
    needsMod: (config) => listChosen(config).length > 0,
    needs({ client, config, env }) {
      const listSettings = switched.find(({ id }) => id === client.id)?.hourCache.listSettings;
      if (listSettings) {
        return readTargets(config, client).map(
          (target) => () =>
            listSettings(target, env).length > 0
              ? undefined
              : `this version of ${client.name} has no switch for the hour on ${printable(target)}`,
        );
      }
      const cache = able.find(({ id }) => id === client.id)?.cache;
      return listChosen(config)
        .filter(({ lifetime }) => lifetime === "1h")
        .map(
          ({ actor }) =>
            () =>
              cache && explainMissingHour(config, actor, cache.findProvider(undefined, env)),
        );
    },
    findChoices({ client, config, env }) {
      const cache = able.find(({ id }) => id === client.id)?.cache;
      const choices = listChosen(config).flatMap(({ actor, lifetime }) => {
        const choice = cache && new LifetimeSettings(cache, env).findStandingChoice(config, actor, undefined);
        return choice && choice.lifetime !== lifetime ? choice : [];
      });
      return { key: "overruled_lifetimes", choices };
    },
    // A client with a mod gets no setting, so those that 0.3.0 wrote for it are taken out.
    settings({ client, config, env, installScope }) {
      const cache = switched.find(({ id }) => id === client.id)?.hourCache;
      if (!cache || installScope !== "user") return [];
      const checkProvider = (): string | undefined => findRefusal(cache, config, undefined, env);
      return readTargets(config, client)
        .flatMap((target) => cache.listSettings?.(target, env) ?? [])
        .map(({ needs = [], ...setting }) => ({
          ...setting,
          needs: [checkProvider, ...needs],
          owner: "cache_ttl",
          client: client.id,
        }));
    },
  };
}
