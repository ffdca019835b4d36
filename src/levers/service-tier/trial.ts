import type { LeverTrial, TrialContext, TrialRun } from "../../core/lever-trial.ts";
import type { ServiceTierConfig } from "./config.ts";

/** The default holds only at a prompt, so the trial starts from a setting that asks for the same tier. */
export async function planTierTrial({ client }: TrialContext<ServiceTierConfig>): Promise<LeverTrial | undefined> {
  const dearer = await client.load.defaultTier?.();
  if (!dearer) return undefined;
  const isDearer = ({ main: [{ body }] }: TrialRun): boolean => body.service_tier === dearer.tier;
  return {
    needs: { homeFiles: dearer.trialFiles },
    judge(before, after) {
      if (isDearer(after)) return { works: false, evidence: `the request still asked for the ${dearer.tier} tier` };
      const evidence = `a request that had asked for the ${dearer.tier} tier no longer did`;
      return isDearer(before) ? { works: true, evidence } : undefined;
    },
  };
}
