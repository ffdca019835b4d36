/** Moves the client's built-in agent for exploring from the parent's model to the worker's. */
import { holdsBack } from "../../config/mode.ts";
import type { LedgerLever } from "../../ledger/capabilities.ts";
import type { SubagentConfig } from "./config.ts";

export const subagentModel: LedgerLever<SubagentConfig> = {
  id: "subagent_model",
  risk: "quality",
  isOn: ({ config }) => config.route_explore && holdsBack(config.mode),
  reactsTo: (event) => event.kind === "tool" && event.request.kind === "spawn" && Boolean(event.request.explores),
  load: {
    config: async () => (await import("./config.ts")).SUBAGENT_KEYS.properties,
    hook: async () => (await import("./hook.ts")).moveExplorer,
    status: async () => () => ({ title: "Exploring", effect: "on the cheaper model", actions: /^explore_routed$/ }),
  },
};
