/**
 * A thread as the engine walks it: one row of numbers for each step, built once for each thread. A walk skips most rows,
 * so each row's numbers lie together in memory, which is several times faster than an array for each column.
 */
import type { Lifetime } from "../../core/conversation-state.ts";
import { lifetimeOf } from "../../core/cost.ts";
import { findStartTime, type Step, type Thread } from "../../core/ledger.ts";
import { type Prices, promptSize } from "../../core/prices.ts";
import { type PlacedAside, placeAsides } from "./asides.ts";
import {
  changesCache,
  countCacheable,
  countCached,
  countPrefix,
  FIVE_MINUTES,
  findSharedPrefix,
  hasOtherCause,
  isMiss,
  measureLifetime,
  waitsForTool,
} from "./cache.ts";
import { createTariffFinder, type Tariff } from "./tariffs.ts";

/** The bits of `Row.flags`. */
export const OPENS = 1;
export const COMPACTED = 2;
export const MISSED = 4;
/** The step would have missed the cache with no pause before it. */
export const OTHER_CAUSE = 8;
/** The step uses another cache than the step before. */
export const SWITCHED = 16;
/** The turn goes on after the step. */
export const IN_TURN = 32;
/** The user interrupted the step, or what came next was not the user's prompt, so no turn is known to have ended. */
export const UNSETTLED = 64;
export const REROUTED = 128;
/** The log has the request for the summary that opens the step's context. */
export const SUMMARY_LOGGED = 256;
/** The step ended its turn with a question to the user. */
export const ASKS = 512;

/** Within this time no cache can expire, and no ping is due. */
const CALM_MILLISECONDS = FIVE_MINUTES / 2;

export interface ReplayTimeline {
  thread: Thread;
  prices: Prices | undefined;
  /** Where the thread has earlier steps, the last of them is row 0, and is not billed. */
  rows: ReplayRow[];
  firstBilled: number;
  asides: PlacedAside[];
  sharedPrefix: number;
  hasCache: boolean;
  largestPrompt: number;
  /** The model that got the largest prompt. */
  largestModel: string;
}

/** The totals of a run of calm rows, from one row to the run's end. A replay can bill them at once. */
export interface CalmTotals {
  last: ReplayRow;
  input: number;
  write: number;
  hourWrite: number;
  read: number;
  output: number;
}

export class ReplayRow {
  flags: number;
  /** Set for a calm row: one that found the cache soon after a tool call, so that no lever can act before it. */
  stretch: CalmTotals | undefined = undefined;
  /**
   * The lifetime that the step was billed for, or else the previous row's. Without one, its provider bills no writes.
   */
  readonly lifetime: Lifetime | undefined;
  /** When the step was sent, and when it was answered. */
  readonly start: number;
  readonly end: number;
  readonly size: number;
  readonly input: number;
  readonly read: number;
  readonly output: number;
  /** How many such requests a simulation expects. */
  readonly count: number;
  /** The share of the step's cache writes that were for an hour. */
  readonly hourShare: number;
  /** What the step left in the cache, and what it could have read of what the previous row left. */
  readonly cacheable: number;
  cached = 0;
  /** When the cache that the step could have read was last used, in the log. */
  touched = Number.NaN;
  /** What the step reads once the conversation's own cache has expired. */
  shared = 0;
  /** What entered the context since the row before. */
  growth = 0;
  /** The fixed prefix of the step's context, and the size at which that context opened. */
  readonly prefix: number;
  readonly opened: number;

  /** `opener` is the step that opened this row's context, if that is not the context of `previous`. */
  constructor(
    readonly index: number,
    readonly step: Step,
    readonly tariff: Tariff,
    previous: ReplayRow | undefined,
    opener: Step | undefined,
  ) {
    const { tokens } = step;
    this.flags = describeStep(step);
    this.lifetime = lifetimeOf(step) ?? (step.model === previous?.step.model ? previous.lifetime : undefined);
    this.start = findStartTime(step);
    this.end = step.time;
    this.size = promptSize(tokens);
    this.input = tokens.input;
    this.read = tokens.cacheRead;
    this.output = tokens.output;
    this.count = step.count ?? 1;
    this.hourShare = tokens.cacheWrite > 0 ? tokens.cacheWrite1h / tokens.cacheWrite : Number(this.lifetime === "1h");
    this.cacheable = countCacheable(tokens);
    this.prefix = opener ? countPrefix(opener) : (previous?.prefix ?? 0);
    this.opened = opener ? promptSize(opener.tokens) : (previous?.opened ?? 0);
  }
}

const built = new WeakMap<Thread, ReplayTimeline>();

export function findTimeline(thread: Thread, prices: Prices | undefined): ReplayTimeline {
  const known = built.get(thread);
  if (known && known.prices === prices) return known;
  const timeline = buildTimeline(thread, prices);
  built.set(thread, timeline);
  return timeline;
}

/** The totals of a calm stretch from its row `first` up to the last row of at most `size`. Its last row must be larger. */
export function cutStretch({ rows }: ReplayTimeline, first: ReplayRow, size: number): CalmTotals {
  const whole = first.stretch as CalmTotals;
  let next = first.index + 1;
  while (next < whole.last.index && (rows[next] as ReplayRow).size <= size) next++;
  const rest = (rows[next] as ReplayRow).stretch as CalmTotals;
  return {
    last: rows[next - 1] as ReplayRow,
    input: whole.input - rest.input,
    write: whole.write - rest.write,
    hourWrite: whole.hourWrite - rest.hourWrite,
    read: whole.read - rest.read,
    output: whole.output - rest.output,
  };
}

function buildTimeline(thread: Thread, prices: Prices | undefined): ReplayTimeline {
  const firstBilled = Math.min(1, thread.earlier.length);
  const steps = firstBilled ? [...thread.earlier.slice(-1), ...thread.steps] : thread.steps;
  const asides = placeAsides(thread.asides, steps, prices);
  const asidesByRow = Map.groupBy(asides, ({ row }) => row);
  const sharedPrefix = findSharedPrefix(thread);
  const findTariff = createTariffFinder(prices);
  const rows: ReplayRow[] = [];
  let [largestPrompt, largestModel] = [0, ""];
  for (let index = 0; index < steps.length; index++) {
    const step = steps[index] as Step;
    const previous = rows.at(-1);
    const opener = step.opening ? step : previous ? undefined : thread.earlier.findLast(({ opening }) => opening);
    const row = new ReplayRow(index, step, findTariff(step), previous, opener);
    if (previous) linkRow(row, previous, asidesByRow.get(index));
    else row.shared = sharedPrefix;
    if (index >= firstBilled && row.size > largestPrompt) [largestPrompt, largestModel] = [row.size, step.model];
    rows.push(row);
  }
  sumStretches(rows);
  const hasCache = steps.some(({ tokens }) => tokens.cacheRead + tokens.cacheWrite > 0);
  return { thread, prices, rows, firstBilled, asides, sharedPrefix, hasCache, largestPrompt, largestModel };
}

function describeStep(step: Step): number {
  const { opening, compaction, added, interrupted, isRerouted } = step;
  const origin = opening ? (compaction ? OPENS | COMPACTED : OPENS) : 0;
  const ending = waitsForTool(step) ? IN_TURN : interrupted ? UNSETTLED : added.some(({ asks }) => asks) ? ASKS : 0;
  return origin | ending | (isRerouted ? REROUTED : 0);
}

/** Fills in what depends on the row before, and on the asides between the two. */
function linkRow(row: ReplayRow, previous: ReplayRow, asides: PlacedAside[] | undefined): void {
  const { step } = row;
  const span = measureLifetime(previous.lifetime);
  row.touched = previous.start;
  for (const { refreshes, start } of asides ?? []) {
    if (refreshes && start > row.touched && start <= row.touched + span) row.touched = start;
  }
  if (asides?.some(({ isSummary }) => isSummary)) row.flags |= SUMMARY_LOGGED;
  row.cached = countCached(step, previous.step);
  row.growth = step.opening ? measureGrowth(previous.step) : Math.max(0, row.size - previous.size);
  const missed = !step.opening && isMiss(row.cached, row.read);
  row.shared = missed && row.start > row.touched + span ? Math.min(row.read, row.opened) : previous.shared;
  if (missed) row.flags |= hasOtherCause(step, previous.step) ? MISSED | OTHER_CAUSE : MISSED;
  if (step.model !== previous.step.model || (missed && changesCache(step, previous.step))) row.flags |= SWITCHED;

  if (!(previous.flags & IN_TURN)) {
    if (!step.opening && !previous.step.added.some(({ cause }) => cause === "prompts")) previous.flags |= UNSETTLED;
    return;
  }
  const isEventful = step.opening || missed || asides || row.size < previous.size;
  const isAlike = row.lifetime === previous.lifetime && row.tariff === previous.tariff && row.count === previous.count;
  if (isEventful || !isAlike || !(row.start - previous.start <= CALM_MILLISECONDS)) return;
  const { input, cacheWrite: write, cacheWrite1h: hourWrite, cacheRead: read, output } = step.tokens;
  row.stretch = { last: row, input, write, hourWrite, read, output };
}

function sumStretches(rows: ReplayRow[]): void {
  for (let index = rows.length - 2; index > 0; index--) {
    const own = (rows[index] as ReplayRow).stretch;
    const later = (rows[index + 1] as ReplayRow).stretch;
    if (!own || !later) continue;
    own.last = later.last;
    own.input += later.input;
    own.write += later.write;
    own.hourWrite += later.hourWrite;
    own.read += later.read;
    own.output += later.output;
  }
}

/** Measures what a step added to the context, where no next request shows that. It is at least the step's answer. */
function measureGrowth({ added, tokens }: Step): number {
  const logged = added.reduce((total, item) => total + item.tokens, 0);
  return Math.max(tokens.output, logged);
}
