import { readModelKey } from "../../config/model-settings.ts";
import { modelId } from "../../core/client.ts";
import type { SharedConfig } from "../../core/config.ts";
import type { PlanTrial } from "../../core/lever-trial.ts";

export const planTrial: PlanTrial<SharedConfig> = ({ client, config }) => ({
  judge: (_before, { main: [{ body }] }) => ({
    works: body.model === modelId(client, readModelKey(config, "model", client) ?? ""),
    evidence: `the first request asked for ${body.model}`,
  }),
});
