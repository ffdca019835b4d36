/** Copilot CLI's event logs: one file a conversation, its subagents included. */
import { basename, dirname, join } from "node:path";
import type { LogEvent, Logs, Pending, RowReader, UsageRecord } from "../../core/logs.ts";
import { attempt } from "../../lib/errors.ts";
import { filesIn } from "../../lib/settings-files.ts";
import { asFields, asText, dig, type Fields, isFields } from "../../lib/values.ts";
import { splitInput } from "../shared/conventions.ts";
import { parseInput } from "../shared/events.ts";
import { copilotHome } from "./home.ts";

const KNOWN_ROWS = /^(session|user|system|assistant|tool|hook|subagent|skill|permission)\.|^abort$/;
const USAGE_MARKS = ['"session.start"', '"session.usage_record"', '"subagent.started"'];

export const copilotLogs: Logs = {
  files: (env) => filesIn("/", join(copilotHome(env), "session-state"), "*/events.jsonl"),
  marks: { usage: USAGE_MARKS, tools: [...USAGE_MARKS, '"tool.execution_', '"session.compaction_complete"'] },
  reader,
};

function reader(path: string): RowReader {
  const agents = new Map<unknown, string | undefined>();
  const pending: Pending = new Map();
  let cwd: string | undefined;
  let started = false;

  const eventsOf = (row: Fields, data: Fields): LogEvent[] => {
    if (row.type === "subagent.started") agents.set(row.agentId, asText(data.agentName));
    if (row.type === "session.usage_record" && isFields(data.usage)) {
      return [{ kind: "request", record: recordOf(row, data.usage, agents.get(row.agentId)) }];
    }
    if (row.agentId) return [];
    if (row.type === "session.compaction_complete") return [{ kind: "compaction" }];
    if (row.type === "tool.execution_start") {
      const tool = `${data.toolName}`;
      const input = attempt(() => parseInput(tool, data.arguments)) ?? {};
      const agent = tool === "task" ? `${input.agent_type}` : undefined;
      pending.set(data.toolCallId, { id: `${data.toolCallId}`, tool, input, cwd, agent });
    }
    const call = row.type === "tool.execution_complete" ? pending.get(data.toolCallId) : undefined;
    if (!call) return [];
    pending.delete(data.toolCallId);
    const output = asText(dig(data, "result", "content") ?? dig(data, "error", "message")) ?? "";
    return [{ kind: "tool", use: { ...call, output, failed: data.success === false } }];
  };

  return (row) => {
    if (!KNOWN_ROWS.test(`${row.type}`)) return undefined;
    const data = asFields(row.data);
    if (started) return eventsOf(row, data);
    started = true;
    cwd = asText(dig(data, "context", "cwd"));
    return [{ kind: "start", session: basename(dirname(path)), cwd }, ...eventsOf(row, data)];
  };
}

/** `modelDisplayName` is the parent's even for a subagent. `accounting` names the session that made the request. */
function recordOf(row: Fields, usage: Fields, agent: string | undefined): UsageRecord {
  const { sourceSessionId, sequence, usageId } = asFields(usage.accounting);
  return {
    id: sourceSessionId ? `${sourceSessionId} ${sequence} ${usageId}` : (asText(row.id) ?? Bun.randomUUIDv7()),
    time: Date.parse(`${row.timestamp}`),
    model: asText(usage.model) ?? "unknown",
    actor: row.agentId ? "worker" : "parent",
    agent,
    startedBy: asText(usage.parentToolCallId),
    tokens: splitInput(usage.inputTokens, usage.cacheWriteTokens, usage.cacheReadTokens, usage.outputTokens),
  };
}
