import type { HookClient } from "../../core/client.ts";
import { copilot } from "../copilot/client.ts";
import { vscodeHooks } from "./hooks.ts";

/** VS Code loads the same hook file and agents as Copilot CLI. */
export const vscode: HookClient = {
  id: "vscode",
  name: "VS Code",
  executable: "code",
  unverified: true,
  platform: copilot.platform,
  cheapModel: copilot.cheapModel,
  home: copilot.home,
  hooks: vscodeHooks,
  load: {
    settings: async () => (await import("./setup.ts")).vscodeSettings,
    trust: async () => (await import("./trust.ts")).listTrustedEntries,
    agents: async () => (await import("./setup.ts")).vscodeAgents,
  },
};
