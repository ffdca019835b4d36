/** Sets the cache lifetime that is cheaper for the user's pauses: an hour costs more to write, and lapses less often. */
import type { LedgerLever } from "../../ledger/capabilities.ts";
import type { CacheTtlConfig } from "./config.ts";

export const cacheTtl: LedgerLever<CacheTtlConfig> = {
  id: "cache_ttl",
  risk: "none",
  isOn: ({ config }) => Boolean(config.cache_ttl ?? config.subagent_cache_ttl),
  reactsTo: (event) => event.kind === "open",
  load: {
    config: async (clients) => (await import("./config.ts")).loadCacheKeys(clients),
    hook: async () => (await import("./hook.ts")).setLifetimes,
    install: async (clients) => (await import("./install.ts")).loadCacheTtlInstaller(clients),
    advisor: async (clients) => (await import("./advisor.ts")).loadCacheTtlAdvisor(clients),
    rollout: async (clients) => (await import("./rollout.ts")).loadCacheTtlRollout(clients),
    trial: async () => (await import("./trial.ts")).planLifetimeTrial,
    settingChecks: async () => (await import("./hour.ts")).checkHour,
    checks: async () => (await import("./checks.ts")).checkLifetimes,
  },
};
