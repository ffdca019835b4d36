/**
 * Times as the user's clock shows them. A day is a local `YYYY-MM-DD`. Use these in place of the local methods of
 * `Date`, which ignore some forms of `TZ`.
 */
import { parseTimeZone } from "./time-zone.ts";

const DAY_MILLISECONDS = 86_400_000;

const offsetAt = parseTimeZone(Bun.env.TZ);
const dayNames = new Map<number, string>();

/** The local day of a time, or `undated`. Each day's name is made once, so this is cheap enough for every request. */
export function dayOf(time: number): string {
  return dayNames.getOrInsertComputed(Math.floor((time + offsetAt(time)) / DAY_MILLISECONDS), nameDay);
}

/** The local `HH:MM:SS` of a time. */
export function clockOf(time: number): string {
  return new Date(time + offsetAt(time)).toISOString().slice(11, 19);
}

/** The local `YYYY-MM-DD HH:MM` of a time, or `undated`. */
export function minuteOf(time: number): string {
  return Number.isNaN(time) ? dayOf(time) : `${dayOf(time)} ${clockOf(time).slice(0, 5)}`;
}

/**
 * Returns the first time at which the local clock shows `HH:MM` on a day. A skipped time is moved forward by the gap.
 */
export function findLocalTime(day: string, clock = "00:00"): number {
  const shown = Date.parse(`${day}T${clock}Z`);
  // The offsets of the day before and the day after differ when the clocks change in between.
  const candidates = [-DAY_MILLISECONDS, DAY_MILLISECONDS].map((shift) => shown - offsetAt(shown + shift));
  return candidates.sort((a, b) => a - b).find((time) => time + offsetAt(time) >= shown) ?? Number.NaN;
}

export function addDays(day: string, days: number): string {
  return nameDay(Date.parse(day) / DAY_MILLISECONDS + days);
}

/** The first of the last `days` days, of which today is one. */
export function findFirstOfLastDays(days: number): string {
  return addDays(dayOf(Date.now()), 1 - days);
}

function nameDay(daysSince1970: number): string {
  const date = new Date(daysSince1970 * DAY_MILLISECONDS);
  return Number.isNaN(date.getTime()) ? "undated" : date.toISOString().slice(0, 10);
}
