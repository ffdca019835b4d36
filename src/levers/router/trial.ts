import type { ModelRequest } from "../../core/driver.ts";
import type { PlanTrial } from "../../core/lever-trial.ts";
import { readEffort } from "../../ledger/what-if.ts";
import type { RouterConfig } from "./config.ts";
import { rankEffort } from "./main-thread/choose.ts";

/**
 * The trial passes if a simple look-up gets a cheaper model or, where that is not allowed, less effort on the same
 * model.
 */
export const planRouterTrial: PlanTrial<RouterConfig> = ({ config }) => {
  if (config.main_thread === "off" || config.routing_mode !== "on") return undefined;
  const spell = ({ body }: ModelRequest): string => `${body.model}/${readEffort(body)}`;
  return {
    needs: { prompt: "Where is the config file read?" },
    judge: ({ main: [before] }, { main: [after] }) => ({
      works:
        after.body.model === before.body.model
          ? config.main_thread === "effort" && rankEffort(readEffort(after.body)) < rankEffort(readEffort(before.body))
          : config.main_thread === "model",
      evidence: `a look-up went to ${spell(after)} in place of ${spell(before)}`,
    }),
  };
};
