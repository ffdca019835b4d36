/** A made-up subscriber, and a provider that meters their requests either way and reports whole percentages. */
import { listWindows } from "../src/analysis/limits/windows.ts";
import { judgeSpans } from "../src/analysis/meter/learn.ts";
import { listSpans } from "../src/analysis/meter/spans.ts";
import { FIVE_HOURS, type PlacedReading } from "../src/core/limits.ts";
import type { Meter } from "../src/core/meters.ts";
import type { ListedConversation } from "../src/ledger/listing.ts";
import type { Timeline } from "../src/ledger/timeline.ts";
import { seededRandom } from "../src/lib/statistics.ts";

export interface UsagePattern {
  /** How far the meter is from free reads, at 0, towards API prices, at 1. */
  readWeight: number;
  conversationsPerDay: number;
  /** How many conversations run on another device in the same hours, for each local one. */
  elsewhere: number;
  /** The percentage points an hour that a constant job on another device uses. */
  background?: number;
}

interface Request extends Record<Meter, number> {
  time: number;
  model: number;
  /** Undefined for a request that no local log has. */
  conversation: string | undefined;
}

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
/** USD per input token, and how much more the provider weighs the model than its price says. */
const MODELS = [
  { id: "large", input: 5e-6, weight: 1 },
  { id: "small", input: 2e-6, weight: 1.4 },
] as const;
/** What fills a window under each meter. */
const ALLOWANCE = { usd: 70, reads_free: 22 };
const UNLOGGED_SHARE = 0.03;

/** The verdict at the end of each day, from all the days so far. */
export function listDailyVerdicts(pattern: UsagePattern, days: number, seed: number): (Meter | undefined)[] {
  const random = seededRandom(seed);
  const requests = Array.from({ length: days }, (_, day) => scriptDay(pattern, day, random))
    .flat()
    .sort((a, b) => a.time - b.time);
  const local = Map.groupBy(requests, ({ conversation }) => conversation);
  local.delete(undefined);
  const conversations = Array.from(
    local.keys(),
    (id) => ({ id, client: "claude", setup: { billing: "subscription" } }) as ListedConversation,
  );
  const timelines = { prefetch() {}, find: ({ id }: ListedConversation) => toTimeline(local.get(id) ?? []) };
  const windows = listWindows({ conversations, timelines } as never, conversations, meterRequests(requests, pattern));
  const spans = windows.flatMap(listSpans);
  return Array.from({ length: days }, (_, day) => judgeSpans(spans.filter(({ end }) => end < (day + 1) * DAY)).meter);
}

function scriptDay(
  { conversationsPerDay: count, elsewhere }: UsagePattern,
  day: number,
  random: () => number,
): Request[] {
  const draw = (expected: number): number => Math.floor(expected * (0.5 + random()) + random());
  const names = [
    ...Array.from({ length: draw(count) }, (_, index) => `${day}.${index}`),
    ...Array.from({ length: draw(count * elsewhere) }, () => undefined),
  ];
  return names.flatMap((name) => scriptConversation(name, day * DAY + (9 + 8 * random()) * HOUR, random));
}

/** A context that grows until it is compacted, with pauses that sometimes outlast its cache of an hour. */
function scriptConversation(name: string | undefined, start: number, random: () => number): Request[] {
  const drawAround = (average: number): number => -average * Math.log(1 - random());
  const model = random() < 0.75 ? 0 : 1;
  const [growth, answer] = [600 + 2400 * random(), 200 + 800 * random()];
  let [time, cached, context] = [start, 0, 33_000];
  return Array.from({ length: Math.ceil(10 + Math.min(300, drawAround(80))) }, () => {
    const pause = random() < 0.1 ? drawAround(random() < 0.1 ? 60 * MINUTE : 3 * MINUTE) : drawAround(15_000);
    time += pause;
    if (context > 360_000) [context, cached] = [52_000, 0];
    const read = pause > HOUR ? 0 : cached;
    const [write, output, { input }] = [context - read, drawAround(answer), MODELS[model]];
    [cached, context] = [context, context + output + drawAround(growth)];
    return {
      time,
      model,
      conversation: random() < UNLOGGED_SHARE ? undefined : name,
      usd: input * (2 * write + 0.1 * read + 5 * output),
      reads_free: input * (write + 5 * output),
    };
  });
}

/**
 * Meters the requests. An answer reports the share from before its own request. Only changes are kept, and a full
 * window refuses.
 */
function meterRequests(requests: Request[], { readWeight, background = 0 }: UsagePattern): PlacedReading[] {
  const readings: PlacedReading[] = [];
  let [resetsAt, used, latest] = [0, 0, -1];
  for (const { time, model, conversation, usd, reads_free } of requests) {
    if (time >= resetsAt) [resetsAt, used, latest] = [Math.floor(time / HOUR) * HOUR + 5 * HOUR, 0, -1];
    const usedPercent = Math.min(100, Math.floor(used + background * (5 - (resetsAt - time) / HOUR)));
    if (conversation && usedPercent !== latest) {
      readings.push({ client: "claude", conversation, time: time + 50, minutes: FIVE_HOURS, resetsAt, usedPercent });
      latest = usedPercent;
    }
    const share = (readWeight * usd) / ALLOWANCE.usd + ((1 - readWeight) * reads_free) / ALLOWANCE.reads_free;
    used += 100 * share * (MODELS[model]?.weight ?? 1);
  }
  return readings;
}

function toTimeline(requests: Request[]): Timeline {
  return {
    times: Float64Array.from(requests, ({ time }) => time),
    usd: Float64Array.from(requests, ({ usd }) => usd),
    readsFree: Float64Array.from(requests, ({ reads_free }) => reads_free),
    modelIndexes: Uint16Array.from(requests, ({ model }) => model),
    models: MODELS.map(({ id }) => id),
    readings: [],
  };
}
