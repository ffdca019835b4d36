/** What `user` and `assistant` rows put into the context. */
import type { ContextText, LogEvent, Pending } from "../../../core/logs.ts";
import { asFields, asList, asText, dig, type Fields } from "../../../lib/values.ts";
import { textIn } from "../../shared/conventions.ts";

const TYPED_COMMAND = /^\s*(?:<command-message>[^<]*<\/command-message>\s*)?<command-name>\/?([^<\s]+)/;
const CLIENT_TEXT = /^\s*<(system-reminder|local-command-|task-notification)/;

export function readAnswer(row: Fields, pending: Pending, thread: string | undefined): LogEvent[] {
  const events: LogEvent[] = [];
  const addText = (part: string, characters = 0, name?: string): void => {
    if (characters > 0) events.push({ kind: "text", text: { cause: "agent_text", part, name, characters }, thread });
  };
  for (const block of asList(dig(row, "message", "content")).map(asFields)) {
    if (block.type === "text") addText("text", asText(block.text)?.length);
    else if (block.type === "thinking") addText("thinking", asText(block.thinking)?.length);
    else if (block.type === "tool_use") {
      const [tool, input] = [`${block.name}`, asFields(block.input)];
      pending.set(block.id, { id: `${block.id}`, tool, input, cwd: asText(row.cwd), agent: agentOf(block) });
      addText("tool_input", JSON.stringify(input).length, tool);
      const skill = tool === "Skill" && asText(input.skill ?? input.command);
      if (skill) events.push({ kind: "skill", name: skill, thread });
    }
  }
  return events;
}

/** The subagent that a tool call starts, if it starts one. */
export function agentOf({ name, input }: Fields): string | undefined {
  return name === "Agent" || name === "Task" ? (asText(dig(input, "subagent_type")) ?? "general-purpose") : undefined;
}

export function readUserRow(row: Fields, pending: Pending, thread: string | undefined): LogEvent[] {
  const content = dig(row, "message", "content");
  const blocks: Fields[] = typeof content === "string" ? [{ text: content }] : asList(content).map(asFields);
  return blocks.flatMap((block): LogEvent[] => {
    if (typeof block.text === "string") return readUserText(row, block.text, thread);
    const call = pending.get(block.tool_use_id);
    if (!call) return [];
    pending.delete(block.tool_use_id);
    const text = asText(dig(row, "toolUseResult", "file", "content"));
    const use = { ...call, output: textIn(block.content), text, failed: block.is_error === true };
    return [{ kind: "tool", use, thread }];
  });
}

function readUserText(row: Fields, text: string, thread: string | undefined): LogEvent[] {
  const sized = (cause: ContextText["cause"], part: string, typed?: string): LogEvent => ({
    kind: "text",
    typed,
    text: { cause, part, characters: text.length },
    thread,
  });
  if (row.isCompactSummary) return [sized("compaction", "summary")];
  if (text.startsWith("[Request interrupted by user")) return [{ kind: "interruption", thread }];
  if (row.sourceToolUseID || text.startsWith("Base directory for this skill")) return [sized("prompts", "skill_body")];
  if (CLIENT_TEXT.test(text)) return [sized("other", "reminder")];
  if (row.isMeta) return [sized("prompts", "attachment")];
  const name = TYPED_COMMAND.exec(text)?.[1];
  if (name) return [{ kind: "skill", name, thread }, sized("prompts", "command")];
  return [text.startsWith("<command-") ? sized("prompts", "command") : sized("prompts", "prompt", text)];
}
