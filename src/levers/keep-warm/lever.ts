/** Refreshes a waiting conversation's cache just before it lapses, while that is expected to cost less than a rewrite. */
import type { LedgerLever } from "../../ledger/capabilities.ts";
import type { KeepWarmConfig } from "./config.ts";

export const keepWarm: LedgerLever<KeepWarmConfig> = {
  id: "keep_warm",
  risk: "none",
  isOn: ({ config }) => config.keep_warm_pings > 0,
  reactsTo: (event) => (event.kind === "open" || event.kind === "idle") && Boolean(event.interactive || event.inApp),
  load: {
    config: async (clients) => (await import("./config.ts")).loadKeepWarmKeys(clients),
    hook: async () => (await import("./hook.ts")).keepCacheWarm,
    install: async (clients) => (await import("./install.ts")).loadKeepWarmInstaller(clients),
    advisor: async (clients) => (await import("./advisor.ts")).loadKeepWarmAdvisor(clients),
    ownRequests: async () => (await import("./logged-pings.ts")).loggedPings,
    trial: async () => (await import("./warming.ts")).planWarmingTrial,
    settingChecks: async () => (await import("./warming.ts")).checkWarming,
    checks: async () => (await import("./install.ts")).checkKeepWarm,
  },
};
