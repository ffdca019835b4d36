import { type Client, loadCapabilities } from "../../core/client.ts";
import type { Rollout } from "../../core/rollout.ts";
import { plural } from "../../lib/text.ts";
import { listIds } from "./cuts.ts";

/**
 * A team shares only deferred tools, which stay available. Every other cut takes something away, so it is each person's
 * choice.
 */
export async function loadPrefixRollout(clients: Client[]): Promise<Rollout> {
  const able = await loadCapabilities(clients, "prefix", "mod");
  return {
    listOffers({ id, platform }) {
      const cuts = able.find((one) => one.id === id)?.prefix.listCuts(Bun.env) ?? [];
      return listIds(cuts, "deferred_tools").map((tool) => ({ [`deferred_tools_${platform}`]: [tool] }));
    },
    describe: (values) => `Defer ${plural(Object.values(values).flat().length, "seldom used tool")}`,
  };
}
