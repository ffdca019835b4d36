/** Tells the user's own input from the many other things that Claude Code logs in the user's name. */
import { asFields, asList, asText, dig, type Fields } from "../../lib/values.ts";
import { textIn } from "../shared/conventions.ts";
import { abridgeCall, GAP, type RecalledInput } from "../shared/recollection.ts";

/**
 * The origins that mean the user. Older versions give none. An origin in neither set, such as a chat channel, is in
 * doubt.
 */
const USER_ORIGINS = new Set<unknown>([undefined, "human", "composer", "bridge", "sdk"]);
const PROGRAM_ORIGINS = new Set<unknown>(["task-notification", "peer", "coordinator", "auto-continuation"]);
/** What the client or an editor puts before the user's words. Further in, such an element is the user's own text. */
const INSERTED = /^(?:\s*<(system-reminder|ide_\w+)>[\s\S]*?<\/\1>)+/;
/** The elements in which the client wraps a message of its own. */
const CLIENT_ELEMENT =
  /^<((?:local-command|bash|task|teammate|agent|cross-session|scheduled|user-prompt|ci-monitor)-[\w-]+|tick)[\s>][\s\S]*<\/\1>/;
const CLIENT_WORDS = /^(?:\w+ hook feedback:\n|Caveat: The messages below|Base directory for this skill:)/;
const INTERRUPTION = /^\[Request interrupted by user[^\]\n]*\]$/;
/** A command that prompts the model opens with its message. One that the client runs itself opens with its name. */
const COMMAND =
  /^(<command-message>[^<]*<\/command-message>\s*)?<command-name>([^<]+)<\/command-name>(?:[\s\S]*?<command-args>([\s\S]*)<\/command-args>)?/;
const REFUSAL = /^The user doesn't want to (?:proceed with this tool use|take this action)/;
const REASON = /the user said:\n([\s\S]+)/i;

/** The input in a user's row that has no tool result, or in a queued prompt's attachment. */
export function readMessage(row: Fields, isQueued: boolean): RecalledInput | undefined {
  const origin = dig(row, "origin", "kind");
  if (PROGRAM_ORIGINS.has(origin) || row.isCompactSummary) return undefined;
  // The message that starts work on an approved plan is the user's request, in the agent's words.
  if (!USER_ORIGINS.has(origin) || row.planContent) return GAP;
  const isTyped = row.promptSource !== "system" && (row.commandMode ?? "prompt") === "prompt";
  if (row.isMeta || row.sourceToolUseID || !isTyped) return undefined;

  const content = row.prompt ?? dig(row, "message", "content");
  const blocks = typeof content === "string" ? [{ type: "text", text: content }] : asList(content).map(asFields);
  const text = joinOwnWords(blocks);
  if (INTERRUPTION.test(text)) return { kind: "interruption" };
  const [, prompts, name, args] = COMMAND.exec(text) ?? [];
  if (name && !prompts) return args ? { kind: "command", text: `${name} ${args}` } : undefined;
  if (name) return { kind: "message", text: args ? `${name} ${args}` : name, isQueued };
  if (row.promptSource !== "typed" && (CLIENT_ELEMENT.test(text) || CLIENT_WORDS.test(text))) return undefined;
  const attachments = blocks.filter(({ type }) => type !== "text").length;
  return text || attachments > 0 ? { kind: "message", text, attachments, isQueued } : undefined;
}

/** The input that came with a tool's result: a decision about the call, or the answers to its questions. */
export function readDecision(row: Fields, result: Fields, { name, input }: Fields): RecalledInput | undefined {
  const tool = asText(name) ?? "a tool";
  const text = result.is_error || tool === "AskUserQuestion" ? textIn(result.content) : "";
  if (!result.is_error && tool === "AskUserQuestion") return { kind: "answer", text };

  const isMarked = row.toolDenialKind === "user-rejected" || row.toolDenialByPerson === true;
  if (row.toolCallEnded === "stopped_during_run" && isMarked) return { kind: "interruption" };
  if (result.is_error && (isMarked || REFUSAL.test(text))) {
    // A server's error can imitate a refusal, and older versions do not mark a real one.
    if (!isMarked && tool.startsWith("mcp__")) return GAP;
    const reason = asText(row.userFeedback) ?? (REFUSAL.test(text) ? REASON.exec(text)?.[1] : text);
    return { kind: "refusal", call: nameCall(tool, input), text: reason };
  }
  // What the user types at an approval follows the result. After a tool search, the text in that place is the client's.
  const beside = tool === "ToolSearch" ? "" : joinOwnWords(asList(dig(row, "message", "content")).map(asFields));
  if (INTERRUPTION.test(text) || INTERRUPTION.test(beside)) return { kind: "interruption" };
  const isApproval = beside || (tool === "ExitPlanMode" && !result.is_error);
  return isApproval ? { kind: "approval", call: nameCall(tool, input), text: beside } : undefined;
}

function joinOwnWords(blocks: Fields[]): string {
  return blocks
    .map((block) => (block.type === "text" ? textIn([block]).replace(INSERTED, "").trim() : ""))
    .filter(Boolean)
    .join("\n");
}

function nameCall(tool: string, input: unknown): string {
  if (tool === "ExitPlanMode") return `${tool}, with your plan`;
  const subject = asText(dig(input, "command") ?? dig(input, "file_path")) ?? JSON.stringify(input ?? {});
  return abridgeCall(`${tool} ${subject}`);
}
