/** What the messages of one context bill and add to it. */
import { basename, dirname } from "node:path";
import { endsInQuestion } from "../../../core/compaction.ts";
import type { ContextText, LogEvent } from "../../../core/logs.ts";
import { asCount, asFields, asList, asText, type Fields, isFields } from "../../../lib/values.ts";
import { joinTexts, measureValue, parseTime } from "../../shared/logs/texts.ts";
import { addResult, describeCall, type PendingCalls } from "../../shared/logs/tool-calls.ts";
import { PI_TOOLS } from "../tools.ts";
import { type PrefixState, readSystemMessage } from "./prefix.ts";
import { type ModelCaller, readAnswerUsage, readUsage } from "./requests.ts";

/** What is remembered of a context from one message to the next. */
export interface ContextState {
  caller: ModelCaller;
  cwd: string | undefined;
  pending: PendingCalls;
  prefix: PrefixState;
  /** The id of the latest request that added to the context. */
  step: string | undefined;
}

const SKILL_COMMAND = /^<skill name="([\w.:-]{1,64})"/;
const SKILL_END = "\n</skill>";

export function startContext(caller: ModelCaller, cwd: string | undefined): ContextState {
  return { caller, cwd, pending: new Map(), prefix: { sources: new Map(), skills: new Map() }, step: undefined };
}

/** `logged` is its row's `timestamp`. An extension can add roles of its own, so an unknown one is no fault. */
export function readMessage(message: Fields, logged: unknown, context: ContextState, events: LogEvent[]): void {
  switch (message.role) {
    case "assistant":
      readAnswer(message, logged, context, events);
      break;
    case "toolResult":
      readResult(message, context, events);
      break;
    case "user":
      for (const text of listTexts(message.content)) readPrompt(text, context, events);
      break;
    case "system":
      events.push(...readSystemMessage(message, context.prefix, context.caller.thread));
      break;
    case "bashExecution": {
      const characters = joinTexts(message.command).length + joinTexts(message.output).length;
      if (message.excludeFromContext !== true) addText("prompts", "attachment", characters, context, events);
      break;
    }
    default:
      addText("other", "hook", joinTexts(message.content).length, context, events);
  }
}

export function addText(
  cause: ContextText["cause"],
  part: string,
  characters: number,
  { caller }: ContextState,
  events: LogEvent[],
  name?: string,
  asks?: boolean,
): void {
  if (characters > 0)
    events.push({ kind: "text", text: { cause, part, name, characters, asks }, thread: caller.thread });
}

function readAnswer(message: Fields, logged: unknown, context: ContextState, events: LogEvent[]): void {
  const { caller } = context;
  const { stopReason } = message;
  const record = readAnswerUsage(message, caller, parseTime(logged));
  if (record) {
    events.push({ kind: "request", record });
    context.step = record.id;
  }
  if (stopReason === "aborted") events.push({ kind: "interruption", thread: caller.thread });
  // pi does not send an unfinished answer back to the model.
  if (stopReason === "aborted" || stopReason === "error") return;
  for (const block of asList(message.content)) {
    if (!isFields(block)) continue;
    if (block.type === "toolCall") {
      const call = describeCall(PI_TOOLS, `${block.id}`, `${block.name}`, asFields(block.arguments), context.cwd);
      context.pending.set(block.id, call);
      addText("agent_text", "tool_input", measureValue(call.input), context, events, call.tool);
    } else if (typeof block.thinking === "string") {
      addText("agent_text", "thinking", block.thinking.length, context, events);
    } else if (typeof block.text === "string") {
      const asks = (stopReason !== "toolUse" && endsInQuestion(block.text)) || undefined;
      addText("agent_text", "text", block.text.length, context, events, undefined, asks);
    }
  }
}

function readResult(message: Fields, context: ContextState, events: LogEvent[]): void {
  const { toolCallId, toolName, details } = message;
  const { thread } = context.caller;
  const call = context.pending.get(toolCallId) ?? describeCall(PI_TOOLS, `${toolCallId}`, `${toolName}`, {}, undefined);
  context.pending.delete(toolCallId);
  const time = asCount(message.timestamp) ?? Number.NaN;
  const runs =
    isFields(details) && details.mode && Array.isArray(details.results) ? details.results.map(asFields) : undefined;
  // A subagent extension gives a mode and a list of runs, and its result's `usage` is then their sum again.
  if (runs?.every(({ agent }) => asText(agent))) {
    call.agent = asText(runs[0]?.agent);
    for (const [index, run] of runs.entries()) readRun(run, `${call.id} ${index}`, call.id, time, context, events);
  } else if (message.usage) {
    const caller = { ...context.caller, provider: undefined, model: "unknown", effort: undefined };
    const record = readUsage(message.usage, caller, time, `${time}:${call.id}`);
    if (record) events.push({ kind: "request", record: { ...record, purpose: "side" } });
  }
  const failed = message.isError === true;
  events.push({ kind: "tool", use: addResult(call, joinTexts(message.content), failed), thread });
  if (call.action === "read" && !failed && call.name?.endsWith("SKILL.md"))
    events.push({ kind: "skill", name: context.prefix.skills.get(call.name) ?? basename(dirname(call.name)), thread });
}

/** One run of a subagent: its messages where the result has them, or else its totals, unless it has a log of its own. */
function readRun(
  run: Fields,
  thread: string,
  startedBy: string,
  time: number,
  parent: ContextState,
  events: LogEvent[],
): void {
  const model = asText(run.model) ?? "unknown";
  const caller: ModelCaller = {
    provider: undefined,
    model,
    actor: "worker",
    agent: asText(run.agent),
    startedBy,
    thread,
  };
  const context = startContext(caller, parent.cwd);
  for (const message of asList(run.messages)) readMessage(asFields(message), undefined, context, events);
  if (context.step || run.sessionFile) return;
  const record = readUsage(run.usage, caller, time, `${time}:${thread}`);
  const requests = asCount(asFields(run.usage).turns);
  if (record) events.push({ kind: "request", record: { ...record, purpose: "unitemised", requests } });
}

function listTexts(content: unknown): unknown[] {
  return Array.isArray(content) ? content.map((block) => block?.text) : [content];
}

/** `/skill:NAME` is logged as the skill's file, followed by what the user typed after the name. */
function readPrompt(text: unknown, context: ContextState, events: LogEvent[]): void {
  if (typeof text !== "string") return;
  const { thread } = context.caller;
  const skill = SKILL_COMMAND.exec(text)?.[1];
  if (skill) {
    const bodyLength = text.lastIndexOf(SKILL_END) + SKILL_END.length;
    events.push({ kind: "skill", name: skill, thread });
    addText("prompts", "skill_body", bodyLength, context, events, skill);
    addText("prompts", "command", Math.max(1, text.length - bodyLength), context, events);
  } else {
    const prompt: ContextText = { cause: "prompts", part: "prompt", characters: text.length };
    events.push({ kind: "text", text: prompt, thread, typed: text });
  }
}
