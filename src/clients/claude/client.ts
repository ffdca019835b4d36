import type { HookClient } from "../../core/client.ts";
import { claudeHooks } from "./hooks.ts";
import { ALIASES } from "./models.ts";

export const claude: HookClient = {
  id: "claude",
  name: "Claude Code",
  platform: "claude",
  defaultWorker: "haiku",
  aliases: ALIASES,
  hooks: claudeHooks,
  load: {
    logs: async () => (await import("./logs.ts")).claudeLogs,

    skills: async () => (await import("./skills/host.ts")).claudeSkills,
    routing: async () => (await import("./routing.ts")).claudeRouting,
  },
};
