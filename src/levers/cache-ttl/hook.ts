import type { Effect } from "../../core/event.ts";
import type { HookContext } from "../../core/lever.ts";
import type { CacheTtlConfig } from "./config.ts";
import { LifetimeSettings } from "./decide.ts";
import { listChosen, TRIAL_VARIABLE } from "./threads.ts";

/** Sets a conversation's lifetimes as it opens, when its provider is known. A setting would apply to every provider. */
export async function setLifetimes(context: HookContext<CacheTtlConfig>): Promise<Effect | undefined> {
  const { event, client, project, group, env } = context;
  const cache = await client.load.cache?.();
  if (!cache || group === "holdout") return undefined;
  const settings = new LifetimeSettings(cache, env);
  const config = env[TRIAL_VARIABLE]
    ? { ...project.config, cache_hour_providers: [settings.findProvider(event.cwd).name] }
    : project.config;
  const model = (event.kind === "open" && event.requestModel) || event.model;
  const values = listChosen(config)
    .filter(({ actor }) => settings.decide(config, actor, event.cwd, model))
    .map(({ actor, lifetime }) => [cache.variables[actor], lifetime]);
  return values.length > 0 ? { kind: "set_variables", values: Object.fromEntries(values) } : undefined;
}
