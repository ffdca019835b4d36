/** A conversation's state as one line. It formats its own numbers, since loading a locale would double its time. */
import type { ConversationState, PlanLimit } from "../core/conversation-state.ts";
import { priceResend } from "../core/cost.ts";
import { findEarlyEnd } from "../core/limits.ts";
import { type Prices, ratesOfRequest } from "../core/prices.ts";
import { printable } from "../lib/text.ts";

export interface StatusLineOptions {
  now: number;
  columns: number;
  prices: Prices | undefined;
}

const SEPARATOR = " · ";
const LIMIT_NAMES = new Map([
  ["five_hour", "5h limit"],
  ["seven_day", "week limit"],
]);
/** A limit that is used this far is the last part to be dropped from a narrow line. */
const PRESSING_PERCENT = 80;

/**
 * Renders the line. If it is too wide, whole parts are dropped from the end, except that a nearly used limit goes last.
 */
export function renderStatusLine(state: ConversationState, options: StatusLineOptions): string {
  const { costUsd, contextTokens, compactsAt, limits } = state;
  const describe = (limit: PlanLimit): string => describeLimit(limit, options.now);
  const context =
    contextTokens && `context ${formatTokens(contextTokens)}${compactsAt ? `/${formatTokens(compactsAt)}` : ""}`;
  const parts = [
    costUsd && formatUsd(costUsd),
    context,
    ...describeCache(state, options),
    ...limits.map(describe),
  ].flatMap((part) => part || []);
  const pressing = limits.filter(({ usedPercent }) => usedPercent >= PRESSING_PERCENT).map(describe);
  while (parts.length > 0 && Bun.stringWidth(parts.join(SEPARATOR)) > options.columns) {
    // If only nearly used limits are left, the index is -1, which removes the last of them.
    parts.splice(
      parts.findLastIndex((part) => !pressing.includes(part)),
      1,
    );
  }
  return parts.join(SEPARATOR);
}

/** What the next request costs, and how the cache stands. */
function describeCache(state: ConversationState, { now, prices }: StatusLineOptions): (string | undefined)[] {
  const { model, terms, contextTokens, cache } = state;
  const tokens = { input: contextTokens ?? 0, cacheWrite: 0, cacheWrite1h: 0, cacheRead: 0, output: 0 };
  const rates = model && contextTokens ? ratesOfRequest({ model, terms, tokens, time: now }, prices) : undefined;
  const resend = rates && priceResend(rates, tokens.input, cache?.lifetime ?? "none");
  const [warm, cold] = [resend?.warm, resend?.cold].map((usd) => (usd ? `~${formatUsd(usd)}` : undefined));
  if (!cache) return [cold && `next ${cold} uncached`];
  if (cache.expiresAt === undefined) return [warm && `next ${warm}`, cold && `${cold} if cold`];
  if (cache.expiresAt <= now) return [cold && `next ${cold}`, "cache cold"];
  const minutes = Math.floor((cache.expiresAt - now) / 60_000);
  return [warm && `next ${warm}`, `warm ${minutes || "<1"}m${cold ? `, then ${cold}` : ""}`];
}

function describeLimit(limit: PlanLimit, now: number): string {
  const { name, usedPercent, resetsAt = 0 } = limit;
  const share = `${LIMIT_NAMES.get(name) ?? printable(name.replaceAll("_", " "))} ${Math.round(usedPercent)}%`;
  if (usedPercent === 100 && resetsAt > now) return `${share}, resets in ${formatWait(resetsAt - now)}`;
  const end = findEarlyEnd({ ...limit, time: now });
  return end ? `${share}, out in ~${formatWait(end - now)}` : share;
}

/** Such as `40m`, `2h05m` or `3d`. */
export function formatWait(milliseconds: number): string {
  const minutes = Math.max(1, Math.round(milliseconds / 60_000));
  if (minutes >= 48 * 60) return `${Math.round(minutes / (24 * 60))}d`;
  if (minutes >= 10 * 60) return `${Math.round(minutes / 60)}h`;
  return minutes < 60 ? `${minutes}m` : `${Math.floor(minutes / 60)}h${`${minutes % 60}`.padStart(2, "0")}m`;
}

function formatUsd(usd: number): string {
  return `$${usd < 0.01 ? Number(usd.toPrecision(1)) : usd.toFixed(2)}`;
}

function formatTokens(tokens: number): string {
  return tokens < 1000 ? `${tokens}` : `${Math.round(tokens / 1000)}k`;
}
