/** What `user` and `assistant` rows put into the context. */
import { endsInQuestion, QUESTION_MARKS } from "../../../core/compaction.ts";
import type { ContextText, LogEvent } from "../../../core/logs.ts";
import { asFields, asText, dig, type Fields } from "../../../lib/values.ts";
import { decodeText, isText, joinTexts, measureValue, type RowText, readOpening } from "../../shared/logs/texts.ts";
import { addResult, describeCall, type PendingCalls } from "../../shared/logs/tool-calls.ts";
import { CLAUDE_TOOLS } from "../tools.ts";

const TYPED_COMMAND = /^\s*(?:<command-message>[^<]*<\/command-message>\s*)?<command-name>\/?([^<\s]+)/;
const CLIENT_TEXT = /^\s*<(system-reminder|local-command-|task-notification)/;
/** This many characters of a user's text are enough to classify it. */
const OPENING_LENGTH = 400;

/** The state that reading one row's content uses and adds to. */
export interface RowContext {
  events: LogEvent[];
  pending: PendingCalls;
  /** The subagents that calls have started, by the call's id. */
  agents: Map<unknown, string>;
  thread: string | undefined;
  cwd: string | undefined;
}

export function readAnswer({ content, stop_reason: stopReason }: Fields, context: RowContext): void {
  if (!Array.isArray(content)) return;
  for (let index = 0; index < content.length; index++) {
    const block: Fields | undefined = content[index];
    const type = block?.type;
    if (type === "tool_use") readCall(block as Fields, context);
    else if (type === "text") addAnswerText(context, type, block?.text, stopReason !== "tool_use");
    else if (type === "thinking") addAnswerText(context, type, block?.thinking, false);
  }
}

export function readUserRow(row: Fields, context: RowContext): void {
  const content = (row.message as Fields | undefined)?.content;
  if (isText(content)) readUserText(row, content, context);
  if (!Array.isArray(content)) return;
  for (let index = 0; index < content.length; index++) {
    const block: Fields = content[index] ?? {};
    const call = context.pending.get(block.tool_use_id);
    if (isText(block.text)) {
      readUserText(row, block.text, context);
    } else if (call) {
      context.pending.delete(block.tool_use_id);
      const text =
        typeof row.toolUseResult === "object" ? asText(dig(row.toolUseResult, "file", "content")) : undefined;
      const use = addResult(call, joinTexts(block.content), block.is_error === true, text);
      context.events.push({ kind: "tool", use, thread: context.thread });
    }
  }
}

function readCall(block: Fields, { events, pending, agents, thread, cwd }: RowContext): void {
  const call = describeCall(CLAUDE_TOOLS, `${block.id}`, `${block.name}`, asFields(block.input), cwd);
  const { tool, input } = call;
  pending.set(block.id, call);
  if (tool === "Agent" || tool === "Task") {
    call.agent = decodeText(input.subagent_type) ?? "general-purpose";
    agents.set(block.id, call.agent);
  }
  const text: ContextText = { cause: "agent_text", part: "tool_input", name: tool, characters: measureValue(input) };
  events.push({ kind: "text", text, thread });
  const skill = tool === "Skill" && decodeText(input.skill ?? input.command);
  if (skill) events.push({ kind: "skill", name: skill, thread });
}

/** Adds an answer's text. It is decoded, to look for a closing question, only if it may end its turn and has a question mark. */
function addAnswerText({ events, thread }: RowContext, part: string, text: unknown, mayEndTurn: boolean): void {
  if (!isText(text) || text.length === 0) return;
  const mayAsk = mayEndTurn && (typeof text === "string" || text.mayHoldAny(QUESTION_MARKS));
  const asks = (mayAsk && endsInQuestion(text.toString())) || undefined;
  events.push({
    kind: "text",
    text: { cause: "agent_text", part, name: undefined, characters: text.length, asks },
    thread,
  });
}

function readUserText(row: Fields, text: RowText, { events, thread }: RowContext): void {
  const add = (cause: ContextText["cause"], part: string, typed?: RowText): void => {
    events.push({ kind: "text", text: { cause, part, name: undefined, characters: text.length }, thread, typed });
  };
  const opening = readOpening(text, OPENING_LENGTH);
  const command = TYPED_COMMAND.exec(opening)?.[1];
  if (row.isCompactSummary) add("compaction", "summary");
  else if (opening.startsWith("[Request interrupted by user")) events.push({ kind: "interruption", thread });
  else if (row.sourceToolUseID || opening.startsWith("Base directory for this skill")) add("prompts", "skill_body");
  else if (CLIENT_TEXT.test(opening)) add("other", "reminder");
  else if (row.isMeta) add("prompts", "attachment");
  else if (command || opening.startsWith("<command-")) {
    if (command) events.push({ kind: "skill", name: command, thread });
    add("prompts", "command");
  } else add("prompts", "prompt", text);
}
