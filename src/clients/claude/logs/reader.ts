/** Turns the rows of one transcript into events. */
import { basename, dirname, sep } from "node:path";
import type { ClientSetup, ContextText, LogEvent } from "../../../core/logs.ts";
import { readSettings } from "../../../lib/settings-files.ts";
import { asCount, asFields, asText, dig, type Fields, isFields } from "../../../lib/values.ts";
import type { RowReader } from "../../shared/logs/json-logs.ts";
import { decodeText, parseTime } from "../../shared/logs/texts.ts";
import { forgetInputs, forgetTexts, type PendingCalls } from "../../shared/logs/tool-calls.ts";
import { isAttendedEntrypoint } from "../entrypoints.ts";
import { readAttachmentTexts } from "./attachments.ts";
import { readCostState } from "./cost-state.ts";
import { type RowContext, readAnswer, readUserRow } from "./messages.ts";
import { Prefix } from "./prefix.ts";
import { readRefusal } from "./refusals.ts";
import { ClaudeRequests, type Worker } from "./requests.ts";

export interface TranscriptState {
  requests: ClaudeRequests;
  prefix: Prefix;
  pending: PendingCalls;
  agents: RowContext["agents"];
  setup: ClientSetup;
  /** The entrypoint that `setup` was taken from. The next fields are the folder and the model of the latest answer. */
  entrypoint?: unknown;
  cwd?: string;
  model?: string;
  /**
   * The events that wait for the first row that names a folder, which `start` needs. Undefined once `start` is emitted.
   */
  early: LogEvent[] | undefined;
}

const KNOWN_ROWS = new Set<unknown>(
  (
    "assistant user system progress attachment summary queue-operation file-history-snapshot pr-link last-prompt " +
    "custom-title ai-title agent-name tag mode permission-mode cost-state tools-used call-started atis-latch " +
    "api-request api-request-route api-request-shape api-request-blob bridge-session frame-link worktree-state"
  ).split(" "),
);

const BILLING = new Map<unknown, ClientSetup["billing"]>([
  ["key", "key"],
  ["login", "subscription"],
]);

export class TranscriptReader implements RowReader<TranscriptState> {
  private readonly state: TranscriptState;
  private readonly session: string;
  /** The metadata of a subagent's own file. Undefined for a main transcript. */
  private readonly meta: Fields | undefined;

  constructor(path: string, saved: TranscriptState | undefined) {
    const [outside = path, inside] = path.split(`${sep}subagents${sep}`);
    this.session = basename(outside, ".jsonl");
    this.meta = inside ? readSettings(dirname(path), `${basename(path, ".jsonl")}.meta.json`) : undefined;
    this.state = {
      requests: Object.assign(new ClaudeRequests(), saved?.requests),
      prefix: Object.assign(new Prefix(), saved?.prefix),
      pending: saved?.pending ?? new Map(),
      agents: saved?.agents ?? new Map(),
      setup: saved?.setup ?? {},
      entrypoint: saved?.entrypoint,
      cwd: saved?.cwd,
      model: saved?.model,
      early: saved ? saved.early : [],
    };
  }

  get hasStarted(): boolean {
    return this.state.early === undefined;
  }

  save(): TranscriptState {
    return { ...this.state, pending: forgetInputs(this.state.pending), early: this.state.early?.map(forgetTexts) };
  }

  read(row: Fields): LogEvent[] | undefined {
    const { state } = this;
    const { type } = row;
    if (!KNOWN_ROWS.has(type)) return undefined;
    const events = state.early ?? [];
    if (!this.meta && (type === "assistant" || type === "api-request-route" || state.early))
      this.readSetup(row, events);
    if (type === "progress") this.readProgress(row, events);
    else this.readStep(row, this.findWorker(row), events);

    if (!state.early) return events;
    if (!(row.cwd || type === "assistant" || type === "progress")) return [];
    state.early = undefined;
    state.cwd ??= asText(row.cwd);
    // A fork's first rows may still name the session that they were copied from.
    const session = (row.isSidechain === true && !this.meta && asText(row.sessionId)) || this.session;
    // The client logs HEAD when it is on no branch.
    const branch = row.gitBranch === "HEAD" ? undefined : asText(row.gitBranch);
    return [{ kind: "start", session, cwd: asText(row.cwd), branch, lacksStart: Boolean(row.parentUuid) }, ...events];
  }

  private findWorker(row: Fields): Worker | undefined {
    const { meta } = this;
    if (!meta && !row.isSidechain) return undefined;
    const thread = meta ? undefined : (asText(row.agentId) ?? "worker");
    return { agent: asText(meta?.agentType ?? row.attributionAgent), startedBy: asText(meta?.toolUseId), thread };
  }

  /** Older versions log a subagent's rows inside the parent's file. */
  private readProgress(row: Fields, events: LogEvent[]): void {
    const inner = (row.data as Fields | undefined)?.message;
    if (!isFields(inner)) return;
    this.state.cwd = asText(row.cwd) ?? this.state.cwd;
    const startedBy = asText(row.parentToolUseID);
    this.readStep(
      inner.timestamp ? inner : { ...inner, timestamp: row.timestamp },
      { agent: this.state.agents.get(startedBy), startedBy, thread: startedBy ?? "worker" },
      events,
    );
  }

  private readStep(row: Fields, worker: Worker | undefined, events: LogEvent[]): void {
    const { state } = this;
    const { type } = row;
    const thread = worker?.thread;
    if (type !== "assistant" && type !== "user") {
      events.push(...this.readRareRow(row, thread));
      return;
    }
    if (type === "assistant") state.cwd = asText(row.cwd) ?? state.cwd;
    const context = { events, pending: state.pending, agents: state.agents, thread, cwd: state.cwd };
    if (type === "user") {
      state.requests.noteInput(row, thread);
      readUserRow(row, context);
    } else if (isFields(row.message)) {
      this.readRequests(row, row.message, worker, events);
      readAnswer(row.message, context);
      const reading = row.isApiErrorMessage === true && readRefusal(row);
      if (reading) events.push({ kind: "limit", reading });
    }
  }

  private readRequests(row: Fields, message: Fields, worker: Worker | undefined, events: LogEvent[]): void {
    const { state } = this;
    const records = state.requests.read(row, message, worker);
    for (let index = 0; index < records.length; index++) {
      const record = records[index];
      if (!record) continue;
      if (!record.purpose && !record.thread) {
        if (state.prefix.changed)
          record.missReason ??= record.model === state.model ? "prefix_changed" : "model_switch";
        state.model = record.model;
      }
      events.push({ kind: "request", record });
      if (state.setup.hasTotals) events.push(this.changeSetup({ hasTotals: false }));
    }
  }

  private readRareRow(row: Fields, thread: string | undefined): LogEvent[] {
    const { prefix, requests } = this.state;
    const describe = (texts: ContextText[]): LogEvent[] => texts.map((text) => ({ kind: "text", text, thread }));
    if (row.subtype === "compact_boundary") {
      return [describeCompaction(row, thread), ...describe(thread ? [] : prefix.dropListings())];
    }
    switch (row.type) {
      case "attachment":
        if (dig(row.attachment, "type") === "prompt_snapshot")
          return describe(prefix.readSnapshot(asFields(row.attachment)));
        return describe(thread ? readAttachmentTexts(row) : prefix.readAttachment(row));
      case "api-request-shape":
        return describe(prefix.readShape(row));
      case "api-request":
        prefix.noteRequest(row);
        requests.noteInput(row, thread);
        return [];
      case "cost-state": {
        const total = this.meta ? undefined : readCostState(row, this.session);
        return total ? [{ kind: "total", total }, this.changeSetup({ hasTotals: true })] : [];
      }
      default:
        return [];
    }
  }

  private readSetup(row: Fields, events: LogEvent[]): void {
    const { state } = this;
    const { version, entrypoint } = row;
    const isNewVersion = typeof version === "string" && version !== state.setup.version;
    const isNewEntrypoint = typeof entrypoint === "string" && entrypoint !== state.entrypoint;
    const isRoute = row.type === "api-request-route";
    if (!isNewVersion && !isNewEntrypoint && !isRoute) return;
    if (isNewEntrypoint) state.entrypoint = entrypoint;
    events.push(
      this.changeSetup({
        ...(isNewVersion && { version }),
        ...(isNewEntrypoint && {
          interactive: isAttendedEntrypoint(entrypoint),
          inApp: (entrypoint !== "cli" && isAttendedEntrypoint(entrypoint)) || undefined,
        }),
        ...(isRoute && { billing: BILLING.get(row.credential), provider: asText(row.provider) }),
      }),
    );
  }

  private changeSetup(change: ClientSetup): LogEvent {
    this.state.setup = { ...this.state.setup, ...change };
    return { kind: "setup", setup: this.state.setup };
  }
}

function describeCompaction(row: Fields, thread: string | undefined): LogEvent {
  const { trigger, preTokens, postTokens } = asFields(row.compactMetadata);
  return {
    kind: "compaction",
    thread,
    id: decodeText(row.uuid),
    time: parseTime(row.timestamp) || undefined,
    trigger: trigger === "auto" || trigger === "manual" ? trigger : undefined,
    tokensBefore: asCount(preTokens),
    tokensAfter: asCount(postTokens),
  };
}
