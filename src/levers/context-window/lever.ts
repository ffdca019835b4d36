/** Compacts long conversations earlier, and carries over a compaction what a summary tends to lose. */
import { concernsCarryOver, WAIT_FILE } from "../../carry-over/events.ts";
import type { LedgerLever } from "../../ledger/capabilities.ts";
import type { WindowConfig } from "./config.ts";

export const contextWindow: LedgerLever<WindowConfig> = {
  id: "context_window",
  risk: "context",
  stateFiles: [WAIT_FILE],
  isOn: ({ config }) => Object.entries(config).some(([key, value]) => value && key.startsWith("context_window_")),
  reactsTo: (event) => event.kind === "open" || concernsCarryOver(event),
  load: {
    config: async (clients) => (await import("./config.ts")).loadWindowKeys(clients),
    hook: async () => (await import("./hook.ts")).reactToEvent,
    install: async (clients) => (await import("./install.ts")).loadWindowInstaller(clients),
    settingChecks: async () => (await import("./checks.ts")).checkModelWindows,
    checks: async () => (await import("./checks.ts")).checkWindow,
    rollout: async (clients) => (await import("./rollout.ts")).loadWindowRollout(clients),
    trial: async () => (await import("./trial.ts")).planWindowTrial,
    advisor: async () => (await import("./advisor.ts")).loadWindowAdvisor(),
  },
};
