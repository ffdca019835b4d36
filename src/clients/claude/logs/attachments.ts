/** The text that an `attachment` row puts into the context. */
import { cleanPath } from "../../../core/logged-names.ts";
import type { ContextText } from "../../../core/logs.ts";
import { sum } from "../../../lib/statistics.ts";
import { asFields, asList, asText, dig, type Fields } from "../../../lib/values.ts";
import { decodeText, isText, joinTexts } from "../../shared/logs/texts.ts";
import { findServerOfTool, identifyServer, splitInstructions } from "../listings.ts";

/** The attachments that are shown to the user or kept for the client, and not sent to the model. */
const UNSENT = /^(hook_(?!additional_context|blocking_error)|command_permissions$|goal_status$)/;
const SESSION_FACTS = new Set(["environment", "model", "session_context", "date", "remote_session_change"]);
const FILES = new Set(["file", "directory", "selected_lines_in_ide", "edited_text_file"]);
const REMINDER_TAGS = /\n?<\/?system-reminder>\n?/g;
/** The advice that follows the last agent's entry. */
const AFTER_AGENTS = /\n\n(?![^\n]*\(Tools: )[^\n]*$/;

export function readAttachmentTexts(row: Fields): ContextText[] {
  const attachment = asFields(row.attachment);
  const type = `${attachment.type}`;
  const listed = readRewrittenEntries(type, attachment, row.rendered) ?? readPrefixEntries(type, attachment);
  // Current versions record the text as it was sent. For older ones the attachment's own strings stand in.
  const sent = row.rendered ? sum(asList(row.rendered).map((one) => joinTexts(dig(one, "content")).length)) : undefined;
  if (listed) {
    const framing = (sent ?? 0) - sum(listed.map(({ characters }) => characters));
    return framing > 0 ? [...listed, { cause: "prefix", part: "system", name: type, characters: framing }] : listed;
  }
  const characters = sent ?? (UNSENT.test(type) ? 0 : countCharacters(attachment) - type.length);
  if (characters <= 0) return [];
  if (SESSION_FACTS.has(type)) return [{ cause: "prefix", part: "system", name: type, characters }];
  if (type === "queued_command") return [{ cause: "prompts", part: "prompt", characters }];
  const file = asText(attachment.filename);
  if (FILES.has(type)) return [{ cause: "prompts", part: "attachment", name: file && cleanPath(file), characters }];
  return [{ cause: "other", part: type.startsWith("hook_") ? "hook" : "reminder", name: type, characters }];
}

/** An MCP server's tools are counted under the server. */
export function describeTool(name: string, characters: number, deferred?: boolean): ContextText {
  const server = findServerOfTool(name);
  return { cause: "prefix", part: server ? "mcp_server" : "tool", name: server ?? name, characters, deferred };
}

/** Once a mod has rewritten a listing, the attachment has only the names, and the entries are in the text as it was sent. */
function readRewrittenEntries(type: string, attachment: Fields, rendered: unknown): ContextText[] | undefined {
  const { addedLines, addedBlocks, addedTypes } = attachment;
  const entries = addedLines ?? addedBlocks;
  if (!Array.isArray(entries) || entries.length > 0) return undefined;
  const sent = asList(rendered)
    .map((one) => decodeText(dig(one, "content")) ?? "")
    .join("\n")
    .replace(REMINDER_TAGS, "");
  if (type === "agent_listing_delta") {
    return splitSkillListing(sent.replace(AFTER_AGENTS, ""), addedTypes).flatMap(({ name, line }) =>
      name ? { cause: "prefix", part: "agent", name, characters: line.length } : [],
    );
  }
  if (type === "deferred_tools_delta") {
    const names = new Set(asList(attachment.addedNames));
    return sent
      .split("\n")
      .filter((line) => names.has(line) || findServerOfTool(line))
      .map((line) => describeTool(line, line.length, true));
  }
  if (type !== "mcp_instructions_delta") return undefined;
  const servers = listServers(attachment);
  let name: string | undefined;
  return splitInstructions(sent).flatMap(({ server, text }) => {
    if (servers.includes(server)) name = server;
    return name ? { cause: "prefix", part: "mcp_server", name, characters: text.trimEnd().length } : [];
  });
}

/** Lists the servers as their tools' names spell them, so that a server's instructions and its tools add up. */
function listServers({ addedNames }: Fields): string[] {
  return asList(addedNames).map((name) => identifyServer(`${name}`));
}

function readPrefixEntries(type: string, attachment: Fields): ContextText[] | undefined {
  const entry = (part: string, name: unknown, text: unknown): ContextText => ({
    cause: "prefix",
    part,
    name: asText(name),
    characters: countCharacters(text),
  });
  const pair = (part: string, names: unknown, texts: unknown): ContextText[] =>
    asList(names).map((name, index) => entry(part, name, asList(texts)[index]));
  switch (type) {
    case "instructions":
      return asList(attachment.files).map((file) => entry("instructions", dig(file, "path"), dig(file, "content")));
    case "nested_memory":
      return [entry("instructions", attachment.path, dig(attachment, "content", "content") ?? attachment.content)];
    case "agent_listing_delta":
      return pair("agent", attachment.addedTypes, attachment.addedLines);
    case "mcp_instructions_delta":
      return pair("mcp_server", listServers(attachment), attachment.addedBlocks);
    case "deferred_tools_delta":
      return asList(attachment.addedNames).map((name, index) =>
        describeTool(asText(name) ?? "", countCharacters(asList(attachment.addedLines)[index]), true),
      );
    case "skill_listing":
      return splitSkillListing(decodeText(attachment.content) ?? "", attachment.names).map(({ name, line }) =>
        entry("skill", name, line),
      );
    default:
      return undefined;
  }
}

/** Splits a skill listing into entries, each of one or more lines. Text before the first entry has no name. */
export function splitSkillListing(content: string, names: unknown): { name?: string; line: string }[] {
  const known = new Set(asList(names));
  const entries: { name?: string; line: string }[] = [];
  for (const line of content.split("\n")) {
    const name = /^- (.+?)(?: \([^\s()]+\))?(?:: |$)/.exec(line)?.[1];
    const last = entries.at(-1);
    if (name && (known.size === 0 || known.has(name))) entries.push({ name, line });
    else if (last) last.line += `\n${line}`;
    else entries.push({ line });
  }
  return entries;
}

/** The length of all strings in a value. Encoded images and documents are left out, as they are not billed as text. */
function countCharacters(value: unknown): number {
  if (isText(value)) return value.length;
  if (typeof value !== "object" || value === null) return 0;
  let characters = 0;
  for (const key in value)
    if (key !== "base64" && key !== "source") characters += countCharacters((value as Fields)[key]);
  return characters;
}
