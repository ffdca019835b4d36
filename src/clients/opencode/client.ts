import type { Client } from "../../core/client.ts";

export const opencode: Client = {
  id: "opencode",
  name: "OpenCode",
  executable: "opencode",
  load: {},
};
