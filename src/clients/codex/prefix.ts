/** The features that Codex describes in every request, and that a setting switches off. */
import { join } from "node:path";
import type { PrefixControls, PrefixCut } from "../../levers/prefix/capability.ts";
import { filesIn } from "../../lib/settings-files.ts";
import { spellCommand } from "../../lib/shell-command.ts";
import { asFields } from "../../lib/values.ts";
import { READER } from "../shared/agent-files.ts";
import { findUserConfig, findValue, readCodexConfig, readConfigChain } from "./config.ts";
import { codexHome } from "./home.ts";
import { listNeeds } from "./versions.ts";

const AGENT_TOOLS = ["spawn_agent", "wait_agent", "followup_task", "interrupt_agent", "list_agents", "send_message"];
/** In code mode the model calls a server's tools from a script. */
const SCRIPT_TOOL = "exec";
const BUNDLED_SKILLS = ["imagegen", "openai-docs", "skill-creator", "skill-installer"];

const listTexts = (part: string, names: string[]): PrefixCut["texts"] => names.map((name) => ({ part, name }));

/** The permission and environment texts can be switched off too, but the model needs them. */
const FEATURES = [
  {
    id: "subagents",
    path: ["agents", "enabled"],
    texts: [...listTexts("tool", AGENT_TOOLS), ...listTexts("system", ["multi_agent_role", "multi_agent_mode"])],
    characters: 7685,
    usedBy: AGENT_TOOLS,
    stopsWorkers: true,
  },
  {
    id: "bundled_skills",
    path: ["skills", "bundled", "enabled"],
    texts: listTexts("skill", BUNDLED_SKILLS),
    characters: 194,
    usedBy: BUNDLED_SKILLS,
  },
  {
    id: "sleep_tool",
    path: ["features", "sleep_tool"],
    texts: listTexts("tool", ["sleep"]),
    characters: 524,
    usedBy: ["sleep"],
  },
];

export const codexPrefix: PrefixControls = {
  version: "0.177.4",
  kinds: ["disabled_features"],
  listCuts(env) {
    const chain = readConfigChain(undefined, env);
    const agentFiles = filesIn("/", join(codexHome(env), "agents"), "**/*.toml");
    // A user who has defined an agent is assumed to use subagents.
    const hasAgents =
      findValue(chain, "agents") !== undefined || agentFiles.some((file) => !file.endsWith(`${READER}.toml`));
    return FEATURES.map(({ path, ...feature }) => ({
      ...feature,
      kind: "disabled_features",
      isSettled: findValue(chain, ...path) !== undefined || (feature.stopsWorkers && hasAgents),
      needs: listNeeds(path, env),
    }));
  },
  listSettings: ({ disabled_features: chosen }, env) =>
    FEATURES.map(({ id, path }) => ({
      file: findUserConfig(env),
      path,
      value: chosen.includes(id) ? false : undefined,
      needs: listNeeds(path, env),
    })),
  findRemovals(texts, _folders, env) {
    const configured = Object.keys(asFields(readCodexConfig(env).mcp_servers));
    return texts
      .filter(({ part }) => part === "mcp_server")
      .map((text) => {
        // A tool's name has an underscore in place of a hyphen.
        const name = configured.find((one) => one.replaceAll("-", "_") === text.name.replaceAll("-", "_"));
        const command = name && spellCommand(["codex", "mcp", "remove", name]);
        return { what: `The MCP server ${name ?? text.name}`, texts: [text], hiddenIn: [SCRIPT_TOOL], command };
      });
  },
};
