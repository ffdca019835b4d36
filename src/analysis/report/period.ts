/** The days that a report covers, and how their cost compares with the days before. A day is a local `YYYY-MM-DD`. */

import { type SpendRow, totalOf } from "../../ledger/spend.ts";
import type { TimeLimits } from "../../ledger/threads.ts";
import { addDays, dayOf, findLocalTime } from "../../lib/local-time.ts";

/** A range of days, with both ends included. */
export interface Period {
  from: string;
  to: string;
}

export interface PeriodCost extends Period {
  cost_usd: number | null;
  unpriced_requests: number;
  days_of_use: number;
}

/** Two periods of the same length, one right after the other. */
export interface PeriodChange {
  days: number;
  current: PeriodCost;
  previous: PeriodCost;
  /** The rise in cost as a share of the previous cost. A fall is negative. */
  share: number;
}

export type CalendarUnit = "day" | "week" | "month";

const DAY_MILLISECONDS = 86_400_000;
/** If no period is given, recent days are compared: the longest of these lengths that fits into the logs twice. */
const RECENT_DAYS = [30, 7];

export function countDays({ from, to }: Period): number {
  return (Date.parse(to) - Date.parse(from)) / DAY_MILLISECONDS + 1;
}

/** Names the unit that holds a day. A week is named by its Monday, and a month by `YYYY-MM`. */
export function nameCalendarUnit(day: string, unit: CalendarUnit): string {
  if (unit === "day" || !isDay(day)) return day;
  return unit === "month" ? day.slice(0, 7) : addDays(day, -((new Date(day).getUTCDay() + 6) % 7));
}

/** The days that were asked for, up to today. Undefined where no first day was given. */
export function findChosenPeriod({ since, until = Infinity }: TimeLimits): Period | undefined {
  const last = Math.min(until - 1, Date.now());
  return since !== undefined && since <= last ? { from: dayOf(since), to: dayOf(last) } : undefined;
}

/** Whether a period starts and ends at midnight. Only whole days can be compared with earlier ones. */
export function isWholeDays({ since, until }: TimeLimits): boolean {
  return [since, until].every((time) => time === undefined || time === findLocalTime(dayOf(time)));
}

/** Returns the period from the first day of use to the last. */
export function findLoggedPeriod(rows: SpendRow[]): Period | undefined {
  const days = rows
    .map(({ day }) => day)
    .filter(isDay)
    .sort();
  const [from, to] = [days[0], days.at(-1)];
  return from && to ? { from, to } : undefined;
}

export function findPeriodBefore(period: Period): Period {
  return { from: addDays(period.from, -countDays(period)), to: addDays(period.from, -1) };
}

/** Undefined unless both periods have a known cost, and the earlier one cost something. */
export function compareWithBefore(rows: SpendRow[], period: Period): PeriodChange | undefined {
  const [current, previous] = [pricePeriod(rows, period), pricePeriod(rows, findPeriodBefore(period))];
  if (current.cost_usd === null || !previous.cost_usd) return undefined;
  return { days: countDays(period), current, previous, share: current.cost_usd / previous.cost_usd - 1 };
}

/** Compares the last days of a period with those before them. */
export function compareRecentDays(rows: SpendRow[], period: Period): PeriodChange | undefined {
  const days = RECENT_DAYS.find((length) => 2 * length <= countDays(period));
  return days ? compareWithBefore(rows, { from: addDays(period.to, 1 - days), to: period.to }) : undefined;
}

function pricePeriod(rows: SpendRow[], period: Period): PeriodCost {
  const own = rows.filter(({ day }) => day >= period.from && day <= period.to);
  const { cost_usd, unpriced_requests } = totalOf(own);
  return { ...period, cost_usd, unpriced_requests, days_of_use: new Set(own.map(({ day }) => day)).size };
}

function isDay(day: string): boolean {
  return /^\d{4}-\d\d-\d\d$/.test(day) && !Number.isNaN(Date.parse(day));
}
