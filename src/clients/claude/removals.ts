/** The commands with which a user removes a plugin or an MCP server from Claude Code. */
import type { PrefixText, Removal } from "../../levers/prefix/capability.ts";
import { spellCommand } from "../../lib/shell-command.ts";
import { asFields, dig, type Env } from "../../lib/values.ts";
import { claudeHome } from "./home.ts";
import { identifyServer } from "./listings.ts";
import { readClaudeState, readSettingsChain } from "./precedence.ts";

/** Only names that match this are put into a command, since a repository chooses some of them. */
const PLAIN_NAME = /^\w[\w.@-]*$/;

/** Where a plugin is switched on, or a server is defined. Only the user's own scope has no folder. */
interface ScopedDefinition {
  name: string;
  scope: string;
  folder?: string;
}

/**
 * Finds what the user can remove to drop these texts. A plugin's texts can only be removed together.
 */
export function findRemovals(texts: PrefixText[], folders: string[], env: Env): Removal[] {
  const plugins = listPlugins(folders, env).map((plugin) => ({
    what: `The plugin ${plugin.name}`,
    texts: texts.filter((text) => isFromPlugin(text, plugin.name)),
    namespace: `${plugin.name.split("@")[0]}:`,
    command: wordCommand("plugin disable", plugin),
    note: "Any hooks and language servers of its own would stop too",
  }));
  const servers = listServers(env);
  const others = texts.flatMap((text): Removal[] => {
    const { part, name } = text;
    if (part === "agent" && !name.includes(":")) return [{ what: `The agent ${name}`, texts: [text] }];
    if (part !== "mcp_server" || name.startsWith("plugin_")) return [];
    const server = servers.find((one) => identifyServer(one.name) === name);
    const command = server && wordCommand("mcp remove", server);
    const note = command ? undefined : "To switch it off, look under /mcp";
    return [{ what: `The MCP server ${name}`, texts: [text], command, note }];
  });
  return [...plugins.filter((plugin) => plugin.texts.length > 0), ...others];
}

/** `plugin` is as the settings name it, with its marketplace. */
function isFromPlugin({ part, name }: PrefixText, plugin: string): boolean {
  const [own] = plugin.split("@");
  return name.startsWith(part === "mcp_server" ? `${identifyServer(`plugin:${own}`)}_` : `${own}:`);
}

/** Lists each enabled plugin once, where it is first found. A project's plugin is switched off for this user alone. */
function listPlugins(folders: string[], env: Env): ScopedDefinition[] {
  const plugins = new Map<string, ScopedDefinition>();
  for (const folder of [undefined, ...folders]) {
    const switches = readSettingsChain(folder, env).layers.flatMap(({ scope, values }) =>
      Object.entries(asFields(values.enabledPlugins)).map(([name, isOn]) => ({ name, isOn, scope })),
    );
    for (const [name, [winner]] of Map.groupBy(switches, (one) => one.name)) {
      if (winner?.isOn && winner.scope !== "managed")
        plugins.getOrInsertComputed(name, () => ({ name, scope: folder ? "local" : "user", folder }));
    }
  }
  return [...plugins.values()];
}

/** Lists the user's MCP servers. Those in a project's `.mcp.json` belong to the whole team, so they are left out. */
function listServers(env: Env): ScopedDefinition[] {
  const state = readClaudeState(claudeHome(env), env);
  const list = (servers: unknown, scope: string, folder?: string): ScopedDefinition[] =>
    Object.keys(asFields(servers)).map((name) => ({ name, scope, folder }));
  return [
    ...list(state.mcpServers, "user"),
    ...Object.entries(asFields(state.projects)).flatMap(([folder, own]) =>
      list(dig(own, "mcpServers"), "local", folder),
    ),
  ];
}

function wordCommand(verb: string, { name, scope, folder }: ScopedDefinition): string | undefined {
  if (!PLAIN_NAME.test(name)) return undefined;
  return spellCommand(["claude", ...verb.split(" "), "--scope", scope, name], { folder });
}
