/** Claude Code's transcripts: one file a conversation, and one for each subagent. */
import { basename, dirname, join, resolve, sep } from "node:path";
import type { LogEvent, RowReader, ToolUse, UsageLog, UsageRecord } from "../../usage/types.ts";
import { asFields, asList, asText, dig, type Env, type Fields } from "../../values.ts";
import { textIn } from "../conventions.ts";
import { clientHome, homeOf } from "../home.ts";
import { filesIn, readSettings } from "../settings.ts";
import { tokensOf } from "./rows.ts";

export const claudeHome = clientHome("CLAUDE_CONFIG_DIR", ".claude");

const KNOWN_ROWS = new Set(
  (
    "assistant user system progress attachment summary queue-operation file-history-snapshot pr-link last-prompt " +
    "custom-title ai-title agent-name tag mode permission-mode cost-state tools-used call-started atis-latch " +
    "api-request api-request-route api-request-shape api-request-blob"
  ).split(" "),
);

export const claudeUsage: UsageLog = {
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

function reader(path: string): RowReader {
  const [outside = path, inside] = path.split(`${sep}subagents${sep}`);
  const meta = inside ? readSettings(dirname(path), `${basename(path, ".jsonl")}.meta.json`) : {};
  const worker = { agent: asText(meta.agentType), startedBy: asText(meta.toolUseId) };
  const pending = new Map<unknown, Omit<ToolUse, "output">>();
  let started = false;

  return (row) => {
    if (!KNOWN_ROWS.has(`${row.type}`)) return undefined;
    const events: LogEvent[] = [];
    if (!started && (row.cwd || row.type === "assistant" || row.type === "progress")) {
      started = true;
      // A fork's first rows may still name the session that they were copied from.
      const session = row.isSidechain && !inside ? asText(row.sessionId) : undefined;
      events.push({ kind: "start", session: session ?? basename(outside, ".jsonl"), cwd: asText(row.cwd) });
    }
    if (row.type === "progress") {
      // Older versions log a subagent's requests inside the parent's file.
      const startedBy = asText(row.parentToolUseID);
      const inner = { timestamp: row.timestamp, ...asFields(dig(row, "data", "message")) };
      events.push(...requestIn(inner, { actor: "worker", agent: pending.get(startedBy)?.agent, startedBy }));
    } else if (inside || row.isSidechain) {
      events.push(
        ...requestIn(row, { actor: "worker", ...worker, agent: worker.agent ?? asText(row.attributionAgent) }),
      );
    } else if (row.subtype === "compact_boundary") {
      events.push({ kind: "compaction" });
    } else {
      events.push(...requestIn(row, { actor: "parent" }), ...toolsIn(row, pending));
    }
    return events;
  };
}

function requestIn(row: Fields, who: Pick<UsageRecord, "actor" | "agent" | "startedBy">): LogEvent[] {
  const message = asFields(row.message);
  const tokens = row.type === "assistant" ? tokensOf(message) : undefined;
  if (!tokens) return [];
  const id = asText(message.id ?? row.requestId ?? row.uuid) ?? Bun.randomUUIDv7();
  const model = asText(message.model) ?? "unknown";
  return [{ kind: "request", record: { id, time: Date.parse(`${row.timestamp}`), model, ...who, ...tokens } }];
}

/** A call waits in `pending` for the row that has its result. */
function toolsIn(row: Fields, pending: Map<unknown, Omit<ToolUse, "output">>): LogEvent[] {
  return asList(dig(row, "message", "content")).flatMap((item): LogEvent[] => {
    const block = asFields(item);
    if (block.type === "tool_use") {
      const [tool, input] = [`${block.name}`, asFields(block.input)];
      const agent =
        tool === "Agent" || tool === "Task" ? (asText(input.subagent_type) ?? "general-purpose") : undefined;
      pending.set(block.id, { id: `${block.id}`, tool, input, cwd: asText(row.cwd), agent });
    }
    const call = block.type === "tool_result" ? pending.get(block.tool_use_id) : undefined;
    if (!call) return [];
    pending.delete(block.tool_use_id);
    const text = asText(dig(row, "toolUseResult", "file", "content"));
    return [{ kind: "tool", use: { ...call, output: textIn(block.content), text, failed: block.is_error === true } }];
  });
}
