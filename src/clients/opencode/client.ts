import type { Client } from "../../core/client.ts";
import { opencodeHome } from "./home.ts";

export const opencode: Client = {
  id: "opencode",
  name: "OpenCode",
  executable: "opencode",
  unlogged:
    "warming requests, interrupted answers, titles before version 2, or the higher price of one-hour cache writes",
  home: opencodeHome,
  load: {
    driver: async () => (await import("./driver.ts")).opencodeDriver,
    compaction: async () => (await import("./compaction.ts")).opencodeCompaction,
    hourCache: async () => (await import("./cache.ts")).opencodeHourCache,
    warming: async () => (await import("./warming.ts")).opencodeWarming,
    prefix: async () => (await import("./prefix.ts")).opencodePrefix,
    titles: async () => (await import("./titles.ts")).opencodeTitles,
    modelSettings: async () => (await import("./model-settings.ts")).opencodeModelSettings,
    logs: async () => (await import("./logs.ts")).opencodeLogs,
    sessions: async () => (await import("./sessions.ts")).opencodeSessions,
  },
};
