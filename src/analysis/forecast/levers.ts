/** The levers as a plan sees them: with their proposals checked against the user's flags and the client. */
import { type Proposal, STAGES } from "../../ledger/advisor.ts";
import { type Config, LEVERS } from "../../levers/table.ts";
import { usageError } from "../../lib/errors.ts";
import { loadFromLevers } from "../ledger.ts";
import type { LeverSelection } from "./client-plan.ts";
import { loadDeliveryReview, type ReviewDelivery } from "./delivery.ts";
import type { AdvisedLever } from "./simulator.ts";

/** Loads the levers that have advisors, in the order of their stages. */
export async function loadAdvisedLevers(selection: LeverSelection): Promise<AdvisedLever[]> {
  const [advisors, review] = await Promise.all([loadFromLevers("advisor"), loadDeliveryReview()]);
  const levers = LEVERS.flatMap(({ id, risk }) => (advisors[id] ? { id, risk, advisor: advisors[id] } : []));
  checkSelection(selection, levers);
  return levers.sort((a, b) => rankLever(a) - rankLever(b)).map((lever) => reviseProposals(lever, selection, review));
}

/** Within a stage, a lever that trades quality comes last, so that pricing it reuses the plan's simulations. */
function rankLever({ advisor, risk }: AdvisedLever): number {
  return 2 * STAGES.indexOf(advisor.stage) + Number(risk === "quality");
}

function reviseProposals(
  lever: AdvisedLever,
  { revise, with: wanted }: LeverSelection,
  review: ReviewDelivery,
): AdvisedLever {
  const propose: AdvisedLever["advisor"]["propose"] = (history, input) => {
    const proposeOwn = (): Proposal<Config>[] =>
      lever.advisor.propose(history, input).map((one) => (wanted?.includes(lever.id) ? liftObstacle(one) : one));
    const proposals = revise ? revise(lever.id, input, proposeOwn) : proposeOwn();
    return proposals.map((one) => review(lever.id, one, input));
  };
  return { ...lever, advisor: { ...lever.advisor, propose } };
}

function liftObstacle(proposal: Proposal<Config>): Proposal<Config> {
  const { obstacle, isReplaceable, caveat } = proposal;
  if (!obstacle || !isReplaceable) return proposal;
  const warning = `It replaces a choice of your own until you undo it: ${obstacle}.`;
  return { ...proposal, obstacle: undefined, caveat: caveat ? `${caveat} ${warning}` : warning };
}

function checkSelection({ only = [], with: added = [], without = [] }: LeverSelection, levers: AdvisedLever[]): void {
  const ids = levers.map(({ id }) => id);
  const unknown = [...only, ...added, ...without].find((id) => !ids.includes(id));
  if (unknown !== undefined) throw usageError(`there is no lever ${unknown}. The levers are ${ids.join(", ")}`);
  const torn = without.find((id) => only.includes(id) || added.includes(id));
  if (torn) throw usageError(`${torn} is both asked for and left out`);
}
