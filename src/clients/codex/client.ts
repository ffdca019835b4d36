import type { HookClient } from "../../core/client.ts";
import { codexHooks } from "./hooks.ts";

export const codex: HookClient = {
  id: "codex",
  name: "Codex",
  platform: "codex",
  defaultWorker: "gpt-6-luna",
  hooks: codexHooks,
  load: {
    logs: async () => (await import("./logs.ts")).codexLogs,

    routing: async () => (await import("./routing.ts")).codexRouting,
  },
};
