/** Finds the requests that an `assistant` row stands for. An answer is logged as one row for each content block. */
import type { MissReason, Purpose, UsageRecord } from "../../../core/logs.ts";
import { type BillingTerms, plainId, promptSize, type Tokens } from "../../../core/prices.ts";
import { asCount, asFields, asList, asText, dig, type Fields } from "../../../lib/values.ts";
import { decodeText, isText, parseTime } from "../../shared/logs/texts.ts";
import { listPasses, readUsage, tokensOf } from "../rows.ts";
import { estimateOutput, isUnfinished, type OutputTally } from "./output.ts";

export type Worker = Pick<UsageRecord, "agent" | "startedBy" | "thread">;

/** The latest row of an answer that has no request id. */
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
const NONE: UsageRecord[] = [];

/** Finds the requests in one file. Pass it the file's rows in order. */
export class ClaudeRequests {
  /** The latest row of each answer, by message id. */
  private readonly answers = new Map<string, AnswerRow>();
  /** For each thread, the time of its latest input row. It is NaN once a request has taken it. */
  private readonly inputTimes = new Map<string | undefined, number>();
  /** The request from the latest row with a request id, so that a row which only repeats it can be skipped. */
  private latest: { requestId: unknown; turn: UsageRecord } | undefined;

  private readonly output: OutputTally = { tokens: 0 };

  /** Notes an input row's time. A request is sent as soon as its prompt, or its last tool result, has been logged. */
  noteInput({ timestamp }: Fields, thread: string | undefined): void {
    if (isText(timestamp)) this.inputTimes.set(thread, parseTime(timestamp));
  }

  /** Returns a row's requests. The calls that the server made within the request come first. */
  read(row: Fields, message: Fields, worker: Worker | undefined): UsageRecord[] {
    const tokens = tokensOf(message);
    if (!tokens) return NONE;
    const usage = message.usage as Fields;
    const hasIterations = Array.isArray(usage.iterations) && usage.iterations.length > 1;
    const lacksOutput = worker !== undefined && !worker.thread && isUnfinished(row, message);
    if (!hasIterations && !lacksOutput && this.repeatsLatest(row, message, tokens)) return NONE;

    const time = parseTime(row.timestamp);
    const name = asText(message.id) ?? decodeText(row.uuid) ?? `${message.model} ${promptSize(tokens)}`;
    const ttl = row.promptCacheRequested;
    const turn: UsageRecord = {
      id: row.requestId ? `${name}:${row.requestId}` : this.identify(name, row, time, tokens),
      answerId: name,
      time,
      sent: this.takeInputTime(worker?.thread, time),
      model: readModel(row, message),
      actor: worker ? "worker" : "parent",
      agent: worker?.agent,
      startedBy: worker?.startedBy,
      thread: worker?.thread,
      tokens,
      effort: asText(row.perTurnEffort ?? row.effort),
      terms: readTerms(usage, name),
      cacheTtl: ttl === "5m" || ttl === "1h" ? ttl : undefined,
      missReason: readMissReason(message),
    };
    if (lacksOutput) estimateOutput(turn, message.content, this.output);
    this.latest = { requestId: row.requestId, turn };
    return hasIterations ? [...listServerCalls(turn, asList(usage.iterations)), ...splitPasses(turn, usage)] : [turn];
  }

  private repeatsLatest({ requestId }: Fields, message: Fields, tokens: Tokens): boolean {
    if (!this.latest || !requestId || requestId !== this.latest.requestId) return false;
    const { turn } = this.latest;
    const isSame = turn.tokens.output === tokens.output && promptSize(turn.tokens) === promptSize(tokens);
    return isSame && !turn.isEstimated && turn.answerId === message.id && !message.diagnostics;
  }

  private takeInputTime(thread: string | undefined, answered: number): number | undefined {
    const time = this.inputTimes.get(thread) ?? Number.NaN;
    this.inputTimes.set(thread, Number.NaN);
    return time <= answered ? time : undefined;
  }

  /**
   * Makes an id for an answer without a request id, as from a gateway that gives every answer the same message id. The
   * id uses the row's time, which a fork's copy keeps.
   */
  private identify(name: string, row: Fields, time: number, tokens: Tokens): string {
    const block = dig(asList(dig(row, "message", "content"))[0], "type");
    const next = { id: `${name}:${time}`, uuid: decodeText(row.uuid), time, block, tokens };
    const last = this.answers.get(name);
    if (last && !startsAnswer(row, next, last)) next.id = last.id;
    this.answers.set(name, next);
    return next.id;
  }
}

function startsAnswer(row: Fields, next: AnswerRow, last: AnswerRow): boolean {
  if (typeof row.apiBlockIndex === "number") return row.apiBlockIndex === 0;
  const parent = decodeText(row.parentUuid);
  const before = promptSize(last.tokens);
  const promptChanged = before > 0 && before !== promptSize(next.tokens);
  // A tool's result can be logged between two calls of the same answer.
  if (parent && parent !== last.uuid) return promptChanged || next.block !== "tool_use";
  if (next.block !== "text" || last.block !== "text") return false;
  return (
    promptChanged || (next.tokens.output <= last.tokens.output && next.time - last.time >= ANSWER_GAP_MILLISECONDS)
  );
}

/** Bedrock answers with the plain id. Only the id that was asked for has the region, which changes the price. */
function readModel(row: Fields, message: Fields): string {
  const answered = asText(message.model) ?? "unknown";
  const requested = asText(row.requestedModel);
  return requested?.includes(".anthropic.") && plainId(requested) === plainId(answered) ? requested : answered;
}

function readMissReason({ diagnostics }: Fields): MissReason | undefined {
  return diagnostics ? MISS_REASONS.get(dig(diagnostics, "cache_miss_reason", "type")) : undefined;
}

function readTerms(usage: Fields, messageId: string): BillingTerms | undefined {
  const served = usage.service_tier === "priority" || usage.service_tier === "batch" ? usage.service_tier : undefined;
  const tier = usage.speed === "fast" ? "fast" : served;
  const residency = usage.inference_geo === "us" ? "us" : undefined;
  const webSearches = asCount((usage.server_tool_use as Fields | undefined)?.web_search_requests);
  const cloud = messageId.startsWith("msg_vrtx_") ? "vertex" : undefined;
  return tier || residency || webSearches || cloud ? { tier, residency, webSearches, cloud } : undefined;
}

/** Makes a request of each pass of the model over the context, as their sum would look like one huge context. */
function splitPasses(turn: UsageRecord, usage: Fields): UsageRecord[] {
  const [first, ...later] = listPasses(usage);
  const terms = turn.terms && { ...turn.terms, webSearches: undefined };
  const rest = later.map((tokens, index) => ({
    ...copyWithSuffix(turn, `pass${index + 2}`),
    tokens,
    terms,
    sent: undefined,
  }));
  return [{ ...turn, tokens: first ?? turn.tokens }, ...rest];
}

/** The calls that the server made within a request and left out of its usage. */
function listServerCalls(turn: UsageRecord, iterations: unknown[]): UsageRecord[] {
  const calls = iterations.map(asFields);
  const fallback = calls.findLast(({ type }) => type === "fallback_message");
  return calls.flatMap((call, index) => {
    const tokens = readUsage(call);
    const model = asText(call.model) ?? turn.model;
    let purpose: Purpose | undefined;
    if (call.type === "advisor_message") purpose = "advisor";
    else if (call.type === "compaction") purpose = "compaction";
    // Most attempts that are declined before any output are free.
    else if (fallback && call !== fallback && call.model !== fallback.model && tokens.output) purpose = "fallback";
    if (!purpose) return [];
    const { residency, tier, cloud } = turn.terms ?? {};
    const terms = { residency, cloud, tier: purpose === "advisor" ? undefined : tier };
    return [{ ...copyWithSuffix(turn, `${index}`), model, tokens, purpose, terms }];
  });
}

/** Copies a request under a new id, for a further request that the same row stands for. */
function copyWithSuffix(turn: UsageRecord, suffix: string): UsageRecord {
  const answerId = turn.answerId && `${turn.answerId}:${suffix}`;
  return { ...turn, id: `${turn.id}:${suffix}`, answerId, missReason: undefined };
}
