import type { HookClient } from "../../core/client.ts";
import { copilotHome } from "./home.ts";
import { copilotHooks } from "./hooks.ts";

export const copilot: HookClient = {
  id: "copilot-cli",
  name: "Copilot CLI",
  executable: "copilot",
  // `--version` alone first unpacks over 200 MB into the home folder. It is passed too for launchers before 1.0.3.
  versionArgs: ["--binary-version", "--version"],
  platform: "copilot",
  cheapModel: "claude-haiku-5.5",
  home: copilotHome,
  hooks: copilotHooks,
  load: {
    settings: async () => (await import("./setup.ts")).copilotSettings,
    agents: async () => (await import("./setup.ts")).copilotAgents,
    trust: async () => (await import("./trust.ts")).listTrustedEntries,
    modelSettings: async () => (await import("./model-settings.ts")).copilotModelSettings,
    driver: async () => (await import("./driver.ts")).copilotDriver,
    compaction: async () => (await import("./compaction.ts")).copilotCompaction,
    prefix: async () => (await import("./prefix.ts")).copilotPrefix,
    logs: async () => (await import("./logs.ts")).copilotLogs,
    telemetry: async () => (await import("./telemetry.ts")).copilotTelemetry,
    sessions: async () => (await import("./sessions.ts")).copilotSessions,
    statusLine: async () => (await import("./status-line.ts")).copilotStatusLine,
  },
};
