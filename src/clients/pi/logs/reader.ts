/** Turns the rows of one session's log into events. The rows form a tree, and every branch of it was billed. */
import { basename, dirname, sep } from "node:path";
import type { LogEvent, Purpose, UsageRecord } from "../../../core/logs.ts";
import { forEachRow } from "../../../lib/json-lines.ts";
import { asCount, asText, type Fields, isFields } from "../../../lib/values.ts";
import type { RowReader } from "../../shared/logs/json-logs.ts";
import { joinTexts, parseTime } from "../../shared/logs/texts.ts";
import { forgetInputs } from "../../shared/logs/tool-calls.ts";
import { addText, type ContextState, readMessage, startContext } from "./messages.ts";
import { parseSessionName } from "./names.ts";
import { type ModelCaller, readUsage } from "./requests.ts";

export interface SessionState {
  /** Undefined before the first row. Null for a file that is no session, such as an extension's own. */
  context: ContextState | null | undefined;
  /** The provider that the conversation's setup names. */
  provider?: string;
  /** The id of the latest row. */
  lastRow?: string;
  /** A hash of the latest summary. */
  summary?: number;
}

/** The id of each row, and the id of the request that the row follows on its own branch. */
interface RowTree {
  rows: unknown[];
  steps: (string | undefined)[];
}

/** Providers that are paid by a plan. Copilot, and pi's login to a Claude plan, are billed by the token. */
const PLANS = /^(openai-codex|google-(ai-ultra|gemini-cli|antigravity)|opencode-go)$|-(token-plan|coding)\b/;
const SPLIT_TURN = "\n\n---\n\n**Turn Context (split turn):**";
const NO_HISTORY = "No prior history.";

export class SessionReader implements RowReader<SessionState> {
  private readonly state: SessionState;
  /** The tree is not saved, so a resumed reading has none until a branch needs it. */
  private tree: RowTree | undefined;

  constructor(
    private readonly path: string,
    saved: SessionState | undefined,
  ) {
    this.state = saved ?? { context: undefined };
    this.tree = saved ? undefined : { rows: [], steps: [] };
  }

  get hasStarted(): boolean {
    return this.state.context !== undefined;
  }

  save(): SessionState {
    const { context } = this.state;
    return { ...this.state, context: context && { ...context, pending: forgetInputs(context.pending) } };
  }

  read(row: Fields): LogEvent[] | undefined {
    const { state } = this;
    const events = state.context === undefined ? this.start(row) : [];
    const { context } = state;
    if (!context || row.type === "session") return events;
    this.followParent(row, context, events);
    const isKnown = this.readRow(row, context, events);
    if (typeof row.id === "string") {
      state.lastRow = row.id;
      this.tree?.rows.push(row.id);
      this.tree?.steps.push(context.step);
    }
    const { provider, actor } = context.caller;
    if (provider !== state.provider && actor === "parent" && events.some(({ kind }) => kind === "request")) {
      state.provider = provider;
      events.push({ kind: "setup", setup: { provider, billing: PLANS.test(`${provider}`) ? "subscription" : "key" } });
    }
    return isKnown || events.length > 0 ? events : undefined;
  }

  /** A log whose header is lost is still known by its name. */
  private start(row: Fields): LogEvent[] {
    const isHeader = row.type === "session";
    const own = (isHeader && asText(row.id)) || parseSessionName(basename(this.path))?.id;
    const parent = dirname(this.path).split(sep).map(parseSessionName).find(Boolean)?.id;
    const cwd = isHeader ? asText(row.cwd) : undefined;
    const caller: ModelCaller = {
      provider: undefined,
      model: "unknown",
      actor: parent ? "worker" : "parent",
      effort: asText(row.thinkingLevel),
    };
    this.state.context = own ? startContext(caller, cwd) : null;
    return own ? [{ kind: "start", session: parent ?? own, cwd, lacksStart: !isHeader }] : [];
  }

  /** A row that does not follow the one before it starts a branch. A row whose parent is lost is taken to follow on. */
  private followParent({ parentId }: Fields, context: ContextState, events: LogEvent[]): void {
    const { lastRow } = this.state;
    if (parentId === undefined || lastRow === undefined || parentId === lastRow) return;
    this.tree ??= this.readTree(lastRow);
    const parent = this.tree.rows.lastIndexOf(parentId);
    if (parent < 0 && parentId !== null) return;
    context.step = this.tree.steps[parent];
    events.push({ kind: "branch", after: context.step });
  }

  /** Reads the log again, up to the row with the id `last`. */
  private readTree(last: string): RowTree {
    const reader = new SessionReader(this.path, undefined);
    forEachRow(this.path, ['"type"'], (row) => {
      if (row) reader.read(row);
      return reader.state.lastRow !== last;
    });
    return reader.tree as RowTree;
  }

  /** Reads a row, and returns false if it is of an unknown kind. */
  private readRow(row: Fields, context: ContextState, events: LogEvent[]): boolean {
    const { caller } = context;
    switch (row.type) {
      case "message":
        if (isFields(row.message)) readMessage(row.message, row.timestamp, context, events);
        return true;
      case "compaction":
        this.readCompaction(row, context, events);
        return true;
      case "branch_summary":
        addAside(row, caller, "compaction", events);
        addText("compaction", "summary", joinTexts(row.summary).length, context, events);
        return true;
      case "usage":
        readUsageRow(row, caller, events);
        return true;
      case "custom_message":
        addText("other", "hook", joinTexts(row.content).length, context, events);
        return true;
      case "model_change":
        caller.provider = asText(row.provider);
        caller.model = asText(row.modelId) ?? "unknown";
        return true;
      case "thinking_level_change":
        caller.effort = asText(row.thinkingLevel);
        return true;
      default:
        return ["context_edit", "custom", "label", "session_info"].includes(row.type as string);
    }
  }

  /**
   * A cut inside a turn takes two requests, which the row adds up: one for the turn's start, and one for the history
   * before that turn, unless there is none since the last summary.
   */
  private readCompaction(row: Fields, context: ContextState, events: LogEvent[]): void {
    const summary = asText(row.summary) ?? "";
    const split = summary.lastIndexOf(SPLIT_TURN);
    const history = summary.slice(0, split);
    const isTwo = split >= 0 && history !== NO_HISTORY && Bun.hash.crc32(history) !== this.state.summary;
    this.state.summary = Bun.hash.crc32(summary);
    const record = addAside(row, context.caller, "compaction", events);
    if (record && isTwo) record.requests = 2;
    const time = parseTime(row.timestamp) || undefined;
    events.push({ kind: "compaction", id: `${time}`, time, tokensBefore: asCount(row.tokensBefore) });
    addText("compaction", "summary", summary.length, context, events);
    context.step = undefined;
  }
}

/** A ping repeats the conversation's latest request. Any other such row is an extension's. */
function readUsageRow(row: Fields, caller: ModelCaller, events: LogEvent[]): void {
  if (row.kind === "cache_warm") return void addAside(row, caller, "ping", events);
  const other = { provider: asText(row.provider), model: asText(row.model) ?? "unknown", actor: caller.actor };
  if (row.kind === "subagent") addAside(row, { ...other, actor: "worker", thread: `${row.id}` }, "unitemised", events);
  else addAside(row, other, "side", events);
}

/** The row of a summary names no model, and pi asks the conversation's. */
function addAside(row: Fields, caller: ModelCaller, purpose: Purpose, events: LogEvent[]): UsageRecord | undefined {
  const time = parseTime(row.timestamp);
  const record = readUsage(row.usage, caller, time, `${time}:${row.id}`);
  if (!record) return undefined;
  record.purpose = purpose;
  events.push({ kind: "request", record });
  return record;
}
