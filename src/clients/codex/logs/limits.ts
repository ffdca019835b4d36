/** A ChatGPT plan's limits. Codex logs them after every request, and only the changes are emitted. */
import { asPercent, type LimitReading } from "../../../core/limits.ts";
import type { LogEvent } from "../../../core/logs.ts";
import { asCount, asText, dig, type Fields, isFields } from "../../../lib/values.ts";
import { decodeText, parseTime } from "../../shared/logs/texts.ts";

/** The latest reading of each limit, by its id and its slot. */
export type LatestReadings = Map<string, LimitReading>;

/** One window's reset moves by a few seconds from one answer to the next. */
const DRIFT_MILLISECONDS = 60_000;
/** A refusal names no limit, so it is attributed to one that was last seen at least this full. */
const NEARLY_FULL_PERCENT = 95;

/** Reads the limits that have changed in a `token_count` event. */
export function readLimits(row: Fields, limits: unknown, latest: LatestReadings): LogEvent[] {
  if (!isFields(limits) || !(limits.primary || limits.secondary)) return [];
  const time = parseTime(row.timestamp);
  const id = asText(limits.limit_id) ?? "codex";
  const scope = id === "codex" ? undefined : (asText(limits.limit_name) ?? id).toLowerCase();
  const plan = asText(limits.plan_type);
  const events: LogEvent[] = [];
  for (const slot of ["primary", "secondary"]) {
    const window = limits[slot];
    if (!isFields(window)) continue;
    // Older versions give a length that is one minute short.
    const minutes = 5 * Math.round((asCount(window.window_minutes) ?? 0) / 5);
    const [resetsAt, usedPercent] = [readReset(window, time), asPercent(window.used_percent)];
    if (!(minutes > 0 && resetsAt > time)) continue;
    const before = latest.get(id + slot);
    const isSameWindow = Math.abs(resetsAt - (before?.resetsAt ?? 0)) < DRIFT_MILLISECONDS;
    if (isSameWindow && usedPercent === before?.usedPercent) continue;
    const reading = { time, minutes, resetsAt, usedPercent, scope, plan };
    latest.set(id + slot, reading);
    events.push({ kind: "limit", reading });
  }
  return events;
}

/** Reads a refusal from the error that ended a turn. */
export function readRefusal(row: Fields, error: unknown, latest: LatestReadings): LogEvent[] {
  const isRefusal =
    dig(error, "codex_error_info") === "usage_limit_exceeded" ||
    /^You['’]ve hit your usage limit/.test(decodeText(dig(error, "message")) ?? "");
  const time = parseTime(row.timestamp);
  if (!isRefusal || Number.isNaN(time)) return [];
  const [fullest] = [...latest.values()]
    .filter(({ usedPercent = 0, resetsAt = 0 }) => usedPercent >= NEARLY_FULL_PERCENT && resetsAt > time)
    .sort((a, b) => (b.usedPercent ?? 0) - (a.usedPercent ?? 0) || (b.resetsAt ?? 0) - (a.resetsAt ?? 0));
  return [{ kind: "limit", reading: { ...fullest, time, usedPercent: undefined, isRefusal: true } }];
}

/**
 * Reads when a window resets, or NaN if that is not given. Older versions give the seconds that are left, or a date.
 */
function readReset({ resets_at: at, resets_in_seconds: left }: Fields, time: number): number {
  if (typeof at === "string") return Date.parse(at);
  return (at ? 0 : time) + 1000 * (asCount(at || left) ?? Number.NaN);
}
