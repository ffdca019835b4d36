import type { LeverTrial, TrialContext, TrialRun } from "../../core/lever-trial.ts";
import type { CacheTtlConfig } from "./config.ts";
import { planHourTrial } from "./hour.ts";
import { LIFETIME_WORDS, listChosen, TRIAL_VARIABLE } from "./threads.ts";

/** Only the run with the lever is judged: a trial has an API key, whose default may not be this user's. */
export async function planLifetimeTrial(context: TrialContext<CacheTtlConfig>): Promise<LeverTrial | undefined> {
  const { client, config } = context;
  const [cache, hourCache] = await Promise.all([client.load.cache?.(), client.load.hourCache?.()]);
  if (!cache) return hourCache && planHourTrial(context, hourCache);
  const judge = (_before: TrialRun, after: TrialRun): ReturnType<LeverTrial["judge"]> => {
    const seen = listChosen(config).map(({ actor, owner, lifetime }) => {
      const [request] = actor === "parent" ? after.main : after.worker;
      const asked = request && cache.readRequest(request.body);
      const words = asked ? `a cache of ${LIFETIME_WORDS[asked]}` : "no cache";
      return { works: asked === lifetime, evidence: `${owner} requests asked for ${words}` };
    });
    return { works: seen.every(({ works }) => works), evidence: seen.map(({ evidence }) => evidence).join(", and ") };
  };
  const env = { [TRIAL_VARIABLE]: "1" };
  const { delegation, task } = client.driver;
  if (!config.subagent_cache_ttl || !delegation) return { needs: { env }, judge };
  return { needs: { env, answers: [delegation(task?.nativeAgent ?? "", "Say done.")] }, judge };
}
