import type { LeverTrial, TrialContext } from "../../core/lever-trial.ts";
import { grouped } from "../../lib/format.ts";
import type { WindowConfig } from "./config.ts";
import { hasWindowSetting, nameModelsKey, readWindow } from "./window.ts";

const OVERSHOOT_TOKENS = 2000;

/** The model reports a context just past the new point, and calls a tool. A compaction is then one more request. */
export async function planWindowTrial({ client, config }: TrialContext<WindowConfig>): Promise<LeverTrial | undefined> {
  const window = readWindow(config, client);
  const compaction = await client.load.compaction?.();
  if (!window || !compaction || !hasWindowSetting(compaction) || window + 2 * OVERSHOOT_TOKENS > compaction.maximum)
    return undefined;
  const tokens = window - compaction.reserve + OVERSHOOT_TOKENS;
  // The last round is kept as it is, so there must be an earlier one to summarise.
  const read = [client.driver.readCall("README.md")];
  const standIns = compaction.perModel && { [nameModelsKey(client)]: [compaction.perModel.trialModel] };
  return {
    needs: { answers: [read, read], inputTokens: [0, tokens], args: compaction.trialArgs, standIns },
    judge(before, after) {
      const works = after.main.length > before.main.length;
      const outcome = works ? "was compacted, which it was not before" : "was treated as before";
      return { works, evidence: `a context of ${grouped(tokens)} tokens ${outcome}` };
    },
  };
}
