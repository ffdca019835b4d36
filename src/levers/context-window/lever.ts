/** Compacts long conversations earlier, and carries over a compaction what a summary tends to lose. */
import type { LedgerLever } from "../../ledger/capabilities.ts";
import type { WindowConfig } from "./config.ts";

export const contextWindow: LedgerLever<WindowConfig> = {
  id: "context_window",
  risk: "context",
  isOn: ({ config }) => Object.keys(config).some((key) => key.startsWith("context_window_")),
  reactsTo: (event) =>
    event.kind === "open" || event.kind === "compaction" || (event.kind === "session" && event.cause === "compact"),
  load: {
    config: async (clients) => (await import("./config.ts")).loadWindowKeys(clients),
    hook: async () => (await import("./hook.ts")).reactToEvent,
    install: async (clients) => (await import("./install.ts")).loadWindowInstaller(clients),
    checks: async () => (await import("./checks.ts")).checkWindow,
    trial: async () => (await import("./trial.ts")).planWindowTrial,
    advisor: async () => (await import("./advisor.ts")).loadWindowAdvisor(),
  },
};
