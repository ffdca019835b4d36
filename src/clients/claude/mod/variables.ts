/** The variables that a lever can set. Claude Code refuses a mod that does not spell each name out where it is used. */
import type { Engine } from "./api.ts";

type Variables = Record<string, string | undefined>;

/** Sets the known ones among these variables, and returns the values that they had. */
export async function swapVariables($: Engine, values: Variables): Promise<Variables> {
  const former: Variables = {};
  for (const [name, value] of Object.entries(values)) {
    switch (name) {
      case "CLAUDE_CODE_PROMPT_CACHE_TTL":
        former[name] = await $.env.get("CLAUDE_CODE_PROMPT_CACHE_TTL");
        await $.env.set("CLAUDE_CODE_PROMPT_CACHE_TTL", value);
        break;
      case "CLAUDE_CODE_SUBAGENT_PROMPT_CACHE_TTL":
        former[name] = await $.env.get("CLAUDE_CODE_SUBAGENT_PROMPT_CACHE_TTL");
        await $.env.set("CLAUDE_CODE_SUBAGENT_PROMPT_CACHE_TTL", value);
        break;
      case "CLAUDE_CODE_AUTO_COMPACT_WINDOW":
        former[name] = await $.env.get("CLAUDE_CODE_AUTO_COMPACT_WINDOW");
        await $.env.set("CLAUDE_CODE_AUTO_COMPACT_WINDOW", value);
        break;
      case "CLAUDE_CODE_SUBAGENT_MODEL":
        former[name] = await $.env.get("CLAUDE_CODE_SUBAGENT_MODEL");
        await $.env.set("CLAUDE_CODE_SUBAGENT_MODEL", value);
        break;
      case "CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION":
        former[name] = await $.env.get("CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION");
        await $.env.set("CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION", value);
        break;
    }
  }
  return former;
}
