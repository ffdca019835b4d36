/**
 * Finds each request in a rollout once. Newer versions write a `token_usage_record` for it. All versions write
 * `token_count` events, which repeat, and whose running totals a fork inherits and a resume can reset.
 */
import type { LogEvent, UsageRecord } from "../../../core/logs.ts";
import { type BillingTerms, promptSize, type Tokens } from "../../../core/prices.ts";
import { asCount, asFields, asText, dig, type Fields, isFields } from "../../../lib/values.ts";
import { addText, CHARACTERS_PER_TOKEN } from "../../shared/logs/context-text.ts";
import { decodeText, parseTime } from "../../shared/logs/texts.ts";
import { tokensOf } from "../rows.ts";
import { isOlderThanThread, readSpawn } from "./threads.ts";

const COUNTERS = [
  "input_tokens",
  "cached_input_tokens",
  "cache_write_input_tokens",
  "output_tokens",
  "reasoning_output_tokens",
];
export const TIERS = new Map<unknown, BillingTerms["tier"]>([
  ["priority", "priority"],
  ["fast", "priority"],
  ["ultrafast", "ultrafast"],
  ["flex", "flex"],
]);

export class CodexRequests {
  /** The rows being read are a fork's copy of its parent's history, under new timestamps. */
  isInherited = false;
  /** The model has written something in this file. */
  private hasAnswer = false;
  /** What the file's first row says of its thread. */
  private thread: { id?: unknown; pointsToHistory?: boolean; isWorker?: boolean } & Pick<
    UsageRecord,
    "agent" | "startedBy"
  > = {};
  /** The time of the latest item that the model did not write. */
  private inputTime: number | undefined;
  /** The time of the input item that the current answer followed. */
  private sent: number | undefined;
  /** The oldest thread whose history this one holds. With the turn and the totals, it identifies a `token_count`. */
  private origin: unknown;
  private turn: unknown;
  private resets = 0;
  private totals: number[] | undefined;
  private model = "unknown";
  private effort: string | undefined;
  private tier: BillingTerms["tier"];
  /** During a review, older versions copy the review thread's counts into this one. */
  private isReviewing = false;
  /** A usage record whose `token_count` is still to come. */
  private awaited: Tokens | undefined;
  private lastId: string | undefined;

  start(meta: Fields): void {
    const subagent = dig(meta, "source", "subagent");
    const { agent_role: role, agent_path: path } = readSpawn(meta);
    this.origin = meta.forked_from_id ?? meta.id;
    this.thread = {
      id: meta.id,
      pointsToHistory: Boolean(meta.history_base),
      isWorker: Boolean(subagent),
      agent: asText(role ?? dig(subagent, "other") ?? subagent),
      startedBy: asText(path ?? meta.id)
        ?.split("/")
        .at(-1),
    };
  }

  noteItem({ timestamp }: Fields, isFromModel: boolean): void {
    if (!isFromModel) this.inputTime = parseTime(timestamp);
    else [this.hasAnswer, this.sent] = [true, this.sent ?? this.inputTime];
  }

  read(type: unknown, row: Fields, payload: Fields): LogEvent[] {
    if (type === "token_usage_record") {
      this.awaited = tokensOf(payload.usage);
      return this.describe(
        asText(payload.response_id) ?? this.identify(row, payload.usage),
        row,
        payload,
        payload.usage,
      );
    }
    if (type === "token_count" && !this.isReviewing) return this.readCount(row, asFields(payload.info));
    if (type === "session_meta" && payload.id !== this.thread.id) this.origin = payload.forked_from_id ?? payload.id;
    if (type === "entered_review_mode") this.isReviewing = true;
    if (type === "exited_review_mode" || type === "turn_context") this.isReviewing = false;
    if (type === "task_started" || type === "turn_context") this.enterTurn(payload.turn_id);
    if (type === "turn_context") this.applySettings(payload);
    if (type === "thread_settings_applied")
      this.applySettings({ service_tier: null, ...asFields(payload.thread_settings) });
    return [];
  }

  /**
   * Marks the previous request as a compaction, which only the `compacted` row shows. A server-side one may log no
   * usage.
   */
  markCompaction({ compaction_response_id: named, message }: Fields): LogEvent[] {
    const id = this.lastId;
    this.lastId = undefined;
    const isMarked = id && (named ? named === id : decodeText(message));
    return isMarked ? [{ kind: "amendment", id, change: { purpose: "compaction" } }] : [];
  }

  /** Makes an id for a usage record that has none. */
  private identify({ timestamp }: Fields, usage: unknown): string {
    return [this.origin, timestamp, ...readCounts(usage)].join(" ");
  }

  private enterTurn(turn: unknown): void {
    if (turn !== this.turn) this.sent = undefined;
    this.turn = turn ?? this.turn;
    this.isInherited = this.origin !== this.thread.id && isOlderThanThread(this.turn, this.thread.id);
  }

  private applySettings(settings: Fields): void {
    const mode = dig(settings, "collaboration_mode", "settings", "reasoning_effort");
    this.model = asText(settings.model) ?? this.model;
    this.effort = asText(settings.effort ?? settings.reasoning_effort ?? mode);
    if ("service_tier" in settings) this.tier = TIERS.get(settings.service_tier);
  }

  private readCount(row: Fields, info: Fields): LogEvent[] {
    const { total_token_usage: given, last_token_usage: last } = info;
    if (!isFields(given) && !isFields(last)) return [];
    const [before, totals] = [this.totals, readCounts(given ?? last)];
    this.totals = totals;
    const growth = totals.map((count, index) => count - (before?.[index] ?? 0));
    if (growth.every((count) => count === 0)) return [];
    // A fork that points to its parent's history, and does not copy it, can open by repeating the parent's last count.
    if (!before && this.thread.pointsToHistory && !this.hasAnswer && !this.awaited) return [];
    const wasReset = growth.some((count) => count < 0);
    if (wasReset) this.resets++;

    const usage = last ?? (wasReset ? given : Object.fromEntries(COUNTERS.map((name, index) => [name, growth[index]])));
    const isRecorded = this.awaited && promptSize(this.awaited) === countOf(usage, "input_tokens");
    this.awaited = undefined;
    if (isRecorded) return [];
    return this.describe([this.origin, this.turn, this.resets, ...totals].join(" "), row, info, usage);
  }

  /**
   * Makes the events for a request and for the reasoning that it adds to the context, which the log has only encrypted.
   */
  private describe(id: string, row: Fields, source: Fields, usage: unknown): LogEvent[] {
    const tokens = tokensOf(usage);
    if (!tokens || promptSize(tokens) + tokens.output === 0 || this.isInherited) return [];
    const isWorker = this.thread.isWorker || Boolean(source.session_id && source.thread_id !== source.session_id);
    const tier = source.service_tier ? TIERS.get(source.service_tier) : this.tier;
    const time = parseTime(row.timestamp);
    const record: UsageRecord = {
      id,
      time,
      sent: this.sent !== undefined && this.sent <= time ? this.sent : undefined,
      model: asText(source.model) ?? this.model,
      actor: isWorker ? "worker" : "parent",
      agent: isWorker ? this.thread.agent : undefined,
      startedBy: isWorker ? this.thread.startedBy : undefined,
      tokens,
      effort: this.effort,
      terms: tier && { tier },
    };
    [this.lastId, this.sent] = [id, undefined];
    const thinking = countOf(usage, "reasoning_output_tokens") * CHARACTERS_PER_TOKEN;
    return [{ kind: "request", record }, ...addText("agent_text", "thinking", thinking)];
  }
}

function readCounts(usage: unknown): number[] {
  return COUNTERS.map((name) => countOf(usage, name));
}

function countOf(usage: unknown, name: string): number {
  return asCount(asFields(usage)[name]) ?? 0;
}
