import type { Effect } from "../../core/event.ts";
import type { HookContext } from "../../core/lever.ts";
import type { CacheTtlConfig } from "./config.ts";
import { listChosen } from "./threads.ts";

/** With a holdout no setting is written, and each conversation gets its lifetimes as it opens. The user's own stand. */
export async function setLifetimes(context: HookContext<CacheTtlConfig>): Promise<Effect | undefined> {
  const { event, client, project, group, env } = context;
  const cache = await client.load.cache?.();
  if (!cache || group === "holdout") return undefined;
  const values = listChosen(project.config)
    .filter(({ actor }) => !cache.findChoice(actor, event.cwd, env))
    .map(({ actor, lifetime }) => [cache.variables[actor], lifetime]);
  return values.length > 0 ? { kind: "set_variables", values: Object.fromEntries(values) } : undefined;
}
