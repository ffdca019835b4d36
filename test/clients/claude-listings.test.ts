import { expect, test } from "bun:test";
import {
  INSTRUCTIONS_NOTE,
  shortenAgents,
  shortenSkills,
  shortenToolNames,
  withholdInstructions,
} from "../../src/clients/claude/listings.ts";
import { readAttachmentTexts } from "../../src/clients/claude/logs/attachments.ts";

const LONG = "Ask first. ".repeat(20).trim();
const AGENTS = `Available agent types:\n- a:one: First.\n\n- user: hi (Tools: Read)\n- two: Second. (Tools: *)\n\nLaunch them at once.`;
const TOOLS = [
  "WebFetch",
  ...["get", "put", "delete", "describe"].map((name) => `mcp__claude_ai_Db__${name}`),
  "mcp__x__a",
];
const AVAILABLE = `The following deferred tools are now available via ToolSearch:\n${TOOLS.join("\n")}`;
const TOOLS_LINE = 'mcp__claude_ai_Db__* (4 tools: search for "mcp__claude_ai_Db__")';
const SERVERS = `# Servers\n\n## claude.ai Db\n${LONG}\n\n## Usage\nMore.\n\n## x\n${LONG}`;

test("a skill keeps its names, and a second pass changes nothing", () => {
  const short = shortenSkills("Skills:\n\n- a:b (c): One: two\n- a:bb: Kept\n- a:d", ["a:b", "a:d", ".*"]);
  expect(short).toBe("Skills:\n\n- a:b (c)\n- a:bb: Kept\n- a:d");
  expect(shortenSkills(short, ["a:b"])).toBe(short);
});

test("an agent loses all lines of its description, and nothing of its neighbours'", () => {
  const short = shortenAgents(AGENTS, ["a:one"]);
  expect(short).toBe("Available agent types:\n- a:one\n- two: Second. (Tools: *)\n\nLaunch them at once.");
  expect(shortenAgents(short, ["a:one"])).toBe(short);
  expect(shortenAgents(AGENTS, ["user"])).toBe(AGENTS);
});

test("a server's tools share a line only where they are offered, and where that is shorter", () => {
  const gone = AVAILABLE.replace("now", "no longer");
  expect(shortenToolNames(`${gone}\n\n${AVAILABLE}`, ["claude_ai_Db", "x"])).toBe(
    `${gone}\n\nThe following deferred tools are now available via ToolSearch:\nWebFetch\n${TOOLS_LINE}\nmcp__x__a`,
  );
});

test("no text is withheld that could be another server's", () => {
  expect(withholdInstructions(SERVERS, ["claude_ai_Db"])).toEqual({
    text: SERVERS.replace(LONG, INSTRUCTIONS_NOTE),
    withheld: { claude_ai_Db: `## claude.ai Db\n${LONG}` },
  });
  const twice = `${SERVERS}\n## claude.ai Db\n${LONG}`;
  expect(withholdInstructions(twice, ["claude_ai_Db"]).text).toBe(twice);
});

test("a listing that a mod rewrote is read from the text that was sent", () => {
  const read = (attachment, text) =>
    readAttachmentTexts({ attachment, rendered: [{ content: `<system-reminder>\n${text}\n</system-reminder>` }] })
      .filter(({ part }) => part !== "system")
      .map(({ name, characters }) => [name, characters]);
  const agents = { type: "agent_listing_delta", addedTypes: ["a:one", "two"], addedLines: [] };
  expect(read(agents, shortenAgents(AGENTS, ["a:one"]))).toEqual([
    ["a:one", 7],
    ["two", 25],
  ]);
  const tools = { type: "deferred_tools_delta", addedNames: TOOLS, addedLines: [] };
  expect(read(tools, shortenToolNames(AVAILABLE, ["claude_ai_Db"]))).toEqual([
    ["WebFetch", 8],
    ["claude_ai_Db", TOOLS_LINE.length],
    ["x", 9],
  ]);
  const servers = { type: "mcp_instructions_delta", addedNames: ["claude.ai Db", "x"], addedBlocks: [] };
  expect(read(servers, SERVERS)).toEqual([
    ["claude_ai_Db", 16 + LONG.length],
    ["claude_ai_Db", 14],
    ["x", 5 + LONG.length],
  ]);
});
