/** How full a window got, whether its limit was hit, and whether an open one lasts. None of it loads a conversation. */
import { projectExhaustion } from "../../core/limits.ts";
import { sum } from "../../lib/statistics.ts";
import { type LimitWindow, namesWindow, type Point, visitRequests } from "./window.ts";

export interface WindowState {
  isOpen: boolean;
  /** The fullest reading. A conversation that sat idle can report a lower share than is true by then. */
  fullest: Point | undefined;
  hit: Hit | undefined;
  /** For an open window that is not used up: when it will run out at its pace so far. That can be after its reset. */
  runsOutAt: number | undefined;
}

export interface Hit {
  time: number;
  refusals: number;
  /** False where the refusal did not say which limit it was, or named one that has no window, such as a cap on spend. */
  isOwnLimit: boolean;
  scope: string | undefined;
  /** The spans in which nothing was served, which can reach past the present. Empty where no reset is known. */
  lockouts: TimeSpan[];
}

export type TimeSpan = [from: number, to: number];

/** An answer that was under way at a refusal can be logged this much later. */
const ANSWER_MILLISECONDS = 120_000;

export function findState(window: LimitWindow, now: number): WindowState {
  const isOpen = window.start <= now && now < window.end;
  let fullest: Point | undefined;
  for (const point of window.points) if (point.usedPercent >= (fullest?.usedPercent ?? 0)) fullest = point;
  const hit = findHit(window);
  const runsOutAt = isOpen && fullest && !hit?.isOwnLimit ? projectPace(window, fullest, now) : undefined;
  return { isOpen, fullest, hit, runsOutAt };
}

/** The milliseconds that spans cover up to a time, with overlaps counted once. */
export function measureSpans(spans: TimeSpan[], until: number): number {
  let reached = -Infinity;
  const lengths = spans
    .toSorted(([a], [b]) => a - b)
    .map(([from, to]) => {
      const length = Math.min(to, until) - Math.max(from, reached);
      reached = Math.max(reached, to);
      return Math.max(0, length);
    });
  return sum(lengths);
}

/**
 * Finds a window's hit. A lockout ends at the reset, or sooner if a request is served, as on paid extra use or another
 * account.
 */
function findHit(window: LimitWindow): Hit | undefined {
  const stops = window.readings.filter(({ isRefusal, usedPercent }) => isRefusal || usedPercent === 100);
  const first = stops.find(namesWindow) ?? stops[0];
  if (!first) return undefined;
  const isOwnLimit = namesWindow(first);
  // Once the window is used up, its reset also ends a lockout by the cap on paid extra use.
  const lockouts = stops.flatMap(({ time, resetsAt }): TimeSpan[] => {
    const until = isOwnLimit && time >= first.time ? window.end : resetsAt;
    return until === undefined ? [] : [[time, until]];
  });
  visitRequests(window, ({ times }, row) => {
    const served = times[row] as number;
    for (const span of lockouts) if (served > span[0] + ANSWER_MILLISECONDS && served < span[1]) span[1] = served;
  });
  const refusals = stops.filter(({ isRefusal }) => isRefusal).length;
  return { time: first.time, refusals, isOwnLimit, scope: first.scope, lockouts };
}

/**
 * Projects when a window runs out. Idle time slows the pace. Requests since the reading do not change it, as their
 * share is unknown.
 */
function projectPace(window: LimitWindow, { time, usedPercent }: Point, now: number): number | undefined {
  let latest = time;
  visitRequests(window, ({ times }, row) => {
    latest = Math.max(latest, times[row] as number);
  });
  const { minutes, end: resetsAt } = window;
  const projected = projectExhaustion({ time: time + Math.max(0, now - latest), minutes, resetsAt, usedPercent });
  return projected && Math.max(now, projected);
}
