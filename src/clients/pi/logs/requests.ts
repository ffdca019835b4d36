/** The requests that pi's `usage` objects stand for. */
import type { UsageRecord } from "../../../core/logs.ts";
import { findEntry } from "../../../core/price-list.ts";
import { contextAfter } from "../../../core/prices.ts";
import { asAmount, asCount, asText, type Fields, isFields } from "../../../lib/values.ts";
import { addQuote, nameModel } from "../../shared/logs/quotes.ts";

/** Who made a request, and of which model. */
export interface ModelCaller extends Pick<UsageRecord, "actor" | "agent" | "startedBy" | "thread" | "effort"> {
  provider: string | undefined;
  model: string;
}

/**
 * Undefined if nothing was billed. The id leaves out the row's own: early versions have none, and pi makes new ones
 * when it upgrades a log, but a fork, an upgrade and a subagent's copy all keep the time and the tokens.
 */
export function readUsage(usage: unknown, caller: ModelCaller, time: number, name: string): UsageRecord | undefined {
  if (!isFields(usage)) return undefined;
  const cacheWrite = countTokens(usage.cacheWrite);
  const tokens = {
    input: countTokens(usage.input),
    cacheWrite,
    cacheWrite1h: Math.min(cacheWrite, countTokens(usage.cacheWrite1h)),
    cacheRead: countTokens(usage.cacheRead),
    output: countTokens(usage.output),
  };
  const cost = isFields(usage.cost) ? usage.cost : { total: usage.cost };
  const usd = asAmount(cost.total);
  const total = contextAfter(tokens);
  if (total === 0 && !usd) return undefined;
  const { provider, model, actor, agent, startedBy, thread, effort } = caller;
  const record: UsageRecord = {
    id: `${name}:${total}`,
    time,
    sent: undefined,
    model: nameModel(provider, model),
    tokens,
    actor,
    agent,
    startedBy,
    thread,
    effort,
    purpose: undefined,
    billedUsd: cost.totalFromProvider === true ? usd : undefined,
    terms: undefined,
  };
  if (record.billedUsd === undefined) addQuote(record, provider, usd);
  return record;
}

/** An answer's own time is when its request was sent. `caller` takes on its provider, model and effort. */
export function readAnswerUsage(message: Fields, caller: ModelCaller, logged: number): UsageRecord | undefined {
  const sent = asCount(message.timestamp);
  caller.provider = asText(message.provider) ?? caller.provider;
  caller.model = findServedModel(message) ?? caller.model;
  caller.effort = asText(message.thinkingLevel) ?? caller.effort;
  const time = Number.isNaN(logged) ? (sent ?? logged) : logged;
  // The end of the provider's id tells apart subagents that started in the same millisecond.
  const name = `${sent ?? time}:${asText(message.responseId)?.slice(-6) ?? ""}`;
  const record = readUsage(message.usage, caller, time, name);
  if (record && sent !== undefined && sent <= time) record.sent = sent;
  return record;
}

/** A fallback or a router can answer with another model. Otherwise the id that was asked for says more, such as a region. */
function findServedModel({ model, responseModel }: Fields): string | undefined {
  const [asked, served] = [asText(model), asText(responseModel)];
  if (!asked || !served || asked === served) return asked ?? served;
  const entry = findEntry(served);
  return entry.prices.length > 0 && entry.id !== findEntry(asked).id ? served : asked;
}

function countTokens(value: unknown): number {
  const count = asCount(value) ?? 0;
  return Number.isSafeInteger(count) ? count : 0;
}
