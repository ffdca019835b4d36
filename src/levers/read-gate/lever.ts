/** Keeps a large read out of the main conversation once, in favour of an outline, a range or a cheap worker. */
import type { LedgerLever } from "../../ledger/capabilities.ts";
import type { GateConfig } from "./config.ts";
import { gateCall } from "./hook.ts";
import { isDelegating } from "./mode.ts";
import { WORKER_MODEL_FILE } from "./worker-model.ts";

export const readGate: LedgerLever<GateConfig> = {
  id: "read_gate",
  risk: "context",
  stateFiles: [WORKER_MODEL_FILE],
  isOn: ({ config }) => config.mode !== "off",
  reactsTo: (event) => event.kind === "tool" && event.request.kind !== "spawn",
  interceptor: {
    changesCalls: isDelegating,
    findCap: ({ hooks }, version) => hooks.redirectObstacle?.(version),
    watchingValues: { mode: "audit" },
  },
  summaryKeys: ["mode"],
  belongsToInstall: (key) => key.startsWith("worker_"),
  // The user's hooks see results only in outline mode. Without them, a repository's outline mode would let every read
  // pass.
  limitToUserHooks: ({ mode }, user) => (mode === "outline" && user.mode !== mode ? { mode: "redirect" } : undefined),
  load: {
    notes: async () => (await import("./note-taker.ts")).createNoteTaker(),
    advisor: async () => (await import("./advisor.ts")).gateAdvisor,
    report: async () => (await import("./report.ts")).gateReporter,
    status: async () => (await import("./status.ts")).describeGateStatus,
    setupConfig: async (clients) => (await import("./config.ts")).declareSetupKeys(clients),
    config: async () => (await import("./config.ts")).GATE_KEYS.properties,
    // Most hook calls are reads, and each would take 7% longer if this were loaded on demand.
    hook: async () => gateCall,
    install: async () => (await import("./install.ts")).gateInstaller,
    probe: async () => (await import("./setup/probe-results.ts")).gateProbe,
    checks: async () => (await import("./checks.ts")).checkGate,
  },
};
