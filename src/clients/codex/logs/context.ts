/** Sorts the text of a rollout's items by what put it in the context. */
import type { LogEvent } from "../../../core/logs.ts";
import { asFields, asList, asText, dig, type Fields } from "../../../lib/values.ts";
import { textIn } from "../../shared/conventions.ts";
import { addText, setPrefix } from "../../shared/logs/context-text.ts";
import { decodeText, isText, joinTexts } from "../../shared/logs/texts.ts";

const INSTRUCTIONS = /^(?:# AGENTS\.md instructions(?: for (.+))?|<user_instructions>)/;
const OPENING_TAG = /^<([a-z][\w -]*)>/;
const LISTED_SKILL = /^- ([\w:.-]+): .*\(file: .*\n?/gm;
/** What the client says in the user's name in the middle of a conversation. */
const REMINDERS = /^(turn_aborted|subagent_notification|user_action|user_shell_command|hook_prompt|model_switch)$/;

export function isFromModel({ type, role }: Fields): boolean {
  return role === "assistant" || type === "reasoning" || `${type}`.endsWith("_call");
}

export function readItemTexts(item: Fields): LogEvent[] {
  if (item.type === "additional_tools") return asList(item.tools).flatMap((tool) => readToolTexts(asFields(tool)));
  if (item.type === "agent_message") return addText("prompts", "agent_message", joinTexts(item.content).length);
  if (item.role === "assistant") return addText("agent_text", "text", joinTexts(item.content).length);
  if (isFromModel(item)) {
    const input = item.arguments ?? item.input ?? item.action ?? "";
    const characters = (isText(input) ? input : JSON.stringify(input)).length;
    return addText("agent_text", "tool_input", characters, asText(item.name));
  }
  if (item.type !== "message") return [];
  const kinds = asList(dig(item, "internal_chat_message_metadata_passthrough", "content_item_kinds"));
  return asList(item.content).flatMap((block, index) =>
    readBlockTexts(decodeText(asFields(block).text) ?? "", item.role, asText(kinds[index])),
  );
}

/** What a compaction leaves: the prefix, the messages that it keeps word for word, and the summary. */
export function readCompactionTexts({ message, replacement_history: history }: Fields): LogEvent[] {
  const summary = decodeText(message) ?? "";
  const kept = asList(history).map(asFields);
  const encrypted = asText(kept.find(({ type }) => `${type}`.startsWith("compaction"))?.encrypted_content) ?? "";
  const texts = kept.filter((item) => !summary || textIn(item.content) !== summary).flatMap(readItemTexts);
  return [
    ...texts.flatMap((event) => {
      if (event.kind !== "text") return [];
      return event.text.cause === "prefix" ? [event] : addText("compaction", "kept", event.text.characters);
    }),
    ...addText("compaction", "summary", summary.length || Buffer.byteLength(encrypted, "base64")),
  ];
}

function readToolTexts(tool: Fields): LogEvent[] {
  const name = `${tool.name ?? tool.type}`;
  if (name.startsWith("mcp__")) return setPrefix("mcp_server", name.slice("mcp__".length), JSON.stringify(tool).length);
  if (tool.type === "namespace") return asList(tool.tools).flatMap((member) => readToolTexts(asFields(member)));
  return setPrefix("tool", name, JSON.stringify(tool).length);
}

/** Newer versions label each block with its kind. In older ones, only its opening shows what it is. */
function readBlockTexts(text: string, role: unknown, kind: string | undefined): LogEvent[] {
  if (kind?.startsWith("user.")) return addPrompt(text);
  if (kind === "model.base_instructions") return setPrefix("system", "base_instructions", text.length);
  const instructions = text.match(INSTRUCTIONS);
  if (instructions) {
    return setPrefix("instructions", instructions[1] ? `${instructions[1]}/AGENTS.md` : "AGENTS.md", text.length);
  }
  const tag = text.match(OPENING_TAG)?.[1];
  if (tag === "skills_instructions") {
    const skills = [...text.matchAll(LISTED_SKILL)].flatMap(([line, name = ""]) =>
      setPrefix("skill", name, line.length),
    );
    return [...setPrefix("system", tag, text.replace(LISTED_SKILL, "").length), ...skills];
  }
  if (tag === "skill") {
    const name = text.match(/<name>(.*?)<\/name>/)?.[1] ?? "unknown";
    return [{ kind: "skill", name }, ...addText("prompts", "skill_body", text.length, name)];
  }
  if (tag && REMINDERS.test(tag)) return addText("other", "reminder", text.length, tag);
  if (role === "user" && tag !== "environment_context") return addPrompt(text);
  return tag ? setPrefix("system", tag, text.length) : addText("other", "reminder", text.length, kind);
}

function addPrompt(typed: string): LogEvent[] {
  return addText("prompts", "prompt", typed.length).map((event) => ({ ...event, typed }));
}
