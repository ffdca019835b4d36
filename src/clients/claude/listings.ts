/**
 * The texts in which Claude Code lists skills, agents and MCP servers for the model, and their short forms. Names are
 * only matched against a text, never written into it. The mod bundles this file, so it imports nothing.
 */

const SKILL_ENTRY = /^(- (\S+?)(?: \([^\s()]+\))?): .*$/gm;
/** An agent's description can have several lines, and lists of its own. */
const AGENT_ENTRY = /^- (\S+): [\s\S]*? \(Tools: [^\n]*\)$/gm;
/**
 * Matches the paragraph of available tools. Other paragraphs name tools that are gone, or were loaded before a
 * compaction.
 */
const AVAILABLE_TOOLS = /^The following deferred tools are (?:now )?available .*(?:\n.+)+/gm;
const SERVER_TOOLS = /^(mcp__.+?__).*(?:\n\1.*)*/gm;
const SERVER_HEADING = /^(?=## )/m;

/** Stands in for a server's instructions. A resumed conversation keeps it, even if the mod has been removed by then. */
export const INSTRUCTIONS_NOTE = "Its instructions come with its tools. If none come, ask the user to /compact first.";

/** Converts a server's name to the form in its tools' names: `plugin:demo:db` becomes `plugin_demo_db`. */
export function identifyServer(name: string): string {
  return name.replace(/[^A-Za-z\d-]+/g, "_").replace(/^_|_$/g, "");
}

/** Returns the MCP server that provides a tool, or undefined for any other tool. */
export function findServerOfTool(tool: string): string | undefined {
  const name = /^mcp__(.+?)__/.exec(tool)?.[1];
  return name && identifyServer(name);
}

export function shortenSkills(listing: string, skills: string[]): string {
  return listing.replace(SKILL_ENTRY, (entry, head, name) => (skills.includes(name) ? head : entry));
}

export function shortenAgents(listing: string, agents: string[]): string {
  return listing.replace(AGENT_ENTRY, (entry, name) => (agents.includes(name) ? `- ${name}` : entry));
}

/** Replaces the lines for a server's tools with a single line, if that is shorter. */
export function shortenToolNames(listing: string, servers: string[]): string {
  return listing.replace(AVAILABLE_TOOLS, (paragraph) =>
    paragraph.replace(SERVER_TOOLS, (lines: string, stem: string) => {
      const line = `${stem}* (${lines.split("\n").length} tools: search for "${stem}")`;
      return servers.includes(findServerOfTool(stem) ?? "") && line.length < lines.length ? line : lines;
    }),
  );
}

/**
 * Removes the servers' instructions, and returns them by server. A heading inside one server's instructions looks like
 * the start of another's. So only the text up to the next heading is removed, and none if two headings name the server.
 */
export function withholdInstructions(
  listing: string,
  servers: string[],
): { text: string; withheld: Record<string, string> } {
  const sections = splitInstructions(listing);
  const withheld: [server: string, instructions: string][] = [];
  const texts = sections.map(({ server, text }) => {
    const isChosen = servers.includes(server) && sections.filter((one) => one.server === server).length === 1;
    const short = `${text.split("\n", 1)[0]}\n${INSTRUCTIONS_NOTE}`;
    const instructions = text.trimEnd();
    if (!isChosen || instructions.length <= short.length) return text;
    withheld.push([server, instructions]);
    return short + text.slice(instructions.length);
  });
  return { text: texts.join(""), withheld: Object.fromEntries(withheld) };
}

/** The text before the first heading has an empty `server`. */
export function splitInstructions(listing: string): { server: string; text: string }[] {
  return listing
    .split(SERVER_HEADING)
    .map((text) => ({ server: identifyServer(/^## (.*)/.exec(text)?.[1] ?? ""), text }));
}
