/** Turns the rows of one event log into events. */
import { basename, dirname } from "node:path";
import type { LogEvent } from "../../../core/logs.ts";
import { attempt } from "../../../lib/errors.ts";
import { asCount, asFields, asText, dig, type Fields } from "../../../lib/values.ts";
import { parseInput } from "../../shared/events.ts";
import type { RowReader } from "../../shared/logs/json-logs.ts";
import { addResult, describeCall, forgetInputs, type PendingCalls } from "../../shared/logs/tool-calls.ts";
import { COPILOT_TOOLS } from "../tools.ts";
import { readContextEvents } from "./context.ts";
import { CopilotRequests } from "./requests.ts";

export interface EventLogState {
  hasStarted: boolean;
  requests: CopilotRequests;
  pending: PendingCalls;
  cwd?: string;
  contextWindow?: number;
}

const KNOWN_ROWS =
  /^(session|user|system|assistant|model|tool|external_tool|hook|subagent|custom_agent|skill|permission)\.|^abort$/;

export class EventLogReader implements RowReader<EventLogState> {
  private readonly state: EventLogState;

  constructor(
    private readonly path: string,
    saved: EventLogState | undefined,
  ) {
    const requests = Object.assign(new CopilotRequests(), saved?.requests);
    this.state = { hasStarted: false, pending: new Map(), ...saved, requests };
  }

  get hasStarted(): boolean {
    return this.state.hasStarted;
  }

  save(): EventLogState {
    return { ...this.state, pending: forgetInputs(this.state.pending) };
  }

  read(row: Fields): LogEvent[] | undefined {
    if (!KNOWN_ROWS.test(`${row.type}`)) return undefined;
    const { state, path } = this;
    const data = asFields(row.data);
    state.cwd = asText(row.type === "session.context_changed" ? data.cwd : dig(data, "context", "cwd")) ?? state.cwd;
    // Before subagents had ids, their rows named the call that started them.
    const thread = asText(row.agentId ?? data.parentToolCallId);
    const context = [...readContextEvents(row.type, data), ...this.readTool(row.type, data)];
    const own = thread ? context.map((event) => ({ ...event, thread }) as LogEvent) : context;
    const requested = state.requests.read(row, data);
    // A compaction's request comes before the compaction. Any other comes after the text that its row describes.
    const events = row.type === "session.compaction_complete" ? [...requested, ...own] : [...own, ...requested];
    const contextWindow = thread ? undefined : asCount(dig(data, "usage", "maxPromptTokens"));
    if (contextWindow && contextWindow !== state.contextWindow)
      events.push({ kind: "setup", setup: { contextWindow } });
    state.contextWindow = contextWindow ?? state.contextWindow;
    if (state.hasStarted) return events;
    state.hasStarted = true;
    const session = basename(path) === "events.jsonl" ? basename(dirname(path)) : basename(path, ".jsonl");
    const { repository, branch } = asFields(data.context);
    return [
      { kind: "start", session, cwd: state.cwd, remote: asText(repository), branch: asText(branch) },
      { kind: "setup", setup: { version: asText(data.copilotVersion) } },
      ...events,
    ];
  }

  private readTool(type: unknown, data: Fields): LogEvent[] {
    const { pending, cwd } = this.state;
    if (type === "tool.execution_start") {
      const tool = `${data.toolName}`;
      const input = attempt(() => parseInput(COPILOT_TOOLS.get(tool), data.arguments)) ?? {};
      const agent = tool === "task" ? `${input.agent_type}` : undefined;
      pending.set(data.toolCallId, { ...describeCall(COPILOT_TOOLS, `${data.toolCallId}`, tool, input, cwd), agent });
    }
    const call = type === "tool.execution_complete" ? pending.get(data.toolCallId) : undefined;
    if (!call) return [];
    pending.delete(data.toolCallId);
    const output = asText(dig(data, "result", "content") ?? dig(data, "error", "message")) ?? "";
    return [{ kind: "tool", use: addResult(call, output, data.success === false) }];
  }
}
