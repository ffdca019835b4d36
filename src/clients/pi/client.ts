import type { Client } from "../../core/client.ts";
import { piHome } from "./home.ts";

export const pi: Client = {
  id: "pi",
  name: "pi",
  executable: "pi",
  unlogged: "runs with --no-session, or summaries before version 0.81",
  home: piHome,
  load: {
    logs: async () => (await import("./logs.ts")).piLogs,
    sessions: async () => (await import("./sessions.ts")).piSessions,
    driver: async () => (await import("./driver.ts")).piDriver,
    compaction: async () => (await import("./compaction.ts")).piCompaction,
    hourCache: async () => (await import("./cache.ts")).piHourCache,
    warming: async () => (await import("./warming.ts")).piWarming,
    prefix: async () => (await import("./prefix.ts")).piPrefix,
  },
};
