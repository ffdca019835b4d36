/** OpenCode asks a small model for each conversation's title. */
import type { Titles } from "../../levers/side-requests/capability.ts";
import { declareSetting, describeFound, findValue, nameAgentKey, readChain } from "./config.ts";
import { isTitleRequest } from "./driver.ts";

const KEY = nameAgentKey("title", "disable", "disabled");

export const opencodeTitles: Titles = {
  assumption: "Only OpenCode 2.x logs what a title cost, so those of 1.x are not counted.",
  // 2.x has a title's tokens only in its session's totals.
  isLogged: ({ purpose, isRemainder }) => purpose === "side" && isRemainder === true,
  isRequest: isTitleRequest,
  findChoice(env) {
    const found = findValue(readChain(undefined, env), KEY, env);
    return found && { isOn: found.value !== true, source: describeFound(found), isUserSetting: found.isUser };
  },
  declareOff: (env) => declareSetting(KEY, true, env, []),
};
