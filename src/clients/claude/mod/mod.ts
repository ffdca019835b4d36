import type { Mod } from "../../../core/mod.ts";
import { asList, dig } from "../../../lib/values.ts";
import { MOD_TEXT, renderPlugin } from "../plugin.ts";

export const claudeMod: Mod = {
  text: MOD_TEXT,
  trialFiles: renderPlugin(".claude"),
  trialTool: "Write",
  listsTool: (body, tool) =>
    asList(dig(body, "tools")).some((one) => dig(one, "name") === tool && !dig(one, "defer_loading")),
  since: "2.1.287",
  loss: "nothing can defer tools, keep the cache warm, steer the main thread or show a row beside your status line",
};
