/** What the cuts take out of each conversation's prefix. The replay engine bills that. */
import { estimateTokens } from "../../core/cost.ts";
import {
  type ContextItem,
  type Conversation,
  changeThreads,
  type Ledger,
  type Step,
  type Thread,
} from "../../core/ledger.ts";
import type { Prices } from "../../core/prices.ts";
import type { EstimateRange, Scenario } from "../../ledger/capabilities.ts";
import { billLoad, type Load, type PrefixChange, shrinkPrefix, shrinkRequest } from "../../ledger/replay/prefix.ts";
import { resizeContext } from "../../ledger/replay/resize.ts";
import { addUses } from "../../ledger/uses.ts";
import { sum } from "../../lib/statistics.ts";
import type { PrefixCut } from "./capability.ts";
import { findUseKey } from "./usage.ts";

/**
 * The tokens of a measured text, as a share of the usual estimate. That estimate is for source code, which is denser
 * than a tool's description.
 */
const DENSITY: EstimateRange = { low: 0.6, expected: 0.8, high: 1 };
/** Of a prefix that the log does not itemise, at most this share is taken to be what the cuts remove. */
const MAX_UNITEMISED_SHARE = 0.75;
/** The tokens that remain of a deferred tool or a shortened skill, which is still listed by name. */
const NAME_TOKENS = 5;
/** The `part` of an empty item that marks a cut as made, so that no cut is made twice. */
const MADE = "cut";
const HEAD_PARTS = ["tool", "system", "unlogged", "mcp_server"];

export interface CutAssumptions {
  scenario: Scenario;
  /** The share of loads of a deferred tool after which the cache is missed. */
  missedShare: number;
}

/** The cuts that apply to one kind of conversation, indexed for lookup. */
interface CutTable extends CutAssumptions {
  cuts: PrefixCut[];
  /** The cuts, by the name of each text that they remove. */
  byText: Map<string | undefined, { part: string; cut: PrefixCut }[]>;
  byUse: Map<string, PrefixCut[]>;
}

/** The tokens that each cut took out. */
type Removed = Map<PrefixCut, number>;

/**
 * The events in a step that can change the cuts: a late listing of a server's tools, and the first use of something
 * since a listing.
 */
interface StepEvents {
  listsServer: boolean;
  useKeys: string[];
}

const NO_EVENTS: StepEvents = { listsServer: false, useKeys: [] };
/** Each thread's events are cached, since a plan tries many sets of cuts on it. */
const eventsByThread = new WeakMap<Thread, StepEvents[]>();

export function applyCuts(ledger: Ledger, cuts: PrefixCut[], assumptions: CutAssumptions): Ledger {
  if (cuts.length === 0) return ledger;
  const attended = indexCuts(cuts, assumptions);
  const unattended = indexCuts(
    cuts.filter(({ isInteractiveOnly }) => !isInteractiveOnly),
    assumptions,
  );
  return changeThreads(ledger, (thread, { setup, prices }) =>
    (thread.steps.length > 0 ? cutSteps : cutTotals)(thread, setup.interactive ? attended : unattended, prices),
  );
}

export function estimatePrefixTokens(characters: number, model: string, scenario: Scenario): number {
  return estimateTokens(characters, model) * DENSITY[scenario];
}

/** The main thread's first request, if it is in the ledger's period. */
export function findFirstStep({ threads }: Conversation): Step | undefined {
  const main = threads.find(({ actor }) => actor === "parent");
  return main?.earlier.length === 0 ? main.steps[0] : undefined;
}

/** The conversation with one change to its main thread's requests, up to the step `until`. */
export function changePrefix(conversation: Conversation, change: PrefixChange, until?: number): Conversation {
  const threads = conversation.threads.map((thread) =>
    thread.actor === "parent"
      ? shrinkPrefix(
          thread,
          thread.steps.slice(0, until).map(() => change),
          conversation.prices,
        )
      : thread,
  );
  return { ...conversation, threads };
}

/** Whether a cut removes only listings, which follow the tools and the system text. */
export function isListingCut({ texts }: PrefixCut): boolean {
  return texts.length > 0 && texts.every(({ part }) => part !== "tool");
}

/** The tokens of the tools and the system text. */
export function measureHead(opening: ContextItem[]): number {
  const head = opening.filter(
    ({ cause, part, deferred }) => cause === "prefix" && !deferred && HEAD_PARTS.includes(part),
  );
  return sum(head.map(({ tokens }) => tokens));
}

function indexCuts(cuts: PrefixCut[], assumptions: CutAssumptions): CutTable {
  const table: CutTable = { ...assumptions, cuts, byText: new Map(), byUse: new Map() };
  for (const cut of cuts) {
    for (const { part, name } of cut.texts) table.byText.getOrInsertComputed(name, () => []).push({ part, cut });
    for (const name of cut.usedBy) table.byUse.getOrInsertComputed(findUseKey(name), () => []).push(cut);
  }
  return table;
}

function cutSteps(thread: Thread, table: CutTable, prices: Prices | undefined): Thread {
  /** What was removed from the context's opening, and from listings that came later, as a slow server's do. */
  let [early, late]: [Removed, Removed] = [new Map(), new Map()];
  let change: PrefixChange = { head: 0, listed: 0, listedAfter: 0 };
  const changes: PrefixChange[] = [];
  const lateChanges = new Map<number, number>();
  const loads: (Load & { index: number })[] = [];
  const revisions = new Map<number, Pick<Step, "opening" | "added">>();
  const events = eventsByThread.getOrInsertComputed(thread, listStepEvents);

  thread.steps.forEach((step, index) => {
    let { opening, added } = step;
    if (opening) {
      // The measured sizes are a main thread's. A subagent has other tools, so only what its log lists is cut.
      const scale = thread.actor === "parent" ? 1 : 0;
      [early, late] = [new Map(), new Map()];
      const listedAfter = measureHead(opening);
      opening = cutOpening(opening, table, step.model, scale, early);
      change = describeChange(early, listedAfter);
    }
    changes.push(change);
    const { listsServer, useKeys } = events[index] as StepEvents;
    let lateChange = 0;
    if (listsServer) {
      const before = sum([...late.values()]);
      added = added.map((item) => (isServerListing(item) ? cutItem(item, table, step.model, late) : item));
      lateChange = before - sum([...late.values()]);
    }

    for (const key of useKeys) {
      for (const cut of table.byUse.get(key) ?? []) {
        // A skill or an agent works without its description. From its first use on, any other cut saves nothing.
        const [fromEarly = 0, fromLate = 0] = [early.get(cut), late.get(cut)];
        if (cut.kind.startsWith("name_only") || fromEarly + fromLate === 0) continue;
        early.delete(cut);
        late.delete(cut);
        change = describeChange(early, change.listedAfter);
        lateChange += fromLate;
        added = [
          ...added,
          { cause: "prefix", part: "tool", name: cut.id, characters: 0, tokens: fromEarly + fromLate },
        ];
        // A server's tools had to be loaded anyway, so only the search for them is new, and that misses no cache.
        if (cut.kind === "deferred_servers") loads.push({ index, tokens: fromEarly, missedShare: 0 });
        if (cut.kind === "deferred_tools") loads.push({ index, tokens: fromEarly, missedShare: table.missedShare });
      }
    }
    if (lateChange !== 0) lateChanges.set(index, lateChange);
    if (opening !== step.opening || added !== step.added) revisions.set(index, { opening, added });
  });
  if (revisions.size === 0) return thread;

  const shrunk = shrinkPrefix(thread, changes, prices);
  const steps = lateChanges.size > 0 ? resizeContext(shrunk.steps, lateChanges, prices) : shrunk.steps;
  for (const [index, revision] of revisions) steps[index] = { ...(steps[index] as Step), ...revision };
  const asides = [...shrunk.asides, ...loads.map((load) => billLoad(steps[load.index] as Step, load, prices))];
  return { ...shrunk, steps, asides };
}

function listStepEvents({ steps }: Thread): StepEvents[] {
  const used = new Set<string>();
  return steps.map((step) => {
    const listsServer = step.added.some(isServerListing);
    if (step.opening || listsServer) used.clear();
    const known = used.size;
    addUses(step, used);
    return listsServer || used.size > known
      ? { listsServer, useKeys: [...used].slice(known).map(findUseKey) }
      : NO_EVENTS;
  });
}

/** Applies the cuts to a log that has only totals, in which the prefix was sent with every counted request. */
function cutTotals(thread: Thread, table: CutTable, prices: Prices | undefined): Thread {
  const requests = sum(thread.asides.map((total) => total.requests ?? 0));
  const [first] = thread.asides;
  if (!thread.totalled || !first || requests === 0) return thread;
  const removed: Removed = new Map();
  const totalled = cutOpening(thread.totalled, table, first.model, thread.actor === "parent" ? requests : 0, removed);
  if (removed.size === 0) return thread;
  const saved = sum([...removed.values()]) / requests;
  const asides = thread.asides.map((total) =>
    shrinkRequest(total, { head: saved * (total.requests ?? 0), listed: 0, listedAfter: 0 }, prices),
  );
  return { ...thread, asides, totalled };
}

/**
 * Removes the cut texts that the log lists. If the log has only one total for the tools, each cut removes its measured
 * size times `scale`. The tokens that each cut removed are added to `removed`.
 */
function cutOpening(
  opening: ContextItem[],
  table: CutTable,
  model: string,
  scale: number,
  removed: Removed,
): ContextItem[] {
  const made = new Set(opening.flatMap(({ part, name }) => (part === MADE ? name : [])));
  const found = new Set<PrefixCut | undefined>();
  let items = opening.map((item) => {
    const cut = findCut(item, table);
    found.add(cut);
    return cut && !made.has(cut.id) ? cutItem(item, table, model, removed) : item;
  });

  const tools = opening.filter(({ cause, part, deferred }) => cause === "prefix" && part === "tool" && !deferred);
  const unlisted = table.cuts.filter(
    (cut) => cut.characters > 0 && !found.has(cut) && !made.has(cut.id) && (tools.length < 2 || cut.texts.length === 0),
  );
  const isLump = (item: ContextItem, index: number): boolean =>
    item === opening[index] && (tools.includes(item) || (item.cause === "prefix" && item.part === "unlogged"));
  const measure = ({ characters }: PrefixCut): number =>
    scale * estimatePrefixTokens(characters, model, table.scenario);
  const wanted = sum(unlisted.map(measure));
  const room = wanted && sum(items.filter(isLump).map(({ tokens }) => tokens));
  const taken = Math.min(wanted, room * MAX_UNITEMISED_SHARE);
  if (taken > 0) {
    items = items.map((item, index) =>
      isLump(item, index) ? { ...item, tokens: item.tokens * (1 - taken / room) } : item,
    );
    for (const cut of unlisted) removed.set(cut, (measure(cut) * taken) / wanted);
  }
  if (removed.size === 0) return opening;
  const marks = (taken > 0 ? unlisted : []).map(
    ({ id }): ContextItem => ({ cause: "prefix", part: MADE, name: id, characters: 0, tokens: 0 }),
  );
  return [...marks, ...items];
}

function cutItem(item: ContextItem, table: CutTable, model: string, removed: Removed): ContextItem {
  const cut = findCut(item, table);
  // A deferred tool is already out of the prefix. A server's cut applies only to its deferred tools, which are listed
  // by name.
  if (!cut || Boolean(item.deferred) !== (cut.kind === "deferred_servers")) return item;
  const name = cut.kind === "disabled_features" ? 0 : NAME_TOKENS;
  const kept = removed.has(cut) && item.deferred ? 0 : Math.max(name, estimateTokens(cut.keptCharacters ?? 0, model));
  if (item.tokens <= kept) return item;
  removed.set(cut, (removed.get(cut) ?? 0) + item.tokens - kept);
  return { ...item, tokens: kept };
}

function findCut({ cause, part, name }: ContextItem, { byText }: CutTable): PrefixCut | undefined {
  return cause === "prefix" ? byText.get(name)?.find((text) => text.part === part)?.cut : undefined;
}

function describeChange(removed: Removed, listedAfter: number): PrefixChange {
  const change = { head: 0, listed: 0, listedAfter };
  for (const [cut, tokens] of removed) change[isListingCut(cut) ? "listed" : "head"] += tokens;
  return change;
}

function isServerListing({ part, deferred }: ContextItem): boolean {
  return deferred === true && part === "mcp_server";
}
