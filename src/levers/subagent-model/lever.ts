/**
 * Moves subagents to a cheaper model: all of them through the mod or a setting, or only the exploring agent, to the
 * worker's model.
 */
import type { LedgerLever } from "../../ledger/capabilities.ts";
import { isDelegating } from "../read-gate/public.ts";
import type { SubagentConfig } from "./config.ts";

export const subagentModel: LedgerLever<SubagentConfig> = {
  id: "subagent_model",
  risk: "quality",
  isOn: ({ config }, event) =>
    event?.kind === "open"
      ? Object.entries(config).some(([key, value]) => value && key.startsWith("subagent_model_"))
      : config.route_explore && isDelegating(config),
  reactsTo: (event) =>
    event.kind === "open" ||
    (event.kind === "tool" && event.request.kind === "spawn" && Boolean(event.request.explores)),
  load: {
    config: async (clients) => (await import("./config.ts")).declareKeys(clients),
    advisor: async (clients) =>
      (await import("../../ledger/what-if.ts")).loadModelAdvisor("subagent_model", "worker", "subagents", clients),
    install: async (clients) => (await import("./install.ts")).loadSubagentInstaller(clients),
    rollout: async (clients) =>
      (await import("../../config/model-settings.ts")).loadModelRollout("subagent_model", clients),
    trial: async () => (await import("./trial.ts")).planTrial,
    hook: async () => (await import("./hook.ts")).moveSubagents,
    status: async () => () => ({ title: "Exploring", effect: "on the cheaper model", actions: /^explore_routed$/ }),
  },
};
