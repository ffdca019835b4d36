/** One window of one limit, and the windows that clients' readings name. Times are in milliseconds since 1970. */
import type { PlacedReading } from "../../core/limits.ts";
import type { Meter } from "../../core/meters.ts";
import type { ListedConversation } from "../../ledger/listing.ts";
import { isInScope, type Stretch, type Timeline } from "../../ledger/timeline.ts";

export interface LimitWindow {
  client: string;
  home: string | undefined;
  plan: string | undefined;
  minutes: number;
  scope: string | undefined;
  start: number;
  end: number;
  /** The client said when the window resets. Otherwise its times are estimated from those of the requests. */
  isReported: boolean;
  /** The readings, oldest first, refusals included. */
  readings: PlacedReading[];
  /** The local requests that count in the window. */
  members: WindowMember[];
  /** The readings that have a percentage, oldest first. */
  points: Point[];
}

export interface TimedConversation {
  listed: ListedConversation;
  timeline: Timeline;
}

export type WindowMember = Stretch & TimedConversation;

export interface Point {
  time: number;
  usedPercent: number;
  /** What the local requests came to, from the window's start up to this time. */
  spent: Record<Meter, number>;
  /** How many of those requests have no price, and so are missing from `spent`. */
  unpriced: number;
}

export type ProfileKey = Pick<LimitWindow, "client" | "home">;

/**
 * Resets this close belong to one window, since they drift by seconds, and a refusal's words round them to the minute.
 */
export const DRIFT_MILLISECONDS = 120_000;

export const LONGEST_WINDOW_MINUTES = 31 * 1440;

export function startWindow(facts: Omit<LimitWindow, "readings" | "members" | "points">): LimitWindow {
  return { ...facts, readings: [], members: [], points: [] };
}

/** Drops each reset that cannot belong to its window, together with its reading unless that is a refusal. */
export function dropImpossibleResets(readings: PlacedReading[]): PlacedReading[] {
  const kept: PlacedReading[] = [];
  for (const reading of readings) {
    const { time, resetsAt, minutes = LONGEST_WINDOW_MINUTES } = reading;
    const left = (resetsAt ?? time) - time;
    if (minutes <= LONGEST_WINDOW_MINUTES && left >= 0 && left <= 2 * minutes * 60_000) kept.push(reading);
    else if (reading.isRefusal) kept.push({ ...reading, resetsAt: undefined });
  }
  return kept;
}

/** Whether a reading says which window it belongs to. */
export function namesWindow({ minutes, resetsAt }: PlacedReading): boolean {
  return minutes !== undefined && resetsAt !== undefined;
}

/** No log names an account. Two accounts of one profile are told apart by their resets, and by their plans. */
export function findReportedWindows(profile: ProfileKey, readings: PlacedReading[]): LimitWindow[] {
  const windows: LimitWindow[] = [];
  const byReset = readings.filter(namesWindow).sort((a, b) => (a.resetsAt ?? 0) - (b.resetsAt ?? 0));
  for (const ofLimit of Map.groupBy(byReset, ({ minutes, scope }) =>
    scope ? `${minutes} ${scope}` : minutes,
  ).values()) {
    const own: LimitWindow[] = [];
    for (const reading of ofLimit) {
      const { minutes = 0, resetsAt: end = 0, scope, plan } = reading;
      const isSame = (one: LimitWindow): boolean =>
        end - one.end <= DRIFT_MILLISECONDS && (!plan || !one.plan || plan === one.plan);
      let window = own.slice(-2).findLast(isSame);
      if (!window) {
        window = startWindow({ ...profile, plan, minutes, scope, start: 0, end, isReported: true });
        own.push(window);
      }
      window.readings.push(reading);
      window.plan ??= plan;
      window.end = end;
    }
    windows.push(...own);
  }
  for (const window of windows) {
    window.readings.sort((a, b) => a.time - b.time);
    const [first, start] = [window.readings[0]?.time ?? Infinity, window.end - window.minutes * 60_000];
    window.start = first < start - DRIFT_MILLISECONDS ? first : start;
  }
  return windows;
}

/** Visits the row of each of a window's requests, in no particular order. */
export function visitRequests({ members }: LimitWindow, visit: (timeline: Timeline, row: number) => void): void {
  for (const { timeline, first, last, scope } of members) {
    const counts = timeline.models.map((model) => isInScope(model, scope));
    for (let row = first; row <= last; row++) if (counts[timeline.modelIndexes[row] as number]) visit(timeline, row);
  }
}
