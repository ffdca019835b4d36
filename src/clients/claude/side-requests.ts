/** Claude Code's recaps and suggestions. Neither leaves a row in the transcript, but both are in the client's totals. */
import type { SideRequests } from "../../levers/side-requests/capability.ts";
import { findSetting, findUserSettings, findVariable, readSettingsChain } from "./precedence.ts";

/** The settings key that switches each kind of request. A variable overrides the key. */
const KEYS = { recaps: "awaySummaryEnabled", suggestions: "promptSuggestionEnabled" };
const SUGGESTION_VARIABLE = "CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION";

export const claudeSideRequests: SideRequests = {
  kinds: [
    {
      id: "recaps",
      loss: "the recap that waits for you when you come back to the terminal",
      delayMilliseconds: 180_000,
      // A variable that the mod sets does not stop recaps.
      setting: { path: [KEYS.recaps], value: false },
    },
    {
      id: "suggestions",
      loss: "the suggested next prompt",
      delayMilliseconds: 0,
      // The variable is known to stop suggestions. The key could not be tested, since offline they are off by default.
      setting: { path: ["env", SUGGESTION_VARIABLE], value: "false" },
      variables: { [SUGGESTION_VARIABLE]: "false" },
      trial: { args: ["--output-format", "stream-json", "--verbose", "--prompt-suggestions"], mark: "SUGGESTION MODE" },
    },
  ],
  findUserSettings,
  findChoice({ id, variables }, env) {
    const chain = readSettingsChain(undefined, env);
    const [name = ""] = Object.keys(variables ?? {});
    const variable = findVariable(chain, name);
    if (variable) {
      return {
        isOn: /^(true|1|yes|on)$/i.test(variable.value),
        source: `${name} in ${variable.path ?? "your shell"}`,
        isUserSetting: variable.scope === "user",
      };
    }
    const key = KEYS[id as keyof typeof KEYS];
    const found = findSetting(chain, key);
    return (
      found && { isOn: found.value !== false, source: `${key} in ${found.path}`, isUserSetting: found.scope === "user" }
    );
  },
};
