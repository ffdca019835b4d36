/** The prefix of a context. pi logs it as system messages: the first has all of it, and each later one what changed. */
import type { ContextText, LogEvent } from "../../../core/logs.ts";
import { asFields, asList, asText, type Fields } from "../../../lib/values.ts";
import { joinTexts } from "../../shared/logs/texts.ts";

export interface PrefixState {
  /** What each section of the system text and each tool adds to the prefix. */
  sources: Map<string, ContextText[]>;
  /** The names of the listed skills, by the paths of their files. */
  skills: Map<string, string>;
}

const INSTRUCTION_FILE = /<project_instructions path="([^"\n]*)">\n[\s\S]*?<\/project_instructions>/g;
const LISTED_SKILL =
  /<skill>\s*<name>([^<]*)<\/name>[^<]*<description>[^<]*<\/description>\s*<location>([^<]*)<[\s\S]*?<\/skill>/g;
const SERVER_TOOL = /^mcp__(.+?)__/;

/** Returns the new size of each text that the message changes. A removed text has the size 0. */
export function readSystemMessage(message: Fields, { sources, skills }: PrefixState, thread?: string): LogEvent[] {
  const before = sumTexts(sources);
  const appended = joinTexts(message.content).length;
  if (appended > 0) sources.getOrInsert("content", []).push(describe("system", "system", appended));
  for (const [name, text] of Object.entries(asFields(message.sections)))
    sources.set(`section ${name}`, splitSection(name, asText(text) ?? "", skills));
  for (const tool of asList(message.toolsRemoved)) sources.delete(`tool ${asFields(tool).name}`);
  for (const tool of asList(message.toolsAdded).map(asFields)) sources.set(`tool ${tool.name}`, [measureTool(tool)]);

  const after = sumTexts(sources);
  for (const [key, text] of before) after.getOrInsert(key, { ...text, characters: 0 });
  return [...after].flatMap(([key, text]): LogEvent[] =>
    text.characters === (before.get(key)?.characters ?? 0) ? [] : [{ kind: "text", text, thread }],
  );
}

function splitSection(section: string, text: string, skills: PrefixState["skills"]): ContextText[] {
  const entries: ContextText[] = [];
  if (section === "project_context") {
    for (const [entry, path = ""] of text.matchAll(INSTRUCTION_FILE))
      entries.push(describe("instructions", path, entry.length));
  } else if (section === "skills") {
    for (const [entry, name = "", path = ""] of text.matchAll(LISTED_SKILL)) {
      entries.push(describe("skill", name, entry.length));
      skills.set(path, name);
    }
  }
  const rest = entries.reduce((length, { characters }) => length - characters, text.length);
  return [describe("system", "system", rest), ...entries];
}

function measureTool({ name, description, parameters }: Fields): ContextText {
  const server = SERVER_TOOL.exec(`${name}`)?.[1];
  const { length } = JSON.stringify({ name, description, parameters });
  return describe(server ? "mcp_server" : "tool", server ?? `${name}`, length);
}

/** Adds up the sizes of the texts that have the same part and name. */
function sumTexts(sources: PrefixState["sources"]): Map<string, ContextText> {
  const sums = new Map<string, ContextText>();
  for (const texts of sources.values()) {
    for (const { part, name = "", characters } of texts)
      sums.getOrInsert(`${part} ${name}`, describe(part, name, 0)).characters += characters;
  }
  return sums;
}

function describe(part: string, name: string, characters: number): ContextText {
  return { cause: "prefix", part, name, characters, replaces: true };
}
