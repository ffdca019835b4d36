import { MOD_MODULE, type Mod } from "../../../core/mod.ts";
import { asList, dig } from "../../../lib/values.ts";
import { packMod } from "./pack.ts" with { type: "macro" };

const TEXT: string = packMod();
/** Claude Code loads a plugin from a folder among the user's skills. */
const TRIAL_PLUGIN = ".claude/skills/token-optimizer-trial";

export const claudeMod: Mod = {
  text: TEXT,
  trialFiles: {
    [`${TRIAL_PLUGIN}/.claude-plugin/plugin.json`]: JSON.stringify({ name: "token-optimizer-trial" }),
    [`${TRIAL_PLUGIN}/hooks/hooks.json`]: JSON.stringify({ modules: [MOD_MODULE] }),
    [`${TRIAL_PLUGIN}/hooks/${MOD_MODULE}`]: TEXT,
  },
  trialTool: "Write",
  listsTool: (body, tool) =>
    asList(dig(body, "tools")).some((one) => dig(one, "name") === tool && !dig(one, "defer_loading")),
  loss: "nothing can defer tools, keep the cache warm, steer the main thread or show a row beside your status line",
};
