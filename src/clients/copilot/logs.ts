/** Copilot CLI's event logs: one file a conversation, its subagents included. */
import { basename, dirname, join } from "node:path";
import type { LogEvent, Logs, Pending, RowReader } from "../../core/logs.ts";
import { attempt } from "../../lib/errors.ts";
import { filesIn } from "../../lib/settings-files.ts";
import { asCount, asFields, asText, dig, type Fields } from "../../lib/values.ts";
import { parseInput } from "../shared/events.ts";
import { copilotHome } from "./home.ts";
import { eventsOfContext } from "./logs/context.ts";
import { Requests } from "./logs/requests.ts";

const KNOWN_ROWS =
  /^(session|user|system|assistant|model|tool|external_tool|hook|subagent|custom_agent|skill|permission)\.|^abort$/;
const USAGE_MARKS = ['"session.', '"subagent.started"', '"assistant.message"'];
const CONTEXT_MARKS = ['"tool.execution_', '"user.message"', '"system.', '"skill.invoked"'];

export const copilotLogs: Logs = {
  folders: (env) => [copilotHome(env)],
  // Early versions kept a conversation in a file of its own name, with no folder.
  files: (env) =>
    ["*/events.jsonl", "*.jsonl"].flatMap((glob) =>
      filesIn("/", join(copilotHome(env), "session-state"), glob, { followSymlinks: true }),
    ),
  marks: [...USAGE_MARKS, ...CONTEXT_MARKS],
  reader,
};

function reader(path: string): RowReader {
  const requests = new Requests();
  const pending: Pending = new Map();
  let cwd: string | undefined;
  let lastWindow: number | undefined;
  let started = false;

  const readTool = (type: unknown, data: Fields): LogEvent[] => {
    if (type === "tool.execution_start") {
      const tool = `${data.toolName}`;
      const input = attempt(() => parseInput(tool, data.arguments)) ?? {};
      const agent = tool === "task" ? `${input.agent_type}` : undefined;
      pending.set(data.toolCallId, { id: `${data.toolCallId}`, tool, input, cwd, agent });
    }
    const call = type === "tool.execution_complete" ? pending.get(data.toolCallId) : undefined;
    if (!call) return [];
    pending.delete(data.toolCallId);
    const output = asText(dig(data, "result", "content") ?? dig(data, "error", "message")) ?? "";
    return [{ kind: "tool", use: { ...call, output, failed: data.success === false } }];
  };

  return (row) => {
    if (!KNOWN_ROWS.test(`${row.type}`)) return undefined;
    const data = asFields(row.data);
    cwd = asText(row.type === "session.context_changed" ? data.cwd : dig(data, "context", "cwd")) ?? cwd;
    // Before subagents had ids, their rows named the call that started them.
    const thread = asText(row.agentId ?? data.parentToolCallId);
    const context = [...eventsOfContext(row.type, data), ...readTool(row.type, data)];
    const own = thread ? context.map((event) => ({ ...event, thread })) : context;
    const requested = requests.read(row, data);
    // A compaction's request comes before the compaction. Any other comes after the text that its row describes.
    const events = row.type === "session.compaction_complete" ? [...requested, ...own] : [...own, ...requested];
    const contextWindow = thread ? undefined : asCount(dig(data, "usage", "maxPromptTokens"));
    if (contextWindow && contextWindow !== lastWindow) events.push({ kind: "setup", setup: { contextWindow } });
    lastWindow = contextWindow ?? lastWindow;
    if (started) return events;
    started = true;
    const session = basename(path) === "events.jsonl" ? basename(dirname(path)) : basename(path, ".jsonl");
    return [
      { kind: "start", session, cwd, remote: asText(dig(data, "context", "repository")) },
      { kind: "setup", setup: { version: asText(data.copilotVersion) } },
      ...events,
    ];
  };
}
