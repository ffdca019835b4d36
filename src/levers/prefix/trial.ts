import { loadCapabilities } from "../../core/client.ts";
import type { LeverTrial, TrialContext } from "../../core/lever-trial.ts";
import { grouped } from "../../lib/format.ts";
import type { PrefixConfig } from "./config.ts";
import { LISTING_KINDS, readChosenIds } from "./cuts.ts";

/**
 * The trial passes if the first request is smaller, lacks each deferred tool, and still has the tool that loads them.
 */
export async function planPrefixTrial(context: TrialContext<PrefixConfig>): Promise<LeverTrial | undefined> {
  const [client] = await loadCapabilities([context.client], "prefix");
  if (!client) return undefined;
  const chosen = readChosenIds(context.config, client);
  // A scratch home has none of the user's own skills and settings, and no person at the prompt.
  const visible = client.prefix
    .listCuts(context.env)
    .filter(({ kind, id, isInteractiveOnly }) => chosen[kind].includes(id) && !isInteractiveOnly);
  const hasListings = LISTING_KINDS.some((kind) => chosen[kind].length > 0);
  const listings = hasListings ? client.prefix.listings?.planTrial(chosen) : undefined;
  if (visible.length === 0 && chosen.undone_bloat.length === 0) return listings;
  const mod = await client.load.mod?.();
  const loader = client.prefix.deferral?.loader ?? "";
  const variables = chosen.undone_bloat.map((id) => client.prefix.bloatVariables?.[id]);
  return {
    needs: variables.length > 0 ? { ...listings?.needs, env: Object.assign({}, ...variables) } : listings?.needs,
    judge(without, withCuts) {
      const listed = listings?.judge(without, withCuts);
      if (listed && !listed.works) return listed;
      const [[before], [after]] = [without.main, withCuts.main];
      const [was, is] = [JSON.stringify(before.body), JSON.stringify(after.body)];
      const stuck = chosen.deferred_tools.find(
        (tool) =>
          mod?.listsTool(before.body, tool) && (mod.listsTool(after.body, tool) || !mod.listsTool(after.body, loader)),
      );
      if (stuck) return { works: false, evidence: `${stuck} was not deferred in a way that keeps it loadable` };
      return {
        works: is.length < was.length,
        evidence: `the first request went from ${grouped(was.length)} to ${grouped(is.length)} characters${listed ? `, and ${listed.evidence}` : ""}`,
      };
    },
  };
}
