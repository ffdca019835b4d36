import { SUMMARY_TOKENS } from "../../core/cost.ts";
import type { HookContext } from "../../core/lever.ts";
import { nameLimit } from "../../core/limits.ts";
import { contextAfter, ratesOfRequest } from "../../core/prices.ts";
import { readLearnedMeter } from "../../ledger/history/learned-meters.ts";
import { grouped } from "../../lib/format.ts";
import { findLastRequest, isCompactedSince, type LastRequest, readFirstSize } from "../../store/last-request.ts";
import type { WindowReading } from "../../store/limit-readings.ts";
import { formatWait } from "../../view/status-line.ts";

/** Below this, a compaction costs about as much as it saves in the rest of a window. */
const LARGE_TOKENS = 100_000;
/** A model is suggested only if it costs at most this share of the present one. */
const MOST_PRICE_SHARE = 0.7;

export function wordLimitNotice(context: HookContext, reading: WindowReading, end: number): string {
  const { time, usedPercent, resetsAt } = reading;
  return (
    `You have used ${Math.round(usedPercent)}% of your ${nameLimit(reading)} limit. At this pace it runs out in about ` +
    `${formatWait(end - time)}, ${formatWait(resetsAt - end)} before it resets. ${chooseAdvice(context, reading)}`
  );
}

/** Chooses the advice, and prefers a step that keeps the model to one that trades quality. */
function chooseAdvice(context: HookContext, { scope }: WindowReading): string {
  if (scope) return "It counts only some models, so /model can move you off it.";
  const format = context.client.hooks.transcript;
  const last = format && findLastRequest(context.event, format);
  const advice = last && (adviseOnContext(context, last) ?? adviseOnModel(context, last));
  return advice ?? "To see what is filling it, run: token-optimizer limits";
}

/** Advises a shorter context, unless cache reads are known to be free, since those are all that it saves. */
function adviseOnContext({ event, client, env }: HookContext, last: LastRequest): string | undefined {
  const format = client.hooks.transcript;
  const size = contextAfter(last.tokens);
  if (!format || size < LARGE_TOKENS || isCompactedSince(event, format, last.time)) return undefined;
  if (readFirstSize(event, format) + SUMMARY_TOKENS.context > size / 2) return undefined;
  const meter = client.subscriptionMeters ? readLearnedMeter(client.id, client.home(env), env) : "usd";
  if (meter === "reads_free") return undefined;
  return (
    `Every request here sends ${grouped(size)} tokens again, so a shorter context ${meter ? "" : "probably "}helps most: ` +
    "/clear before a new task, or else /compact."
  );
}

/** Advises the dearest model that is still clearly cheaper, since that gives up the least quality. */
function adviseOnModel({ client, project }: HookContext, last: LastRequest): string | undefined {
  const priceOutput = (model: string): number =>
    ratesOfRequest({ ...last, model }, project.config.prices)?.output ?? Number.NaN;
  const [next] = Object.entries(client.aliases ?? {})
    .filter(([alias]) => alias !== client.cheapModel)
    .map(([alias, model]) => ({ alias, share: priceOutput(model) / priceOutput(last.model) }))
    .filter(({ share }) => share <= MOST_PRICE_SHARE)
    .sort((a, b) => b.share - a.share);
  return (
    next &&
    `A smaller model helps most, where the task allows one: after /model ${next.alias}, output costs ` +
      `${Math.round(100 * (1 - next.share))}% less at API prices.`
  );
}
