/**
 * Finds each request in a rollout once. Newer versions write a `token_usage_record` for it. All versions write
 * `token_count` events, which repeat, and whose running totals a fork inherits and a resume can reset.
 */
import type { LogEvent, UsageRecord } from "../../../core/logs.ts";
import { type BillingTerms, promptSize, type Tokens } from "../../../core/prices.ts";
import { asCount, asFields, asText, dig, type Fields, isFields } from "../../../lib/values.ts";
import { addText, CHARACTERS_PER_TOKEN } from "../../shared/context-text.ts";
import { hashRow } from "../../shared/conventions.ts";
import { tokensOf } from "../rows.ts";
import { isOlderThanThread, spawnOf } from "./threads.ts";

const COUNTERS = [
  "input_tokens",
  "cached_input_tokens",
  "cache_write_input_tokens",
  "output_tokens",
  "reasoning_output_tokens",
];
const TIERS = new Map<unknown, BillingTerms["tier"]>([
  ["priority", "priority"],
  ["fast", "priority"],
  ["ultrafast", "ultrafast"],
  ["flex", "flex"],
]);

export class Requests {
  /** The rows being read are a fork's copy of its parent's history, under new timestamps. */
  isInherited = false;
  /** The model has written something in this file. */
  hasAnswer = false;
  private readonly meta: Fields;
  /** The oldest thread whose history this one holds. With the turn and the totals, it identifies a `token_count`. */
  private origin: unknown;
  private turn: unknown;
  private resets = 0;
  private totals: Fields | undefined;
  private model = "unknown";
  private effort: string | undefined;
  private tier: BillingTerms["tier"];
  /** During a review, older versions copy the review thread's counts into this one. */
  private isReviewing = false;
  /** A usage record whose `token_count` is still to come. */
  private awaited: Tokens | undefined;
  private last: UsageRecord | undefined;

  constructor(meta: Fields) {
    this.meta = meta;
    this.origin = meta.forked_from_id ?? meta.id;
  }

  read(type: unknown, row: Fields, payload: Fields): LogEvent[] {
    if (type === "token_usage_record") {
      this.awaited = tokensOf(payload.usage);
      return this.describe(asText(payload.response_id) ?? hashRow(row), row, payload, payload.usage);
    }
    if (type === "token_count" && !this.isReviewing) return this.readCount(row, asFields(payload.info));
    if (type === "session_meta" && payload.id !== this.meta.id) this.origin = payload.forked_from_id ?? payload.id;
    if (type === "entered_review_mode") this.isReviewing = true;
    if (type === "exited_review_mode" || type === "turn_context") this.isReviewing = false;
    if (type === "task_started" || type === "turn_context") this.enterTurn(payload.turn_id);
    if (type === "turn_context") this.applySettings(payload);
    if (type === "thread_settings_applied")
      this.applySettings({ service_tier: null, ...asFields(payload.thread_settings) });
    return [];
  }

  /** Only the `compacted` row shows what the request before it was for. A server's own compaction may log no usage. */
  markCompaction({ compaction_response_id: id, message }: Fields): void {
    if (this.last && (id ? id === this.last.id : asText(message))) this.last.purpose = "compaction";
    this.last = undefined;
  }

  private enterTurn(turn: unknown): void {
    this.turn = turn ?? this.turn;
    this.isInherited = this.origin !== this.meta.id && isOlderThanThread(this.turn, this.meta.id);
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
    const [before, totals] = [this.totals, asFields(given ?? last)];
    this.totals = totals;
    const growth = COUNTERS.map((name) => [name, countOf(totals, name) - countOf(before, name)] as const);
    if (growth.every(([, count]) => count === 0)) return [];
    // A fork that points to its parent's history, and does not copy it, can open by repeating the parent's last count.
    if (!before && this.meta.history_base && !this.hasAnswer && !this.awaited) return [];
    const wasReset = growth.some(([, count]) => count < 0);
    if (wasReset) this.resets++;

    const usage = last ?? (wasReset ? totals : Object.fromEntries(growth));
    const isRecorded = this.awaited && promptSize(this.awaited) === countOf(usage, "input_tokens");
    this.awaited = undefined;
    if (isRecorded) return [];
    const id = [this.origin, this.turn, this.resets, ...COUNTERS.map((name) => countOf(totals, name))].join(" ");
    return this.describe(id, row, info, usage);
  }

  /** The request, and the reasoning that it adds to the context. The log has that only in encrypted form. */
  private describe(id: string, row: Fields, source: Fields, usage: unknown): LogEvent[] {
    const tokens = tokensOf(usage);
    if (!tokens || promptSize(tokens) + tokens.output === 0 || this.isInherited) return [];
    const subagent = dig(this.meta, "source", "subagent");
    const isWorker = Boolean(subagent) || Boolean(source.session_id && source.thread_id !== source.session_id);
    const { agent_role: role, agent_path: path } = spawnOf(this.meta);
    const tier = source.service_tier ? TIERS.get(source.service_tier) : this.tier;
    this.last = {
      id,
      time: Date.parse(`${row.timestamp}`),
      model: asText(source.model) ?? this.model,
      actor: isWorker ? "worker" : "parent",
      tokens,
      effort: this.effort,
      ...(tier && { terms: { tier } }),
      ...(isWorker && {
        agent: asText(role ?? dig(subagent, "other") ?? subagent),
        startedBy: asText(path ?? this.meta.id)
          ?.split("/")
          .at(-1),
      }),
    };
    const thinking = countOf(usage, "reasoning_output_tokens") * CHARACTERS_PER_TOKEN;
    return [{ kind: "request", record: this.last }, ...addText("agent_text", "thinking", thinking)];
  }
}

function countOf(usage: unknown, name: string): number {
  return asCount(asFields(usage)[name]) ?? 0;
}
