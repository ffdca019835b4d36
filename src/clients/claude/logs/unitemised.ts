/** Spend that has no row of its own, such as compaction: the client's running totals, less every logged request. */
import { basename, dirname, join } from "node:path";
import type { LogEvent, UsageRecord } from "../../../core/logs.ts";
import { contextAfter, plainId } from "../../../core/prices.ts";
import { filesIn } from "../../../lib/settings-files.ts";
import { sum } from "../../../lib/statistics.ts";
import { asCount, dig, type Fields } from "../../../lib/values.ts";
import {
  addCounts,
  COST_STATE_MARK,
  type CostState,
  type Counts,
  countsOf,
  findEarlierStates,
  type InheritedState,
  NO_COUNTS,
  parseCostState,
  subtractCounts,
  visitRows,
} from "./cost-states.ts";
import { openRequestReader } from "./requests.ts";

/** A worker's first request can be logged a little after its parent's last row. */
const WORKER_DELAY_MILLISECONDS = 60_000;

export class UnitemisedSpend {
  /** This file's requests, by id, since the totals were last taken as given. */
  private requests = new Map<string, UsageRecord>();
  /** Ids of this file's requests and boundaries, which show what it was forked from. */
  private steps = new Set<unknown>();
  private boundaries: Fields[] = [];
  /** The file opens with a compaction, or its first rows were cut off. */
  private lacksStart = false;
  private lastTurn: UsageRecord | undefined;
  private workers: UsageRecord[][] | undefined;
  private startTime: number | undefined;
  /** What was inherited, and what has been given out as records. */
  private settled = new Map<string, Counts>();

  constructor(private path: string) {}

  noteRequest(record: UsageRecord): void {
    keepLargest(this.requests, record);
    this.steps.add(record.id);
    if (record.actor === "parent" && !record.purpose) this.lastTurn = record;
  }

  noteLostStart(): void {
    this.lacksStart = true;
  }

  noteBoundary(row: Fields): void {
    this.lacksStart ||= this.steps.size === 0;
    if (row.uuid) this.steps.add(row.uuid);
    this.boundaries.push(row);
  }

  /** The records for what a `cost-state` row shows beyond all that came before it. */
  settle(row: Fields): LogEvent[] {
    const state = parseCostState(row);
    if (state.counts.size === 0) return [];
    const isCopy = row.sessionId !== undefined && row.sessionId !== basename(this.path, ".jsonl");
    const isNewSeries = state.startTime !== this.startTime;
    const isGiven = isCopy || (isNewSeries && !this.findBaseline(state));
    const series = isNewSeries && this.settled.size === 0 ? identifySeries(state) : undefined;
    if (isGiven) this.takeAsGiven(state);
    this.startTime = state.startTime;
    const records = this.findRemainders(state).flatMap(([model, counts]) => {
      addCounts(this.settled, model, counts);
      return this.buildRecords(state, model, counts);
    });
    this.boundaries = [];
    const events = records.map((record): LogEvent => ({ kind: "request", record }));
    return isGiven ? events : [...events, { kind: "total", id: identifyState(state), series }];
  }

  /** Sets aside what a count had reached in the transcript that this one came from. False if that is lost. */
  private findBaseline(state: CostState): boolean {
    const isFirst = this.startTime === undefined;
    const candidates = findEarlierStates(this.path, state).map((one) => ({ ...one, steps: readStepsBefore(one) }));
    const origin = candidates.find(({ steps }) => this.steps.has(steps.at(-1)));
    this.settled = new Map(origin?.counts);
    const copied = new Set(origin?.steps);
    for (const id of copied) this.requests.delete(`${id}`);
    this.boundaries = this.boundaries.filter(({ uuid }) => !copied.has(uuid));
    return origin !== undefined || !(isFirst && this.lacksStart);
  }

  private takeAsGiven(state: CostState): void {
    this.settled = new Map(state.counts);
    this.requests.clear();
  }

  private findRemainders(state: CostState): [model: string, counts: Counts][] {
    const known = new Map(this.settled);
    const horizon = (this.lastTurn?.time ?? Infinity) + WORKER_DELAY_MILLISECONDS;
    this.workers ??= readWorkers(this.path);
    const begun = this.workers.filter(([first]) => first && !(first.time > horizon)).flat();
    const logged = new Map([...this.requests, ...begun.map((record) => [record.id, record] as const)]);
    // A gateway can answer under another name than the one that the client counts by: the most used is assumed.
    const [main = ""] = [...state.counts].sort(([, a], [, b]) => contextAfter(b) - contextAfter(a))[0] ?? [];
    for (const record of logged.values()) {
      const isNamed = record.purpose || state.counts.has(plainId(record.model));
      if (!(record.time < state.startTime)) addCounts(known, isNamed ? record.model : main, countsOf(record));
    }
    return [...state.counts].map(([model, counts]) => [model, subtractCounts(counts, known.get(model))]);
  }

  /** A compaction reads its context once. Reads beyond that are other requests, such as recaps. */
  private buildRecords(state: CostState, model: string, counts: Counts): UsageRecord[] {
    const turn = this.lastTurn && plainId(this.lastTurn.model) === model ? this.lastTurn : undefined;
    const boundary = turn && this.boundaries.at(-1);
    const build = (purpose: UsageRecord["purpose"], { webSearches, ...tokens }: Counts): UsageRecord => ({
      id: `${identifyState(state)}${model}:${purpose}`,
      time: Date.parse(`${boundary?.timestamp}`) || this.lastTurn?.time || state.startTime || Number.NaN,
      model: turn?.model ?? model,
      actor: "parent",
      tokens: { ...tokens, cacheWrite1h: Math.min(tokens.cacheWrite1h, tokens.cacheWrite) },
      terms: { ...turn?.terms, webSearches },
      purpose,
      isRemainder: true,
    });
    const compacted = sum(this.boundaries.map((row) => asCount(dig(row, "compactMetadata", "preTokens")) ?? Infinity));
    const compaction = boundary
      ? { ...counts, cacheRead: Math.min(counts.cacheRead, compacted), webSearches: 0 }
      : NO_COUNTS;
    return [build("compaction", compaction), build("unitemised", subtractCounts(counts, compaction))].filter(
      ({ tokens, terms }) => contextAfter(tokens) > 0 || terms?.webSearches,
    );
  }
}

function identifySeries({ startTime }: CostState): string {
  return `cost-state:${startTime}:`;
}

function identifyState(state: CostState): string {
  return `${identifySeries(state)}${state.usd}:`;
}

/** A streamed answer is logged several times, its figures growing. */
function keepLargest(requests: Map<string, UsageRecord>, record: UsageRecord): void {
  const earlier = requests.get(record.id);
  if (!earlier || contextAfter(record.tokens) > contextAfter(earlier.tokens)) requests.set(record.id, record);
}

/** The requests of each subagent of a conversation. */
function readWorkers(path: string): UsageRecord[][] {
  const folder = join(dirname(path), basename(path, ".jsonl"), "subagents");
  return filesIn(dirname(path), folder, "**/*.jsonl", { followSymlinks: true }).map((file) => {
    const [requestsIn, requests] = [openRequestReader(), new Map<string, UsageRecord>()];
    visitRows(file, ['"usage"'], (row) => {
      for (const record of requestsIn(row)) keepLargest(requests, record);
    });
    return [...requests.values()];
  });
}

/** The ids of the requests and boundaries that come before a state in its transcript, in order. */
function readStepsBefore(state: InheritedState): unknown[] {
  const [requestsIn, steps] = [openRequestReader(), [] as unknown[]];
  let reached = false;
  visitRows(state.path, ['"usage"', "compact_boundary", COST_STATE_MARK], (row) => {
    reached ||= row.type === "cost-state" && row.totalCostUSD === state.usd;
    if (reached) return;
    if (row.subtype === "compact_boundary") steps.push(row.uuid);
    else steps.push(...requestsIn(row).map(({ id }) => id));
  });
  return steps;
}
