/** Tool calls as the logs show them. */
import { nameFile, nameProgram } from "../../../core/logged-names.ts";
import type { LogEvent, SizedText, ToolCall, ToolUse } from "../../../core/logs.ts";
import type { ToolTable } from "../../../core/tool-requests.ts";
import type { Fields } from "../../../lib/values.ts";
import { decodeText } from "./texts.ts";

/** Calls that wait for the row that has their result, by id. */
export type PendingCalls = Map<unknown, ToolCall>;

export function describeCall(
  tools: ToolTable,
  id: string,
  tool: string,
  input: Fields,
  cwd: string | undefined,
): ToolCall {
  const known = tools.get(tool);
  const target = known?.target && decodeText(input[known.target]);
  const name = !target ? undefined : known.action === "shell" ? nameProgram(target) : nameFile(cwd ?? "/", target);
  return { id, tool, action: known?.action, name, input, cwd, agent: undefined };
}

export function addResult(call: ToolCall, output: SizedText, failed?: boolean, text?: SizedText): ToolUse {
  const { id, tool, action, name, input, cwd, agent } = call;
  return { id, tool, action, name, input, cwd, agent, output, text, failed };
}

/** The calls without their inputs, for a reader's saved state. */
export function forgetInputs<Key>(calls: Map<Key, ToolCall>): Map<Key, ToolCall> {
  return new Map(Array.from(calls, ([key, call]) => [key, { ...call, input: {} }]));
}

/** An event without its texts, for a reader's saved state. */
export function forgetTexts<Event extends LogEvent>(event: Event): Event {
  if (event.kind === "text") return { ...event, typed: undefined };
  if (event.kind !== "tool") return event;
  return { ...event, use: { ...event.use, input: {}, output: { length: event.use.output.length }, text: undefined } };
}
