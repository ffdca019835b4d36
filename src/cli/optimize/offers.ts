/**
 * Some levers save nothing, so no plan has them. `optimize` offers those, and applies and undoes them like any other.
 */
import { isEmpty } from "../../changes/plan.ts";
import { detect } from "../../clients/shared/detect.ts";
import { AppliedRecord, type LeverChoice } from "../../install/applied-record.ts";
import type { Installation } from "../../install/installation.ts";
import { planOptimize } from "../../install/optimize.ts";
import { LEVERS } from "../../levers/table.ts";
import { UserError, usageError } from "../../lib/errors.ts";
import { openCurrentInstallation } from "../context.ts";
import { say } from "../output.ts";
import { applyWithConsent, type PlanOptions } from "../plan.ts";
import { confirm, isInteractive } from "../prompt.ts";

export const OFFERED_IDS = LEVERS.filter(({ offeredAs }) => offeredAs).map(({ id }) => id);

/** Lists the choices for those of these levers that are offered: one for each profile of a capable client on PATH. */
export async function listOfferedChoices(installation: Installation, ids: string[]): Promise<LeverChoice[]> {
  const choices: LeverChoice[] = [];
  for (const { lever, offer } of installation.installers.filter((one) => ids.includes(one.lever))) {
    const change = LEVERS.find(({ id }) => id === lever)?.offeredAs;
    for (const client of installation.installable.filter(({ profile }) => profile?.isNamed)) {
      const values = offer?.([client], "user")?.values;
      if (change && values && (await detect(client, installation.env)))
        choices.push({ lever, client: client.id, profile: client.profile?.folder, change, values });
    }
  }
  return choices;
}

/** Adds these levers and nothing else, so no log is read. */
export async function addOffered(installation: Installation, ids: string[], flags: PlanOptions): Promise<void> {
  const choices = await listOfferedChoices(installation, ids);
  if (choices.length === 0) throw new UserError(`no client on PATH supports ${ids.join(" or ")}`);
  const plan = planOptimize(installation, { choices, named: ids });
  const lacksConsent = !isEmpty(plan) && !flags.yes && !flags["dry-run"] && (flags.json || !isInteractive());
  await applyWithConsent(plan, { ...flags, "dry-run": flags["dry-run"] || lacksConsent, callsBinary: true }, {}, () => [
    `New sessions have it. To take it out, run: token-optimizer optimize --undo --only ${ids.join(",")}`,
  ]);
  if (lacksConsent) throw usageError("optimize changes your own settings; pass --yes to go ahead");
}

/** Asks where `mayAsk` allows it, and otherwise names the command. A lever that the user has set either way is not offered. */
export async function makeOffers(ids: string[], mayAsk: boolean): Promise<void> {
  for (const id of ids) {
    const installation = await openCurrentInstallation("user");
    const [choice] = await listOfferedChoices(installation, [id]);
    if (!choice) continue;
    const { change, values } = choice;
    const record = new AppliedRecord(installation);
    if (installation.installable.some((one) => record.hasValues(one, values) || record.findOwnChoice(one, values)))
      continue;
    if (!mayAsk || !isInteractive()) say(`${change}: token-optimizer optimize --only ${id}`);
    else if (await confirm(`${change}?`)) await addOffered(installation, [id], { isConfirmed: true });
  }
}
