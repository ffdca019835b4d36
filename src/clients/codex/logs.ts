/** Codex's rollouts: one file a thread. A child's names the root session. */
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import type { LogEvent, Logs, Pending, RowReader, ToolUse } from "../../core/logs.ts";
import { attempt } from "../../lib/errors.ts";
import { filesIn } from "../../lib/settings-files.ts";
import { asFields, asList, asText, dig, type Fields } from "../../lib/values.ts";
import { textIn } from "../shared/conventions.ts";
import { parseInput } from "../shared/events.ts";
import { codexHome } from "./home.ts";
import { MAX_OUTPUT_BYTES } from "./hooks.ts";
import { codexTail } from "./rows.ts";

const KNOWN_ROWS =
  /^(session_meta|turn_context|world_state|event_msg|response_item|token_usage_record|compacted|inter_agent_\w+)$/;
const USAGE_MARKS = ['"session_meta"', '"token_usage_record"'];
const TOOL_MARKS = ['"CommandExecution"', '"FileChange"', '"spawn_agent"', '_call_output"', '"compacted"'];

export const codexLogs: Logs = {
  files: (env) =>
    ["sessions", "archived_sessions"].flatMap((folder) => filesIn("/", join(codexHome(env), folder), "**/*.jsonl")),
  marks: { usage: USAGE_MARKS, tools: [...USAGE_MARKS, ...TOOL_MARKS] },
  reader,
};

function reader(path: string): RowReader {
  /** The first `session_meta`. A forked child also holds its parent's. */
  let meta: Fields | undefined;
  const pending: Pending = new Map();

  const eventsOf = (row: Fields, payload: Fields): LogEvent[] => {
    const isChild = Boolean(dig(meta, "source", "subagent"));
    const tokens = codexTail.tokensOf(row);
    if (tokens) {
      const { agent_role: role, agent_path: name } = asFields(dig(meta, "source", "subagent", "thread_spawn"));
      const isWorker = payload.thread_id ? payload.thread_id !== payload.session_id : isChild;
      const record = {
        id: asText(payload.response_id) ?? Bun.randomUUIDv7(),
        time: Date.parse(`${row.timestamp}`),
        model: asText(payload.model) ?? "unknown",
        actor: isWorker ? "worker" : "parent",
        ...(isWorker && { agent: asText(role), startedBy: asText(name)?.split("/").at(-1) }),
        tokens,
      } as const;
      return [{ kind: "request", record }];
    }
    if (isChild) return [];
    if (row.type === "compacted") return [{ kind: "compaction" }];
    return usesIn(row, payload, pending).map((use) => ({ kind: "tool", use }));
  };

  return (row) => {
    if (!KNOWN_ROWS.test(`${row.type}`)) return undefined;
    const payload = asFields(row.payload);
    if (meta) return eventsOf(row, payload);
    meta = payload;
    const session = asText(meta.session_id ?? meta.id) ?? basename(path);
    return [{ kind: "start", session, cwd: asText(meta.cwd) }, ...eventsOf(row, payload)];
  };
}

/** Shell calls are made from scripts, so each is taken from the client's record of having run it. */
function usesIn(row: Fields, payload: Fields, pending: Pending): ToolUse[] {
  const item = asFields(payload.item);
  const plain = { id: `${item.id ?? payload.call_id}`, cwd: undefined, output: "" };
  if (item.type === "CommandExecution") {
    const cwd = attempt(() => fileURLToPath(`${item.cwd}`)) ?? asText(item.cwd);
    const output = textIn(item.aggregated_output).slice(0, MAX_OUTPUT_BYTES);
    return [
      {
        ...plain,
        tool: "bash",
        input: { command: asList(item.command).at(-1) },
        cwd,
        output,
        failed: item.exit_code !== 0,
      },
    ];
  }
  if (item.type === "FileChange") {
    return codexTail.editedPaths(row).map((edited) => ({ ...plain, tool: "edit", input: { path: edited } }));
  }
  // A call is logged before the usage of the request that made it, and its output after.
  if (payload.name === "spawn_agent") {
    const input = parseInput("spawn_agent", payload.arguments);
    const agent = asText(input.agent_type) ?? "default";
    pending.set(payload.call_id, {
      ...plain,
      id: asText(input.task_name) ?? plain.id,
      tool: "spawn_agent",
      input,
      agent,
    });
    return [];
  }
  const spawn = pending.get(payload.call_id);
  if (spawn && pending.delete(payload.call_id)) return [{ ...spawn, output: textIn(payload.output) }];
  // What a hook said in place of a command's output is only in the script's own output.
  const said = `${payload.type}`.endsWith("_call_output") ? textIn(payload.output).split("Script error:\n").at(-1) : "";
  return said ? [{ ...plain, tool: "exec", input: {}, output: said }] : [];
}
