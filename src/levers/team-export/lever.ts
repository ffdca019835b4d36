/** Keeps this machine's export up to date in a folder that the team shares. */
import type { Lever, StateFile } from "../../core/lever.ts";
import type { TeamExportConfig } from "./config.ts";

const CLAIM_FILE: StateFile = { name: /^\d+\.exporting$/, start: /^\n$/ };
/** The record is kept for a long time, so that `status` can say when a machine last exported. */
const RECORD_FILE: StateFile = { name: /^last\.export$/, start: /^\{"folder":/, days: 400 };

export const teamExport: Lever<TeamExportConfig> = {
  id: "team_export",
  risk: "none",
  stateFiles: [CLAIM_FILE, RECORD_FILE],
  isOn: ({ config }) => config.export_folder !== undefined,
  onlyWatches: () => true,
  reactsTo: (event) => event.kind === "open" || event.kind === "session" || (event.kind === "prompt" && !event.agentId),
  load: {
    config: async () => (await import("./config.ts")).TEAM_EXPORT_KEYS.properties,
    hook: async () => (await import("./hook.ts")).startExportIfDue,
    install: async () => (await import("./config.ts")).teamExportInstaller,
  },
};
