/** Claude Code's recaps and suggestions. Neither leaves a row in the transcript, but both are in the client's totals. */
import type { SideRequests } from "../../core/side-requests.ts";
import { findSetting, findUserSettings, findVariable, readSettingsChain } from "./precedence.ts";

export const claudeSideRequests: SideRequests = {
  kinds: [
    {
      id: "recaps",
      loss: "the recap that waits for you when you come back to the terminal",
      delayMilliseconds: 180_000,
      setting: "awaySummaryEnabled",
      variables: { CLAUDE_CODE_ENABLE_AWAY_SUMMARY: "false" },
    },
    {
      id: "suggestions",
      loss: "the suggested next prompt",
      delayMilliseconds: 0,
      setting: "promptSuggestionEnabled",
      variables: { CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION: "false" },
    },
  ],
  findUserSettings,
  findChoice({ setting, variables }, env) {
    const chain = readSettingsChain(undefined, env);
    const [name = ""] = Object.keys(variables);
    const variable = findVariable(chain, name);
    if (variable) {
      return { isOn: /^(true|1|yes|on)$/i.test(variable.value), source: `${name} in ${variable.path ?? "your shell"}` };
    }
    const found = findSetting(chain, setting);
    return found && { isOn: found.value !== false, source: `${setting} in ${found.path}` };
  },
};
