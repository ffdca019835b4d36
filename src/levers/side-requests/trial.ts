import type { LeverTrial, TrialContext, TrialRun } from "../../core/lever-trial.ts";
import type { SideRequestsConfig } from "./config.ts";
import { planTitlesTrial } from "./titles.ts";

/** Only a kind that the client can be made to send without a terminal can be tried. */
export async function planSideRequestTrial(context: TrialContext<SideRequestsConfig>): Promise<LeverTrial | undefined> {
  const { client, config } = context;
  const titles = await client.load.titles?.();
  if (titles) return planTitlesTrial(context, titles);
  const kind = (await client.load.sideRequests?.())?.kinds.find(
    ({ id, trial }) => trial && config.side_requests_off?.includes(id),
  );
  if (!kind?.trial) return undefined;
  const { args, mark } = kind.trial;
  const sends = ({ main }: TrialRun): boolean => main.some(({ body }) => JSON.stringify(body).includes(mark));
  return {
    // No side request follows a conversation's first answer, so the trial needs two.
    needs: { args, answers: [[client.driver.readCall("README.md")]] },
    judge(before, after) {
      if (sends(after)) return { works: false, evidence: `${kind.id} were still sent` };
      return sends(before) ? { works: true, evidence: `${kind.id} were sent before, and no longer are` } : undefined;
    },
  };
}
