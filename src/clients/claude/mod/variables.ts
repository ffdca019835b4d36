/** The variables that a lever can set. Claude Code refuses a mod that does not spell each name out where it is used. */
import { describeOwnVariables, OWN_VARIABLES, parseOwnVariables } from "../own-variables.ts";
import type { Engine } from "./api.ts";

type Variables = Record<string, string | undefined>;

/** Sets the levers' variables and marks them as ours. Returns the values that undo both. */
export async function setOwnVariables($: Engine, values: Variables): Promise<Variables> {
  const former = await swapVariables($, values);
  if (Object.keys(former).length === 0) return former;
  return { ...former, ...(await swapVariables($, { [OWN_VARIABLES]: describeOwnVariables(values, former) })) };
}

/** Restores the variables that the mod set in the conversation that started this client, whose provider may differ. */
export async function dropInheritedVariables($: Engine): Promise<void> {
  const marker = await swapVariables($, { [OWN_VARIABLES]: undefined });
  for (const { name, ours, former } of parseOwnVariables(marker[OWN_VARIABLES])) {
    const found = await swapVariables($, { [name]: former });
    if (found[name] !== ours) await swapVariables($, found);
  }
}

/** Sets the known ones among these variables, and returns the values that they had. */
export async function swapVariables($: Engine, values: Variables): Promise<Variables> {
  const former: Variables = {};
  for (const [name, value] of Object.entries(values)) {
    switch (name) {
      case "TOKEN_OPTIMIZER_VARIABLES":
        former[name] = await $.env.get("TOKEN_OPTIMIZER_VARIABLES");
        await $.env.set("TOKEN_OPTIMIZER_VARIABLES", value);
        break;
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
