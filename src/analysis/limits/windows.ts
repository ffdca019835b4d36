/** Sorts every request into the windows of the limits that it counted against. */
import { CLIENTS } from "../../clients/table.ts";
import { FIVE_HOURS, type PlacedReading } from "../../core/limits.ts";
import type { ListedConversation } from "../../ledger/listing.ts";
import { isInScope } from "../../ledger/timeline.ts";
import type { OpenLedger } from "../ledger.ts";
import { listLimitReadings } from "./readings.ts";
import {
  DRIFT_MILLISECONDS,
  dropImpossibleResets,
  findReportedWindows,
  type LimitWindow,
  namesWindow,
  type Point,
  type ProfileKey,
  startWindow,
  type TimedConversation,
  visitRequests,
} from "./window.ts";

/** Evidence that a conversation was in a window at a time: it was given a reading of that window. */
interface WindowSighting {
  time: number;
  window: LimitWindow;
  isRefusal: boolean | undefined;
}

const HOUR = 3_600_000;
/** A reading is logged just after the request that brought it. */
const READING_DELAY_MILLISECONDS = 1000;

/** Lists the windows, oldest first. `conversations` should be those of every project, since a limit counts them all. */
export function listWindows(
  ledger: Pick<OpenLedger, "conversations" | "timelines">,
  conversations = ledger.conversations,
  readings = listLimitReadings(ledger, conversations),
): LimitWindow[] {
  const nameProfile = ({ client, home }: Pick<PlacedReading, "client" | "home">): string => `${client} ${home}`;
  const told = new Set(readings.map(({ conversation }) => conversation));
  const counted = conversations.filter((one) => told.has(one.id) || mayCount(one));
  ledger.timelines.prefetch(counted);
  const [talks, taken] = [Map.groupBy(counted, nameProfile), Map.groupBy(dropImpossibleResets(readings), nameProfile)];
  const windows = [...new Set([...talks.keys(), ...taken.keys()])].flatMap((name) => {
    const [own = [], ownReadings = []] = [talks.get(name), taken.get(name)];
    const { client, home } = (own[0] ?? ownReadings[0]) as ProfileKey;
    const timed = own.map((listed) => ({ listed, timeline: ledger.timelines.find(listed) }));
    return fillWindows({ client, home }, timed, ownReadings);
  });
  return windows.sort((a, b) => a.start - b.start || a.minutes - b.minutes);
}

/**
 * Whether a conversation may count against a limit. If its log names neither billing nor provider, it does on a client
 * with subscription meters.
 */
function mayCount({ client, setup: { billing, provider } }: ListedConversation): boolean {
  if (billing || provider) return billing === "subscription";
  return CLIENTS.some(({ id, subscriptionMeters }) => id === client && subscriptionMeters);
}

function fillWindows(
  profile: ProfileKey,
  conversations: TimedConversation[],
  readings: PlacedReading[],
): LimitWindow[] {
  const reported = findReportedWindows(profile, readings);
  const limits = Map.groupBy(reported, ({ minutes, scope }) => `${minutes} ${scope}`);
  const sightings = listSightings(reported);
  const strays: { conversation: TimedConversation; rows: number[] }[] = [];
  for (const conversation of conversations) {
    const { times } = conversation.timeline;
    const seen = sightings.get(conversation.listed.id) ?? [];
    const isPlaced = new Uint8Array(times.length);
    for (const windows of limits.values()) placeRequests(conversation, windows, seen, isPlaced);
    const rows: number[] = [];
    for (let row = 0; row < times.length; row++) if (!isPlaced[row]) rows.push(row);
    if (rows.length > 0) strays.push({ conversation, rows });
  }

  const short = reported.filter(({ minutes, scope }) => minutes === FIVE_HOURS && !scope);
  const nameless = readings.filter((reading) => !namesWindow(reading));
  const findHolder = (windows: LimitWindow[], { time }: PlacedReading): LimitWindow | undefined =>
    windows.findLast((window) => holds(window, time));
  const times = strays.flatMap(({ conversation, rows }) =>
    rows.map((row) => conversation.timeline.times[row] as number),
  );
  for (const reading of nameless) if (!findHolder(short, reading)) times.push(reading.time);
  const estimated = estimateWindows(profile, Float64Array.from(times).sort(), short);
  for (const { conversation, rows } of strays) {
    let index = 0;
    for (const row of rows) {
      while ((estimated[index] as LimitWindow).end <= (conversation.timeline.times[row] as number)) index++;
      addRequest(estimated[index] as LimitWindow, conversation, row, row - 1);
    }
  }
  for (const reading of nameless) {
    const holder = findHolder(short, reading) ?? findHolder(estimated, reading);
    holder?.readings.push(reading);
    holder?.readings.sort((a, b) => a.time - b.time);
  }
  for (const window of reported) window.points = listPoints(window);
  // Until a window starts, its reset moves with the clock, so each reading looks like another, empty window.
  const isUsed = ({ members, readings: own }: LimitWindow): boolean =>
    members.length > 0 || own.some(({ usedPercent }) => usedPercent !== 0);
  return [...reported.filter(isUsed), ...estimated];
}

/** Lists the sightings by conversation, oldest first. */
function listSightings(windows: LimitWindow[]): Map<string | undefined, WindowSighting[]> {
  const all = windows.flatMap((window) =>
    window.readings.map(({ time, isRefusal, conversation }) => ({ time, window, isRefusal, conversation })),
  );
  return Map.groupBy(
    all.sort((a, b) => a.time - b.time),
    ({ conversation }) => conversation,
  );
}

/**
 * Adds a conversation's requests to the windows of one limit. A request is placed by the conversation's own readings,
 * which keeps accounts apart, or else by its time. `isPlaced` marks the rows that need no estimated window.
 */
function placeRequests(
  conversation: TimedConversation,
  windows: LimitWindow[],
  sightings: WindowSighting[],
  isPlaced: Uint8Array,
): void {
  const { times, models, modelIndexes } = conversation.timeline;
  const { minutes, scope } = windows[0] as LimitWindow;
  const [from = 0, to = 0] = [times[0], times.at(-1)];
  const near = windows.filter(({ start, end }) => start - DRIFT_MILLISECONDS <= to && end + DRIFT_MILLISECONDS > from);
  if (near.length === 0) return;
  const own = sightings.filter(({ window }) => window.minutes === minutes && window.scope === scope);
  const counts = models.map((model) => isInScope(model, scope));
  let [seen, seenOwn, previous] = [0, 0, -1];
  for (let row = 0; row < times.length; row++) {
    if (!counts[modelIndexes[row] as number]) continue;
    const time = times[row] as number;
    while ((sightings[seen]?.time ?? Infinity) <= time + READING_DELAY_MILLISECONDS) seen++;
    while ((own[seenOwn]?.time ?? Infinity) <= time + READING_DELAY_MILLISECONDS) seenOwn++;
    const plan = sightings[Math.max(0, seen - 1)]?.window.plan;
    const window = chooseWindow(time, plan, own[seenOwn - 1], own[seenOwn], near);
    if (window) addRequest(window, conversation, row, previous);
    // A subscription that reports its windows needs no estimated ones.
    if (window && !scope && (minutes === FIVE_HOURS || window.plan)) isPlaced[row] = 1;
    previous = row;
  }
}

function chooseWindow(
  time: number,
  plan: string | undefined,
  before: WindowSighting | undefined,
  after: WindowSighting | undefined,
  near: LimitWindow[],
): LimitWindow | undefined {
  // A request that is served after a refusal is likely to be another account's.
  const [first, second] = before?.isRefusal ? [after?.window, before.window] : [before?.window, after?.window];
  if (first && first.plan === plan && holds(first, time)) return first;
  if (second && second.plan === plan && holds(second, time)) return second;
  let nearly: LimitWindow | undefined;
  for (const window of near) {
    if (window.plan !== plan) continue;
    if (holds(window, time)) return window;
    const isOwn = window === first || window === second;
    if (isOwn && time >= window.start - DRIFT_MILLISECONDS && time < window.end + DRIFT_MILLISECONDS) nearly = window;
  }
  return nearly;
}

function holds({ start, end }: LimitWindow, time: number): boolean {
  return time >= start && time < end;
}

/** Adds a request to a window. It extends the latest stretch only if that ends at the row `previous`. */
function addRequest(
  { members, scope }: LimitWindow,
  conversation: TimedConversation,
  row: number,
  previous: number,
): void {
  const latest = members.at(-1);
  if (latest?.listed === conversation.listed && latest.last === previous) latest.last = row;
  else members.push({ ...conversation, first: row, last: row, scope });
}

/**
 * Estimates the unreported windows. Each starts on the hour of the first request that no earlier window holds. It is
 * cut to fit between reported windows, unless those belong to another subscription.
 */
function estimateWindows(profile: ProfileKey, times: Float64Array, reported: LimitWindow[]): LimitWindow[] {
  const windows: LimitWindow[] = [];
  const neighbours = reported.filter(({ plan }) => !plan);
  let end = -Infinity;
  for (const time of times) {
    if (time < end) continue;
    const earlierEnds = neighbours.flatMap((one) => (one.end <= time ? one.end : []));
    const start = Math.max(Math.floor(time / HOUR) * HOUR, end, ...earlierEnds);
    end = Math.min(start + FIVE_HOURS * 60_000, ...neighbours.flatMap((one) => (one.start > time ? one.start : [])));
    windows.push(
      startWindow({
        ...profile,
        plan: undefined,
        minutes: FIVE_HOURS,
        scope: undefined,
        start,
        end,
        isReported: false,
      }),
    );
  }
  return windows;
}

function listPoints(window: LimitWindow): Point[] {
  const points = window.readings.flatMap(({ time, usedPercent }) =>
    usedPercent === undefined ? [] : { time, usedPercent, spent: { usd: 0, reads_free: 0 }, unpriced: 0 },
  );
  if (points.length === 0) return points;
  visitRequests(window, ({ times, usd, readsFree }, row) => {
    let [low, high] = [0, points.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((points[middle] as Point).time < (times[row] as number)) low = middle + 1;
      else high = middle;
    }
    const point = points[low];
    if (!point) return;
    point.spent.usd += usd[row] || 0;
    point.spent.reads_free += readsFree[row] || 0;
    if (Number.isNaN(usd[row])) point.unpriced++;
  });
  for (const [index, point] of points.entries()) {
    const before = points[index - 1];
    if (!before) continue;
    point.spent.usd += before.spent.usd;
    point.spent.reads_free += before.spent.reads_free;
    point.unpriced += before.unpriced;
  }
  return points;
}
