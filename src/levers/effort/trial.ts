import { readModelKey } from "../../config/model-settings.ts";
import type { SharedConfig } from "../../core/config.ts";
import type { PlanTrial } from "../../core/lever-trial.ts";
import { EFFORTS } from "../../core/model-settings.ts";
import { readEffort } from "../../ledger/what-if.ts";

/** The effort setting is a cap, so a value above the client's default changes nothing. */
export const planTrial: PlanTrial<SharedConfig> = ({ client, config }) => ({
  judge(_before, { main: [{ body }] }) {
    const levels: readonly unknown[] = EFFORTS;
    const asked = readEffort(body);
    return {
      works: levels.includes(asked) && levels.indexOf(asked) <= levels.indexOf(readModelKey(config, "effort", client)),
      evidence: `the first request asked for ${asked ?? "no"} effort`,
    };
  },
});
