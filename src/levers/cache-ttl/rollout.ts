import { type Client, loadCapabilities } from "../../core/client.ts";
import type { Rollout } from "../../core/rollout.ts";
import type { CacheSettings } from "./capability.ts";
import { LIFETIME_WORDS, listChosen, THREAD_KINDS } from "./threads.ts";

export async function loadCacheTtlRollout(clients: Client[]): Promise<Rollout> {
  const able = await loadCapabilities(clients, "cache", "mod");
  const findCache = ({ id }: Client): CacheSettings | undefined => able.find((one) => one.id === id)?.cache;
  return {
    listOffers: (client) =>
      findCache(client) ? THREAD_KINDS.flatMap(({ key }) => [{ [key]: "1h" }, { [key]: "5m" }]) : [],
    describe: (values) =>
      `Keep ${listChosen(values)
        .map(({ owner, lifetime }) => `${owner} cache for ${LIFETIME_WORDS[lifetime]}`)
        .join(", and ")}`,
    listStandIns: (values, client) =>
      listChosen(values).flatMap(({ actor, lifetime }) => {
        const place = findCache(client)?.locateSetting(actor, {});
        return place ? { path: place.path, value: lifetime } : [];
      }),
    // A setting applies to every provider, and one that refuses the 1-hour cache fails every request.
    needsLiveCheck(values, client, env, history) {
      const provider = findCache(client)?.findProvider(undefined, env);
      const usesAnother = !provider?.isOwn || history.some((one) => one.provider && one.provider !== provider.route);
      return usesAnother && listChosen(values).some(({ lifetime }) => lifetime === "1h");
    },
  };
}
