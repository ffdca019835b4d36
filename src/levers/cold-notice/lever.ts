/** Tells the user what it costs to go on with a large conversation whose cache has lapsed. */
import type { Lever, StateFile } from "../../core/lever.ts";
import type { ColdNoticeConfig } from "./config.ts";

const CACHE_FILE: StateFile = { name: /^[0-9a-f]{16}\.warm$/, start: /^\n\{"(expiresAt|told)":/ };

export const coldNotice: Lever<ColdNoticeConfig> = {
  id: "cold_notice",
  risk: "none",
  stateFiles: [CACHE_FILE],
  // With `auto`, a repository's own prompt hook does not show the notice.
  isOn: ({ config: { cold_notice: choice }, scope }, event) =>
    choice === "on" || (choice === "auto" && (scope === "user" || event?.kind !== "prompt")),
  onlyWatches: () => true,
  reactsTo: (event) =>
    event.kind === "prompt"
      ? !event.agentId
      : event.kind === "idle"
        ? !event.inTurn && (event.interactive || event.after === "ping")
        : event.kind === "open" && event.interactive,
  load: {
    config: async () => (await import("./config.ts")).COLD_NOTICE_KEYS.properties,
    hook: async () => (await import("./hook.ts")).noticeColdCache,
    install: async () => (await import("./config.ts")).coldNoticeInstaller,
  },
};
