/** The requests that an `assistant` row stands for. */
import type { MissReason, Purpose, UsageRecord } from "../../../core/logs.ts";
import { type BillingTerms, plainId, promptSize, type Tokens } from "../../../core/prices.ts";
import { asCount, asFields, asList, asText, dig, type Fields } from "../../../lib/values.ts";
import { hashRow } from "../../shared/conventions.ts";
import { tokensOf } from "../rows.ts";

export type Worker = Pick<UsageRecord, "agent" | "startedBy" | "thread">;

/** Gives a row's requests, the turn itself last. It must be called with one file's rows, in order. */
export type RequestReader = (row: Fields, worker?: Worker) => UsageRecord[];

/** The latest row of an answer, which is logged a content block a row. */
interface AnswerRow {
  id: string;
  uuid: unknown;
  time: number;
  block: unknown;
  tokens: Tokens;
}

const MISS_REASONS = new Map<unknown, MissReason>([
  ["model_changed", "model_switch"],
  ["system_changed", "prefix_changed"],
  ["tools_changed", "prefix_changed"],
]);
/** Two texts with the same usage that are this far apart are two answers. */
const ANSWER_GAP_MILLISECONDS = 30_000;

export function openRequestReader(): RequestReader {
  const answers = new Map<string, AnswerRow>();

  /** A gateway may send no request id, and give every answer one message id. A fork keeps the times of its copies. */
  const identify = (row: Fields, time: number, tokens: Tokens): string => {
    const message = asFields(row.message);
    const name = asText(message.id ?? row.uuid) ?? hashRow(row);
    if (row.requestId) return `${name}:${row.requestId}`;
    const block = dig(asList(message.content)[0], "type");
    const next = { id: `${name}:${time}`, uuid: row.uuid, time, block, tokens };
    const last = answers.get(name);
    if (last && !startsAnswer(row, next, last)) next.id = last.id;
    answers.set(name, next);
    return next.id;
  };

  return (row, worker) => {
    const message = asFields(row.message);
    const tokens = row.type === "assistant" ? tokensOf(message) : undefined;
    if (!tokens) return [];
    const usage = asFields(message.usage);
    const time = Date.parse(`${row.timestamp}`);
    const ttl = row.promptCacheRequested;
    const turn: UsageRecord = {
      id: identify(row, time, tokens),
      time,
      model: modelOf(row, message),
      actor: worker ? "worker" : "parent",
      agent: worker?.agent,
      startedBy: worker?.startedBy,
      thread: worker?.thread,
      tokens,
      effort: asText(row.perTurnEffort ?? row.effort),
      terms: termsOf(usage),
      cacheTtl: ttl === "5m" || ttl === "1h" ? ttl : undefined,
      missReason: MISS_REASONS.get(dig(message, "diagnostics", "cache_miss_reason", "type")),
    };
    return [...extraCalls(turn, asList(usage.iterations)), turn];
  };
}

function startsAnswer(row: Fields, next: AnswerRow, last: AnswerRow): boolean {
  if (typeof row.apiBlockIndex === "number") return row.apiBlockIndex === 0;
  const before = promptSize(last.tokens);
  const promptChanged = before > 0 && before !== promptSize(next.tokens);
  // A tool's result can be logged between two calls of the same answer.
  if (row.parentUuid && row.parentUuid !== last.uuid) return promptChanged || next.block !== "tool_use";
  if (next.block !== "text" || last.block !== "text") return false;
  return (
    promptChanged || (next.tokens.output <= last.tokens.output && next.time - last.time >= ANSWER_GAP_MILLISECONDS)
  );
}

/** Bedrock answers with the plain id. Only the id that was asked for has the region, which changes the price. */
function modelOf(row: Fields, message: Fields): string {
  const [answered, requested] = [asText(message.model) ?? "unknown", asText(row.requestedModel)];
  return requested?.includes(".anthropic.") && plainId(requested) === plainId(answered) ? requested : answered;
}

function termsOf(usage: Fields): BillingTerms | undefined {
  const served = usage.service_tier === "priority" || usage.service_tier === "batch" ? usage.service_tier : undefined;
  const tier = usage.speed === "fast" ? "fast" : served;
  const residency = usage.inference_geo === "us" ? "us" : undefined;
  const webSearches = asCount(dig(usage, "server_tool_use", "web_search_requests")) || undefined;
  return tier || residency || webSearches ? { tier, residency, webSearches } : undefined;
}

/** The calls that the server made within a request and left out of its usage. */
function extraCalls(turn: UsageRecord, iterations: unknown[]): UsageRecord[] {
  if (iterations.length < 2) return [];
  const calls = iterations.map(asFields);
  const fallback = calls.findLast(({ type }) => type === "fallback_message");
  return calls.flatMap((call, index) => {
    const tokens = tokensOf({ usage: call });
    const model = asText(call.model) ?? turn.model;
    let purpose: Purpose | undefined;
    if (call.type === "advisor_message") purpose = "advisor";
    else if (call.type === "compaction") purpose = "compaction";
    // Most attempts that are declined before any output are free.
    else if (fallback && call !== fallback && call.model !== fallback.model && tokens?.output) purpose = "fallback";
    if (!tokens || !purpose) return [];
    const { residency, tier } = turn.terms ?? {};
    const terms = { residency, tier: purpose === "advisor" ? undefined : tier };
    return [{ ...turn, id: `${turn.id}:${index}`, model, tokens, purpose, terms, missReason: undefined }];
  });
}
