import type { Client } from "../../core/client.ts";

export const opencode: Client = {
  id: "opencode",
  name: "OpenCode",
  executable: "opencode",
  unlogged:
    "warming requests, interrupted answers, titles before version 2, or the higher price of one-hour cache writes",
  load: {
    logs: async () => (await import("./logs.ts")).opencodeLogs,
    sessions: async () => (await import("./sessions.ts")).opencodeSessions,
  },
};
