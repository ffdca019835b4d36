import type { HookClient } from "../../core/client.ts";
import { copilotHooks } from "./hooks.ts";

export const copilot: HookClient = {
  id: "copilot-cli",
  name: "Copilot CLI",
  platform: "copilot",
  defaultWorker: "claude-haiku-5.5",
  hooks: copilotHooks,
  load: {
    logs: async () => (await import("./logs.ts")).copilotLogs,
  },
};
