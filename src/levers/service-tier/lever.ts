/**
 * Switches off a dearer, faster tier that the client asks for by default. A tier that the user chose needs their
 * consent.
 */
import type { LedgerLever } from "../../ledger/capabilities.ts";
import type { ServiceTierConfig } from "./config.ts";

export const serviceTier: LedgerLever<ServiceTierConfig> = {
  id: "service_tier",
  risk: "none",
  isOn: ({ config }) => config.service_tier === "standard",
  load: {
    config: async () => (await import("./config.ts")).SERVICE_TIER_KEYS.properties,
    install: async (clients) => (await import("./install.ts")).loadServiceTierInstaller(clients),
    advisor: async () => (await import("./advisor.ts")).loadServiceTierAdvisor(),
    rollout: async () => (await import("./rollout.ts")).serviceTierRollout,
    trial: async () => (await import("./trial.ts")).planTierTrial,
  },
};
