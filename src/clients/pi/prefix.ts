/** What pi can start without. Its own prefix is small, so most of a large one is the user's skills and servers. */
import type { ClientSetting } from "../../core/desired.ts";
import type { PrefixControls, Removal } from "../../levers/prefix/capability.ts";
import { readSettings } from "../../lib/settings-files.ts";
import { spellCommand } from "../../lib/shell-command.ts";
import { asFields, type Env } from "../../lib/values.ts";
import { piHome } from "./home.ts";
import { declareSetting, readUserSettings } from "./settings.ts";

const FEATURE = "editing_tools";
const TOOLS = ["edit", "write"];
/** In code mode the model calls tools from a script. */
const SCRIPT_TOOL = "codemode";
/** The first version in which a name with a minus takes one tool out of the default ones. */
const SINCE = "0.99.0";

export const piPrefix: PrefixControls = {
  version: "1.11.0",
  kinds: ["disabled_features"],
  listCuts: (env) => [
    {
      kind: "disabled_features",
      id: FEATURE,
      texts: TOOLS.map((name) => ({ part: "tool", name })),
      characters: 2200,
      usedBy: [...TOOLS, SCRIPT_TOOL],
      isSettled: readUserSettings(env).defaultTools !== undefined,
      needs: declareTools(true, env).needs,
    },
  ],
  listSettings: ({ disabled_features: chosen }, env) => [declareTools(chosen.includes(FEATURE), env)],
  findRemovals(texts, _folders, env) {
    const servers = Object.keys(asFields(readSettings(piHome(env), "mcp.json").mcpServers));
    return texts.flatMap((text): Removal[] => {
      const found = { texts: [text], hiddenIn: [SCRIPT_TOOL] };
      if (text.part === "skill") {
        const note = "With `disable-model-invocation: true` in its SKILL.md, it is left out and /skill still loads it";
        return [{ ...found, what: `The skill ${text.name}`, note }];
      }
      if (text.part !== "mcp_server") return [];
      // A tool's name has an underscore in place of a hyphen.
      const name = servers.find((one) => one.replaceAll("-", "_") === text.name);
      return [
        {
          ...found,
          what: `The MCP server ${name ?? text.name}`,
          command: name && spellCommand(["pi", "mcp", "remove", name]),
        },
      ];
    });
  },
};

function declareTools(isCut: boolean, env: Env): ClientSetting {
  return declareSetting(["defaultTools"], isCut ? TOOLS.map((tool) => `-${tool}`) : undefined, SINCE, env);
}
