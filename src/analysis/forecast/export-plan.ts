/** Makes the plan that an export carries. */
import type { Project } from "../../core/project.ts";
import type { LogScope } from "../../ledger/read.ts";
import type { TimeLimits } from "../../ledger/threads.ts";
import type { Config } from "../../levers/table.ts";
import type { OpenLedger } from "../ledger.ts";
import { priceOffers } from "../policy/offers.ts";
import { type ExportedPlan, exportPlan } from "./exported-plan.ts";
import { forecast } from "./forecast.ts";
import { findPlanConfig } from "./headline.ts";
import { openPlanSource } from "./profiles.ts";

export async function planExport(
  ledger: OpenLedger,
  project: Project<Config>,
  scope: LogScope & TimeLimits,
): Promise<ExportedPlan> {
  const source = openPlanSource(ledger, scope);
  const plan = exportPlan(await forecast(ledger, project, scope, { selection: {} }, source));
  releaseSamples();
  const offers = await priceOffers(source, { config: findPlanConfig(project, scope), env: Bun.env, selection: {} });
  releaseSamples();
  return { ...plan, offers };
}

/**
 * The runtime lets garbage grow to twice what it last found alive, which after a search is the search's samples. The
 * export's next stage would then take 100 MB more on a long history.
 */
function releaseSamples(): void {
  Bun.gc(true);
}
