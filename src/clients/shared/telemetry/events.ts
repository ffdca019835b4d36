/** Builds the events that several clients' telemetry has in common. */
import type { LogEvent } from "../../../core/logs.ts";
import type { ToolTable } from "../../../core/tool-requests.ts";
import { addResult, describeCall } from "../logs/tool-calls.ts";

/**
 * Makes the event for a tool's result. The input is not read, so it names no file or program. `success` may be a
 * string.
 */
export function describeResult(tools: ToolTable, tool: string, length: number, success: unknown): LogEvent {
  return {
    kind: "tool",
    use: addResult(describeCall(tools, "", tool, {}, undefined), { length }, `${success}` === "false"),
  };
}
