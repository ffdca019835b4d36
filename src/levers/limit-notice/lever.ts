/** Keeps what a client says of a subscription's limits, and tells the user when a window will not last. */
import type { Lever, StateFile } from "../../core/lever.ts";
import type { LimitNoticeConfig } from "./config.ts";

/** The record that a notice was shown must outlast a weekly window. */
const TOLD_FILE: StateFile = { name: /^\d+-[0-9a-f]{16}\.told$/, start: /^\n\{"told":/, days: 8 };

export const limitNotice: Lever<LimitNoticeConfig> = {
  id: "limit_notice",
  risk: "none",
  stateFiles: [TOLD_FILE],
  // The mod's readings are stored even with the notice off. With `auto`, a repository's own prompt hook shows no
  // notice.
  isOn: ({ config: { limit_notice: choice }, scope }, event) =>
    event?.kind === "limits" || choice === "on" || (choice === "auto" && scope === "user"),
  onlyWatches: () => true,
  reactsTo: (event) => event.kind === "limits" || (event.kind === "prompt" && !event.agentId),
  load: {
    config: async () => (await import("./config.ts")).LIMIT_NOTICE_KEYS.properties,
    hook: async () => (await import("./hook.ts")).watchLimits,
    install: async () => (await import("./config.ts")).limitNoticeInstaller,
  },
};
