/**
 * Spend that has no row of its own, such as a compaction or a title. It is what a client's running totals hold beyond
 * every request that is known, whether from the same log, from another that still exists or from the history.
 */
import type { Aside, Thread } from "../core/ledger.ts";
import type { Milestone, RunningTotal, UsageRecord } from "../core/logs.ts";
import { contextAfter, plainId, type Tokens } from "../core/prices.ts";
import { sum } from "../lib/statistics.ts";
import type { ListedConversation } from "./listing.ts";
import { type Part, walkPart } from "./part.ts";

type Counts = RunningTotal["counts"][string];
/** By the model's plain id. */
type CountsByModel = Map<string, Counts>;
type CompactionMilestone = Extract<Milestone, { kind: "compaction" }>;

/** A running total, with what its log held up to that point. */
interface Checkpoint {
  total: RunningTotal;
  part: Part;
  /** The requests so far, each as its first record, and the main thread's compactions. */
  steps: (UsageRecord | CompactionMilestone)[];
  /** The main thread's latest request. */
  turn: UsageRecord | undefined;
}

/** Gives the first record of a request. */
type Identify = (request: UsageRecord) => UsageRecord;

const NO_COUNTS: Counts = { input: 0, cacheWrite: 0, cacheWrite1h: 0, cacheRead: 0, output: 0, webSearches: 0 };
const UNITS = ["input", "cacheWrite", "cacheWrite1h", "cacheRead", "output"] as const;
/** A worker's first request can be logged a little after its parent's last row. */
const WORKER_DELAY_MILLISECONDS = 60_000;

/** `parts` are all that share a conversation, a request or a series of totals, with originals before their forks. */
export function findRemainders(parts: Part[], identify: Identify): Map<Part, Aside[]> {
  const checkpoints = parts.flatMap((part) => listCheckpoints(part, identify));
  const settledIds = new Set(parts.flatMap(({ facts }) => facts.settledTotals ?? []));
  const remainders = new Map<Part, Aside[]>();
  for (const [part, own] of Map.groupBy(checkpoints, (checkpoint) => checkpoint.part)) {
    /** The usage that is accounted for: all that `start` covers, plus the remainders that were assigned since. */
    let base: { counts: CountsByModel; start?: Checkpoint } = { counts: new Map() };
    const found: Aside[] = [];
    for (const [index, checkpoint] of own.entries()) {
      const { total, steps } = checkpoint;
      const previous = own[index - 1];
      let isGiven = total.isCopy || settledIds.has(total.id);
      if (!isGiven && total.startTime !== previous?.total.startTime) {
        const origin = findOrigin(checkpoint, checkpoints);
        const lacksStart = !previous && (part.facts.lacksStart || (steps[0] !== undefined && "kind" in steps[0]));
        isGiven = !origin && Boolean(lacksStart);
        base = {
          start: origin,
          counts: origin ? readCounts(origin.total) : countInherited(checkpoint, parts, identify),
        };
      }
      if (isGiven) {
        base = { start: checkpoint, counts: readCounts(total) };
        continue;
      }
      const covered = listCovered(checkpoint, parts, identify);
      const uncounted = base.start ? covered.difference(listCovered(base.start, parts, identify)) : covered;
      const known = addRequests(new Map(base.counts), uncounted, total);
      const seen = new Set([previous, base.start].flatMap((one) => one?.steps.map(identifyStep) ?? []));
      const compactions = steps.filter(
        (step): step is CompactionMilestone => "kind" in step && !seen.has(identifyStep(step)),
      );
      for (const [model, counts] of readCounts(total)) {
        const rest = subtractCounts(counts, known.get(model));
        addCounts(base.counts, model, rest);
        found.push(...describeRemainder(checkpoint, model, rest, compactions));
      }
    }
    // A log that was rewritten or copied has the same totals again.
    for (const { total } of own) if (!total.isCopy) settledIds.add(total.id);
    remainders.set(part, found);
  }
  return remainders;
}

/**
 * A source can log a remainder itself, as its totals less its rows. That includes any rows that the client has deleted,
 * which an earlier part may still have. Returns each such part's remainders, and what is left of them without those rows.
 */
export function deductLostRequests(
  parts: Part[],
  isRepeat: (request: UsageRecord) => boolean,
): { part: Part; logged: UsageRecord[]; left: Aside[] }[] {
  const billed = new Map<string, UsageRecord[][]>();
  return parts.flatMap((part) => {
    const earlier = billed.getOrInsert(part.facts.conversation, []);
    const own = part.requests.filter((request) => !isRepeat(request));
    const logged = earlier.length === 0 || part.facts.settledTotals ? [] : own.filter(({ isRemainder }) => isRemainder);
    if (logged.length === 0) {
      earlier.push(own);
      return [];
    }
    const ids = new Set(part.requests.map(({ id }) => id));
    const lost = earlier.flat().filter(({ id }) => !ids.has(id));
    const left = reduceRemainders(logged, lost);
    earlier.push(
      own.filter(({ isRemainder }) => !isRemainder),
      left,
    );
    return { part, logged, left };
  });
}

function reduceRemainders(remainders: UsageRecord[], requests: UsageRecord[]): Aside[] {
  const reduced = remainders.map((one) => ({ ...one, id: `${one.id} reduced`, tokens: { ...one.tokens } }));
  for (const { thread, tokens } of requests)
    takeTokens(
      reduced.filter((one) => one.thread === thread),
      tokens,
    );
  for (const [index, one] of reduced.entries()) {
    if (one.billedUsd) one.billedUsd *= contextAfter(one.tokens) / contextAfter((remainders[index] as Aside).tokens);
  }
  return reduced.filter(isBilled);
}

/**
 * Adds requests that only our own log itemises. The client's totals include them, so they are subtracted from its
 * remainders.
 */
export function attachOwnRequests(listed: ListedConversation, requests: Aside[]): ListedConversation {
  if (requests.length === 0) return listed;
  const loadThreads = (): Thread[] => {
    const threads = listed.loadThreads();
    const main = threads.findLast(({ actor }) => actor === "parent");
    return threads.map((thread) => (thread === main ? addOwnRequests(thread, requests) : thread));
  };
  return { ...listed, revision: `${listed.revision} ${Bun.hash(JSON.stringify(requests))}`, loadThreads };
}

function addOwnRequests(thread: Thread, requests: Aside[]): Thread {
  const asides = thread.asides.map((aside) => (aside.isRemainder ? { ...aside, tokens: { ...aside.tokens } } : aside));
  const compactions = new Set(asides.flatMap(({ purpose, time }) => (purpose === "compaction" ? time : [])));
  // Tokens are subtracted from a compaction's remainder last.
  const remainders = asides
    .filter(({ isRemainder }) => isRemainder)
    .sort((a, b) => Number(a.purpose === "compaction") - Number(b.purpose === "compaction"));

  const added = requests.map((request): Aside => {
    // Our log's times are cut to the second.
    const step = thread.steps.findLast(({ time }) => time < request.time + 1000);
    // A remainder has the time of the last step or compaction before its totals. Earlier totals cannot hold the request.
    const later = remainders.filter(({ time }) => time >= (step?.time ?? 0) || compactions.has(time));
    const isOf = (model: string) => (other: Aside) => plainId(other.model) === plainId(model);
    const holds = ({ tokens }: Aside): boolean => UNITS.every((unit) => tokens[unit] >= request.tokens[unit]);
    // Only the totals show it when a request went to another model than we logged.
    const holder = request.isEstimated || later.filter(isOf(request.model)).some(holds) ? undefined : later.find(holds);
    const named = holder?.model ?? request.model;
    const same = step && isOf(named)(step) ? step : undefined;
    takeTokens(later.filter(isOf(named)), request.tokens);
    return { ...request, model: same?.model ?? named, terms: same?.terms && { ...same.terms, webSearches: undefined } };
  });
  return { ...thread, asides: [...asides.filter((aside) => !aside.isRemainder || isBilled(aside)), ...added] };
}

function listCheckpoints(part: Part, identify: Identify): Checkpoint[] {
  const checkpoints: Checkpoint[] = [];
  const steps: Checkpoint["steps"] = [];
  let turn: UsageRecord | undefined;
  if (!part.facts.series) return checkpoints;
  walkPart(
    part,
    (request) => {
      steps.push(identify(request));
      if (request.actor === "parent" && !request.purpose) turn = request;
    },
    (label) => {
      if (label.kind === "compaction" && !label.thread) steps.push(label);
      if (label.kind === "total") checkpoints.push({ total: label.total, part, steps: [...steps], turn });
    },
  );
  return checkpoints;
}

/**
 * Finds the total in another log that this total continues: the dearest of its series whose last step is in this log
 * too.
 */
function findOrigin(checkpoint: Checkpoint, all: Checkpoint[]): Checkpoint | undefined {
  const { total, part, steps } = checkpoint;
  const own = new Set(steps.map(identifyStep));
  const place = all.indexOf(checkpoint);
  const earlier = all.filter((other, index) => {
    const last = other.steps.at(-1);
    const isCheaper = other.total.usd < total.usd || (other.total.usd === total.usd && index < place);
    return (
      other.part !== part &&
      other.total.startTime === total.startTime &&
      isCheaper &&
      last &&
      own.has(identifyStep(last))
    );
  });
  return earlier.sort((a, b) => b.total.usd - a.total.usd)[0];
}

/**
 * Counts what a fork's original spent before the fork, and the fork has no rows for. It is used if no total of the
 * original is known.
 */
function countInherited({ part, steps, total }: Checkpoint, parts: Part[], identify: Identify): CountsByModel {
  const own = new Set(steps);
  const others = parts.filter(({ facts }) => facts.conversation !== part.facts.conversation);
  const originals = new Set(
    others.flatMap(({ facts, requests }) => (requests.some((one) => own.has(one)) ? facts.conversation : [])),
  );
  const forked = part.requests.find((request) => identify(request) === request)?.time ?? Infinity;
  const requests = others.flatMap((other) => (originals.has(other.facts.conversation) ? other.requests : []));
  const inherited = requests.map(identify).filter((request) => !own.has(request) && request.time < forked);
  return addRequests(new Map(), new Set(inherited), total);
}

/** The logged requests that a total includes: those before it in its log, and in the conversation's other logs. */
function listCovered({ part, steps, turn }: Checkpoint, parts: Part[], identify: Identify): Set<UsageRecord> {
  const covered = new Set(steps.filter((step): step is UsageRecord => !("kind" in step)));
  const latest = turn?.time ?? Infinity;
  for (const { facts, requests } of parts) {
    if (facts.conversation !== part.facts.conversation || requests === part.requests) continue;
    const isWorker = requests.every(({ actor }) => actor === "worker");
    const hasBegun = !((requests[0]?.time ?? 0) > latest + WORKER_DELAY_MILLISECONDS);
    for (const request of requests) {
      if (!request.isRemainder && (isWorker ? hasBegun : request.time < latest)) covered.add(identify(request));
    }
  }
  return covered;
}

/**
 * Adds requests to the counts. A gateway can answer under a model name that the total lacks, which then counts as the
 * total's most used model.
 */
function addRequests(counts: CountsByModel, requests: Set<UsageRecord>, total: RunningTotal): CountsByModel {
  const models = readCounts(total);
  const [main = ""] = [...models].sort(([, a], [, b]) => contextAfter(b) - contextAfter(a))[0] ?? [];
  for (const { time, purpose, model, tokens, terms } of requests) {
    const name = purpose || models.has(plainId(model)) ? model : main;
    if (!(time < total.startTime)) addCounts(counts, name, { ...tokens, webSearches: terms?.webSearches ?? 0 });
  }
  return counts;
}

/**
 * Splits a remainder into a compaction and other requests, such as recaps. A compaction reads its context only once.
 */
function describeRemainder(
  { total, turn }: Checkpoint,
  model: string,
  counts: Counts,
  compactions: CompactionMilestone[],
): Aside[] {
  const same = turn && plainId(turn.model) === model ? turn : undefined;
  const latest = same && compactions.at(-1);
  const describe = (purpose: UsageRecord["purpose"], { webSearches, ...tokens }: Counts): Aside => ({
    id: `${total.id}${model}:${purpose}`,
    time: latest?.time || turn?.time || total.startTime || Number.NaN,
    model: same?.model ?? model,
    actor: "parent",
    tokens: { ...tokens, cacheWrite1h: Math.min(tokens.cacheWrite1h, tokens.cacheWrite) },
    terms: { ...same?.terms, cloud: turn?.terms?.cloud, webSearches },
    purpose,
    isRemainder: true,
  });
  const compacted = sum(compactions.map(({ tokensBefore }) => tokensBefore ?? Infinity));
  const summary = latest ? { ...counts, cacheRead: Math.min(counts.cacheRead, compacted), webSearches: 0 } : NO_COUNTS;
  return [describe("compaction", summary), describe("unitemised", subtractCounts(counts, summary))].filter(isBilled);
}

function identifyStep(step: UsageRecord | CompactionMilestone): unknown {
  return "kind" in step ? (step.id ?? step) : step;
}

function isBilled({ tokens, terms }: Aside): boolean {
  return contextAfter(tokens) > 0 || Boolean(terms?.webSearches);
}

function takeTokens(remainders: Aside[], wanted: Tokens): void {
  const left = { ...wanted };
  for (const { tokens } of remainders) {
    for (const unit of UNITS) {
      const taken = Math.min(left[unit], tokens[unit]);
      tokens[unit] -= taken;
      left[unit] -= taken;
    }
    tokens.cacheWrite1h = Math.min(tokens.cacheWrite1h, tokens.cacheWrite);
  }
}

function readCounts({ counts }: RunningTotal): CountsByModel {
  const byModel: CountsByModel = new Map();
  for (const [model, own] of Object.entries(counts)) addCounts(byModel, model, own);
  return byModel;
}

function addCounts(byModel: CountsByModel, model: string, counts: Counts): void {
  const id = plainId(model);
  byModel.set(
    id,
    combineCounts(byModel.get(id) ?? NO_COUNTS, counts, (a, b) => a + b),
  );
}

/** No unit goes below zero. */
function subtractCounts(from: Counts, taken = NO_COUNTS): Counts {
  return combineCounts(from, taken, (a, b) => Math.max(0, a - b));
}

function combineCounts(a: Counts, b: Counts, combine: (a: number, b: number) => number): Counts {
  const result = { ...a, webSearches: combine(a.webSearches, b.webSearches) };
  for (const unit of UNITS) result[unit] = combine(a[unit], b[unit]);
  return result;
}
