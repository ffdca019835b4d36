/** Reads one rollout's rows, and puts their events in the order in which they reached the model. */
import { basename } from "node:path";
import type { ClientSetup, LogEvent } from "../../../core/logs.ts";
import { asCount, asFields, asText, dig, type Fields } from "../../../lib/values.ts";
import { setPrefix } from "../../shared/logs/context-text.ts";
import type { RowReader } from "../../shared/logs/json-logs.ts";
import { forgetTexts } from "../../shared/logs/tool-calls.ts";
import { isFromModel, readCompactionTexts, readItemTexts } from "./context.ts";
import { type LatestReadings, readLimits, readRefusal } from "./limits.ts";
import { CodexRequests } from "./requests.ts";
import { findRootThread } from "./threads.ts";
import { ToolCalls } from "./tools.ts";

export interface RolloutState {
  hasStarted: boolean;
  requests: CodexRequests;
  tools: ToolCalls;
  /**
   * The events that wait for their request. An answer, and often its tools' results, are logged before the request's
   * usage.
   */
  held: LogEvent[] | undefined;
  setup: ClientSetup;
  limits: LatestReadings;
}

const KNOWN_ROWS = new Set<unknown>(
  "session_meta turn_context world_state event_msg response_item token_usage_record compacted".split(" "),
);

export class RolloutReader implements RowReader<RolloutState> {
  hasStarted: boolean;
  private readonly requests: CodexRequests;
  private readonly tools: ToolCalls;
  private held: RolloutState["held"];
  private setup: ClientSetup;
  private readonly limits: LatestReadings;

  constructor(
    private readonly path: string,
    saved: RolloutState | undefined,
  ) {
    this.hasStarted = saved?.hasStarted ?? false;
    this.requests = Object.assign(new CodexRequests(), saved?.requests);
    this.tools = Object.assign(new ToolCalls(), saved?.tools);
    this.held = saved?.held;
    this.setup = saved?.setup ?? {};
    this.limits = saved?.limits ?? new Map();
  }

  save(): RolloutState {
    const { hasStarted, requests, tools, held, setup, limits } = this;
    return { hasStarted, requests, tools: tools.forgetTexts(), held: held?.map(forgetTexts), setup, limits };
  }

  read(row: Fields): LogEvent[] | undefined {
    if (!KNOWN_ROWS.has(row.type) && !/^inter_agent_\w+$/.test(`${row.type}`)) return undefined;
    return this.hasStarted ? this.readRow(row) : [...this.start(row), ...this.readRow(row)];
  }

  private start(row: Fields): LogEvent[] {
    // The file's name ends with its thread's id, which serves where the first row is lost.
    const id = basename(this.path).replace(/^rollout-[\d-]{10}T[\d-]{9}|\.jsonl(\.zst)?$/g, "");
    const meta: Fields = { id, ...(row.type === "session_meta" && asFields(row.payload)) };
    this.hasStarted = true;
    this.requests.start(meta);
    const remote = asText(dig(meta, "git", "repository_url"));
    const branch = asText(dig(meta, "git", "branch"));
    const base = asText(dig(meta, "base_instructions", "text")) ?? "";
    return [
      { kind: "start", session: findRootThread(this.path, meta) ?? id, cwd: asText(meta.cwd), remote, branch },
      ...(meta.source && !dig(meta, "source", "subagent") ? [describeSetup(meta)] : []),
      ...setPrefix("system", "base_instructions", base.length),
    ];
  }

  private readRow(row: Fields): LogEvent[] {
    const payload = asFields(row.payload);
    const type = row.type === "event_msg" ? payload.type : row.type;
    if (type === "response_item") return this.readItem(row, payload);
    if (type === "item_completed") return this.hold(this.tools.readExecution(row));
    if (type === "compacted") {
      const marked = this.requests.markCompaction(payload);
      return [...marked, ...this.release(), { kind: "compaction" }, ...readCompactionTexts(payload)];
    }
    if (type === "turn_aborted" && !this.requests.isInherited) return [...this.release(), { kind: "interruption" }];
    if (type === "task_complete" || type === "error")
      return this.requests.isInherited ? [] : readRefusal(row, type === "error" ? payload : payload.error, this.limits);

    const events = type === "token_count" ? this.readSetup(payload) : [];
    if (type === "token_count" && !this.requests.isInherited)
      events.push(...readLimits(row, payload.rate_limits, this.limits));
    const requested = this.requests.read(type, row, payload);
    return requested.length > 0 || type === "task_started" ? events.concat(requested, this.release()) : events;
  }

  private readItem(row: Fields, item: Fields): LogEvent[] {
    const isAnswer = isFromModel(item);
    this.requests.noteItem(row, isAnswer);
    if (isAnswer && !this.requests.isInherited) this.held ??= [];
    return this.hold(readItemTexts(item).concat(this.tools.readItem(item)));
  }

  /**
   * Reads how the user pays. Only a ChatGPT plan has rate limits with a share used, but their absence proves nothing.
   */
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

function describeSetup({ cli_version: version, source, originator }: Fields): LogEvent {
  const interactive = source !== "exec" && source !== "mcp" && originator !== "codex_exec";
  return { kind: "setup", setup: { version: asText(version), interactive } };
}
