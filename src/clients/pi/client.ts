import type { Client } from "../../core/client.ts";

export const pi: Client = {
  id: "pi",
  name: "pi",
  executable: "pi",
  unlogged: "runs with --no-session, or summaries before version 0.81",
  load: {
    logs: async () => (await import("./logs.ts")).piLogs,
    sessions: async () => (await import("./sessions.ts")).piSessions,
  },
};
