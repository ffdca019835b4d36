import { readModelKey } from "../../config/model-settings.ts";
import { modelId } from "../../core/client.ts";
import type { SharedConfig } from "../../core/config.ts";
import type { PlanTrial } from "../../core/lever-trial.ts";

export const planTrial: PlanTrial<SharedConfig> = ({ client, config }) => {
  const { delegation, task } = client.driver;
  if (!delegation || !task?.nativeAgent) return undefined;
  return {
    needs: { answers: delegation(task.nativeAgent, "Say done.").map((call) => [call]) },
    judge(_before, { worker: [first] }) {
      const asked = first?.body.model;
      return {
        works: asked === modelId(client, readModelKey(config, "subagent_model", client) ?? ""),
        evidence: asked ? `a subagent asked for ${asked}` : "no subagent started",
      };
    },
  };
};
