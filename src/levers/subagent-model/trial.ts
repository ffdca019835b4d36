import { nameModelKey, readModelKey } from "../../config/model-settings.ts";
import { modelId } from "../../core/client.ts";
import type { SharedConfig } from "../../core/config.ts";
import type { PlanTrial } from "../../core/lever-trial.ts";

export const planTrial: PlanTrial<SharedConfig> = async ({ client, config }) => {
  const { delegation, task } = client.driver;
  if (!delegation || !task?.nativeAgent) return undefined;
  // A trial has one provider. Where a model's name includes its provider, the trial names one of that provider's.
  const model = (await client.load.modelSettings?.())?.trialModel;
  return {
    needs: {
      standIns: model ? { [nameModelKey("subagent_model", client)]: model } : undefined,
      answers: delegation(task.nativeAgent, "Say done.").map((call) => [call]),
    },
    judge(_before, { worker: [first] }) {
      const asked = first?.body.model;
      return {
        works:
          asked === (model?.split("/").at(-1) ?? modelId(client, readModelKey(config, "subagent_model", client) ?? "")),
        evidence: asked ? `a subagent asked for ${asked}` : "no subagent started",
      };
    },
  };
};
