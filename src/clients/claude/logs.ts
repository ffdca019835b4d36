/** Claude Code's transcripts: one file a conversation, and one for each subagent. */
import { basename, dirname, join, resolve, sep } from "node:path";
import type { LogEvent, Logs, Pending, RowReader, UsageRecord } from "../../core/logs.ts";
import { homeOf } from "../../lib/home.ts";
import { filesIn, readSettings } from "../../lib/settings-files.ts";
import { asFields, asList, asText, dig, type Env, type Fields, isFields } from "../../lib/values.ts";
import { textIn } from "../shared/conventions.ts";
import { tokensOf } from "./rows.ts";

const KNOWN_ROWS = new Set<unknown>(
  (
    "assistant user system progress attachment summary queue-operation file-history-snapshot pr-link last-prompt " +
    "custom-title ai-title agent-name tag mode permission-mode cost-state tools-used call-started atis-latch " +
    "api-request api-request-route api-request-shape api-request-blob"
  ).split(" "),
);

export const claudeLogs: Logs = {
  files: (env) => homes(env).flatMap((home) => filesIn(home, join(home, "projects"), "**/*.jsonl")),
  marks: { usage: ['"usage"'], tools: ['"usage"', '"tool_use', "compact_boundary"] },
  reader,
  isFiledUnder: (path, root) => path.split(sep).includes(root.replace(/[^a-z\d]/gi, "-")),
};

/** The variable may list several folders, as other usage tools allow. */
function homes(env: Env): string[] {
  const named = env.CLAUDE_CONFIG_DIR?.split(",").map((folder) => folder.trim());
  if (named?.some(Boolean)) return [...new Set(named.filter(Boolean).map((folder) => resolve(folder)))];
  return [join(homeOf(env), ".claude"), join(env.XDG_CONFIG_HOME || join(homeOf(env), ".config"), "claude")];
}

function reader(path: string, withTools: boolean): RowReader {
  const [outside = path, inside] = path.split(`${sep}subagents${sep}`);
  const meta = inside ? readSettings(dirname(path), `${basename(path, ".jsonl")}.meta.json`) : {};
  const pending: Pending = new Map();
  let started = false;

  const eventsOf = (row: Fields): LogEvent[] => {
    if (row.type === "progress") {
      // Older versions log a subagent's requests inside the parent's file.
      const startedBy = asText(row.parentToolUseID);
      const inner = asFields(asFields(row.data).message);
      return requestIn(inner, inner.timestamp ?? row.timestamp, { agent: pending.get(startedBy)?.agent, startedBy });
    }
    if (inside || row.isSidechain) {
      const agent = asText(meta.agentType ?? row.attributionAgent);
      return requestIn(row, row.timestamp, { agent, startedBy: asText(meta.toolUseId) });
    }
    if (row.subtype === "compact_boundary") return [{ kind: "compaction" }];
    if (row.type === "user") return resultsIn(row, pending);
    noteCalls(row, pending, withTools);
    return requestIn(row, row.timestamp);
  };

  return (row) => {
    if (!KNOWN_ROWS.has(row.type)) return undefined;
    if (started || !(row.cwd || row.type === "assistant" || row.type === "progress")) return eventsOf(row);
    started = true;
    // A fork's first rows may still name the session that they were copied from.
    const session = (row.isSidechain === true && !inside && asText(row.sessionId)) || basename(outside, ".jsonl");
    return [{ kind: "start", session, cwd: asText(row.cwd) }, ...eventsOf(row)];
  };
}

function requestIn(row: Fields, timestamp: unknown, worker?: Pick<UsageRecord, "agent" | "startedBy">): LogEvent[] {
  const message = asFields(row.message);
  const tokens = row.type === "assistant" ? tokensOf(message) : undefined;
  if (!tokens) return [];
  const record: UsageRecord = {
    id: asText(message.id ?? row.requestId ?? row.uuid) ?? Bun.randomUUIDv7(),
    time: Date.parse(`${timestamp}`),
    model: asText(message.model) ?? "unknown",
    actor: worker ? "worker" : "parent",
    agent: worker?.agent,
    startedBy: worker?.startedBy,
    tokens,
  };
  return [{ kind: "request", record }];
}

/** Without tools no result is read, so only the calls that name a subagent are kept. */
function noteCalls(row: Fields, pending: Pending, withTools: boolean): void {
  for (const block of asList(asFields(row.message).content)) {
    if (!isFields(block) || block.type !== "tool_use") continue;
    const [tool, input] = [`${block.name}`, asFields(block.input)];
    const agent = tool === "Agent" || tool === "Task" ? (asText(input.subagent_type) ?? "general-purpose") : undefined;
    if (withTools || agent) pending.set(block.id, { id: `${block.id}`, tool, input, cwd: asText(row.cwd), agent });
  }
}

function resultsIn(row: Fields, pending: Pending): LogEvent[] {
  return asList(asFields(row.message).content).flatMap((item): LogEvent[] => {
    const { tool_use_id: id, content, is_error: failed } = asFields(item);
    const call = pending.get(id);
    if (!call) return [];
    pending.delete(id);
    const text = asText(dig(row, "toolUseResult", "file", "content"));
    return [{ kind: "tool", use: { ...call, output: textIn(content), text, failed: failed === true } }];
  });
}
