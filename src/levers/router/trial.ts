import type { ModelRequest } from "../../core/driver.ts";
import type { PlanTrial } from "../../core/lever-trial.ts";
import { readEffort } from "../../ledger/what-if.ts";
import type { RouterConfig } from "./config.ts";
import { rankEffort } from "./main-thread/choose.ts";

/** A look-up must get less effort than the client's default, and at the start a cheaper model if that is allowed. */
export const planRouterTrial: PlanTrial<RouterConfig> = ({ config }) => {
  if (config.main_thread === "off" || config.routing_mode !== "on") return undefined;
  const spell = ({ body }: ModelRequest): string => `${body.model}/${readEffort(body)}`;
  return {
    needs: { prompt: "Where is the config file read?" },
    judge: ({ main: [before] }, { main: [after] }) => ({
      works:
        rankEffort(readEffort(after.body)) < rankEffort(readEffort(before.body)) &&
        (after.body.model !== before.body.model) === (config.main_thread === "model"),
      evidence: `a look-up went to ${spell(after)} in place of ${spell(before)}`,
    }),
  };
};
