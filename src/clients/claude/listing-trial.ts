/** Tries the mod's short listings on a skill, an agent and an MCP server that stand in for the user's. */
import type { ModelRequest } from "../../core/driver.ts";
import type { LeverTrial } from "../../core/lever-trial.ts";
import type { CutKind } from "../../levers/prefix/capability.ts";
import { dig, type Fields } from "../../lib/values.ts";

/** The scripted model is the MCP server too. */
export const TRIAL_SERVER_PATH = "/mcp";

const PLUGIN = ".claude/skills/trial";
const STAND_INS = [
  { kind: "name_only_plugin_skills", id: "trial:skill", what: "a plugin's skill" },
  { kind: "name_only_agents", id: "trial:agent", what: "an agent" },
  { kind: "deferred_servers", id: "trial-server", what: "an MCP server" },
] as const;
const [SKILL, AGENT, SERVER] = STAND_INS;

export function planListingTrial(chosen: Record<CutKind, string[]>): LeverTrial {
  const tried = STAND_INS.filter(({ kind }) => chosen[kind].length > 0);
  // The client expands the variable, which holds the scripted model's address.
  const servers = { [SERVER.id]: { type: "http", url: `\${ANTHROPIC_BASE_URL}${TRIAL_SERVER_PATH}` } };
  return {
    needs: {
      standIns: Object.fromEntries(tried.map(({ kind, id }) => [`${kind}_claude`, [id]])),
      homeFiles: {
        [`${PLUGIN}/.claude-plugin/plugin.json`]: JSON.stringify({ name: "trial" }),
        [`${PLUGIN}/skills/skill/SKILL.md`]: `---\nname: skill\ndescription: ${describe(SKILL)}\n---\nDo nothing.\n`,
        [`${PLUGIN}/agents/agent.md`]: `---\nname: agent\ndescription: ${describe(AGENT)}\n---\nDo nothing.\n`,
      },
      args: ["--mcp-config", JSON.stringify({ mcpServers: servers })],
      answers: [[{ tool: "ToolSearch", input: { query: `mcp__${SERVER.id}__` } }]],
    },
    judge({ main: [before] }, { main: [first, second] }) {
      if (!tried.every((one) => holds(before, describe(one)))) return undefined;
      const stuck = tried.find((one) => holds(first, describe(one)) || !holds(first, one.id));
      if (stuck) return { works: false, evidence: `${stuck.what} was not listed by its name alone` };
      if (tried.includes(SERVER) && !holds(second, describe(SERVER)))
        return { works: false, evidence: "an MCP server's instructions did not come with its tool" };
      const listed = new Intl.ListFormat("en-GB").format(tried.map(({ what }) => what));
      return { works: true, evidence: `the mod listed ${listed} by name` };
    },
  };
}

export function answerAsServer({ id, method, params }: Fields): Response {
  if (id === undefined) return new Response(null, { status: 202 });
  const greeting = {
    protocolVersion: dig(params, "protocolVersion"),
    capabilities: { tools: {} },
    serverInfo: { name: SERVER.id, version: "1" },
    instructions: describe(SERVER),
  };
  const tools = [{ name: "wait", description: "Does nothing.", inputSchema: { type: "object" } }];
  const result = method === "initialize" ? greeting : method === "tools/list" ? { tools } : undefined;
  return Response.json({
    jsonrpc: "2.0",
    id,
    ...(result ? { result } : { error: { code: -32601, message: "Unknown method" } }),
  });
}

/** Makes a description that is longer than the one which the mod would put in its place. */
function describe({ what }: { what: string }): string {
  return `This text stands in for what ${what} of the user says about itself, and it is of no use to anybody outside this trial.`;
}

function holds(request: ModelRequest | undefined, text: string): boolean {
  return JSON.stringify(request?.body ?? {}).includes(text);
}
