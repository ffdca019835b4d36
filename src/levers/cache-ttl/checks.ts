import { type CheckContext, type LeverChecks, ok, warning } from "../../core/check.ts";
import type { CacheTtlConfig } from "./config.ts";
import { LIFETIME_WORDS, listChosen } from "./threads.ts";

export async function checkLifetimes(context: CheckContext<CacheTtlConfig>): Promise<LeverChecks> {
  const { project, client, cwd, env } = context;
  const cache = await client.load.cache?.();
  if (!cache) return { details: [] };
  const details = listChosen(project.config).map(({ actor, key, lifetime }) => {
    const choice = cache.findChoice(actor, cwd, env);
    return choice && choice.lifetime !== lifetime
      ? warning(key, `${lifetime} is overruled by ${choice.source}`, `take that out, or take ${key} out of your config`)
      : ok(key, LIFETIME_WORDS[lifetime]);
  });
  return { details };
}
