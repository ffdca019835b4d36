/** Codex's rollouts: one file a thread. The threads that a conversation starts are its workers. */
import { basename, join } from "node:path";
import type { ClientSetup, LogEvent, Logs, RowReader } from "../../core/logs.ts";
import { filesIn } from "../../lib/settings-files.ts";
import { asCount, asFields, asText, dig, type Env, type Fields } from "../../lib/values.ts";
import { setPrefix } from "../shared/context-text.ts";
import { codexHome } from "./home.ts";
import { isFromModel, textsOfCompaction, textsOfItem } from "./logs/context.ts";
import { Requests } from "./logs/requests.ts";
import { findRootThread } from "./logs/threads.ts";
import { ToolCalls } from "./logs/tools.ts";

const KNOWN_ROWS =
  /^(session_meta|turn_context|world_state|event_msg|response_item|token_usage_record|compacted|inter_agent_\w+)$/;
const TURN_MARKS = ['"session_meta"', '"task_started"', '"turn_context"', '"thread_settings', '_review_mode"'];
const ITEM_MARKS = [
  '"response_item"',
  '"token_',
  '"CommandExecution"',
  '"FileChange"',
  '"turn_aborted"',
  '"compacted"',
];

export const codexLogs: Logs = {
  folders: (env) => [codexHome(env)],
  files: listRollouts,
  marks: [...ITEM_MARKS, ...TURN_MARKS],
  reader,
};

/** While Codex compresses or restores a rollout, both forms exist. It appends only to the plain one. */
function listRollouts(env: Env): string[] {
  const paths = ["sessions", "archived_sessions"].flatMap((folder) =>
    filesIn("/", join(codexHome(env), folder), "**/*.{jsonl,jsonl.zst}", { followSymlinks: true }),
  );
  const all = new Set(paths);
  return paths.filter((path) => !(path.endsWith(".zst") && all.has(path.slice(0, -".zst".length))));
}

function reader(path: string): RowReader {
  let thread: Thread | undefined;
  return (row) => {
    if (!KNOWN_ROWS.test(`${row.type}`)) return undefined;
    if (thread) return thread.read(row);
    // The file's name ends with its thread's id, which serves where the first row is lost.
    const id = basename(path).replace(/^rollout-[\d-]{10}T[\d-]{9}|\.jsonl(\.zst)?$/g, "");
    const meta: Fields = { id, ...(row.type === "session_meta" && asFields(row.payload)) };
    thread = new Thread(meta);
    const remote = asText(dig(meta, "git", "repository_url"));
    const base = asText(dig(meta, "base_instructions", "text")) ?? "";
    return [
      { kind: "start", session: findRootThread(path, meta) ?? id, cwd: asText(meta.cwd), remote },
      ...(meta.source && !dig(meta, "source", "subagent") ? [describeSetup(meta)] : []),
      ...setPrefix("system", "base_instructions", base.length),
      ...thread.read(row),
    ];
  };
}

function describeSetup({ cli_version: version, source, originator }: Fields): LogEvent {
  const interactive = source !== "exec" && source !== "mcp" && originator !== "codex_exec";
  return { kind: "setup", setup: { version: asText(version), interactive } };
}

/** Reads one rollout's rows, and puts their events in the order in which they reached the model. */
class Thread {
  private readonly requests: Requests;
  private readonly tools = new ToolCalls();
  /** An answer, and often its tools' results, are logged before the usage of its request. They wait here for it. */
  private held: LogEvent[] | undefined;
  private setup: ClientSetup = {};

  constructor(meta: Fields) {
    this.requests = new Requests(meta);
  }

  read(row: Fields): LogEvent[] {
    const payload = asFields(row.payload);
    const type = row.type === "event_msg" ? payload.type : row.type;
    if (type === "response_item") return this.readItem(payload);
    if (type === "item_completed") return this.hold(this.tools.readExecution(row));
    if (type === "compacted") {
      this.requests.markCompaction(payload);
      return [...this.release(), { kind: "compaction" }, ...textsOfCompaction(payload)];
    }
    if (type === "turn_aborted" && !this.requests.isInherited) return [...this.release(), { kind: "interruption" }];

    const events = type === "token_count" ? this.readSetup(payload) : [];
    const requested = this.requests.read(type, row, payload);
    if (requested.length > 0 || type === "task_started") events.push(...requested, ...this.release());
    return events;
  }

  private readItem(item: Fields): LogEvent[] {
    if (isFromModel(item)) {
      this.requests.hasAnswer = true;
      if (!this.requests.isInherited) this.held ??= [];
    }
    return this.hold([...textsOfItem(item), ...this.tools.readItem(item)]);
  }

  /** Only a ChatGPT plan has rate limits with a share used. Their absence proves nothing. */
  private readSetup({ rate_limits: limits, info }: Fields): LogEvent[] {
    const billing = dig(limits, "primary") || dig(limits, "plan_type") ? "subscription" : this.setup.billing;
    const contextWindow = asCount(dig(info, "model_context_window")) ?? this.setup.contextWindow;
    if (billing === this.setup.billing && contextWindow === this.setup.contextWindow) return [];
    this.setup = { ...(billing && { billing }), ...(contextWindow && { contextWindow }) };
    return [{ kind: "setup", setup: this.setup }];
  }

  private hold(events: LogEvent[]): LogEvent[] {
    this.held?.push(...events);
    return this.held ? [] : events;
  }

  private release(): LogEvent[] {
    const events = this.held ?? [];
    this.held = undefined;
    return events;
  }
}
