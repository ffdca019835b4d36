/** Conversations as they would have been billed with a smaller prefix. */
import { CALL_TOKENS, estimateTokens, reviseRequest } from "../../core/cost.ts";
import type { Aside, ContextItem, Conversation, Ledger, Thread } from "../../core/ledger.ts";
import type { PrefixCut } from "../../core/prefix.ts";
import { costOfRequest, type Prices, promptSize } from "../../core/prices.ts";
import type { Outlook, Range } from "../../ledger/capabilities.ts";
import { sum } from "../../lib/statistics.ts";
import { findCalledTool } from "./usage.ts";

/**
 * The tokens of a measured text, as a share of the usual estimate. That one is for programs, which are denser than a
 * tool's description.
 */
const DENSITY: Range = { low: 0.6, expected: 0.8, high: 1 };
/** Of a prefix that the log does not itemise, at most this share is taken to be what the cuts remove. */
const MAX_UNITEMISED_SHARE = 0.75;
/** A deferred tool or a skill is still named. */
const NAME_TOKENS = 5;
/** The `part` of an empty item that says that a cut has been made, so that none is made twice. */
const MADE = "cut";

interface CutPrefix {
  items: ContextItem[];
  /** The tokens that each cut took out. */
  removed: Map<PrefixCut, number>;
}

export function applyCuts(ledger: Ledger, cuts: PrefixCut[], outlook: Outlook): Ledger {
  if (cuts.length === 0) return ledger;
  return ledger.map((conversation) => {
    const threads = conversation.threads.map((thread) => cutThread(thread, conversation, cuts, outlook));
    return threads.some((thread, index) => thread !== conversation.threads[index])
      ? { ...conversation, threads }
      : conversation;
  });
}

export function estimatePrefixTokens(characters: number, model: string, outlook: Outlook): number {
  return estimateTokens(characters, model) * DENSITY[outlook];
}

function cutThread(thread: Thread, { setup, prices }: Conversation, all: PrefixCut[], outlook: Outlook): Thread {
  const cuts = all.filter(({ isInteractiveOnly }) => !isInteractiveOnly || setup.interactive);
  // The measured sizes are a main thread's. A subagent has other tools, so only what its log lists is cut.
  const measure = (model: string): ((cut: PrefixCut) => number) =>
    thread.actor === "parent" ? ({ characters }) => estimatePrefixTokens(characters, model, outlook) : () => 0;
  if (thread.steps.length === 0) return cutTotals(thread, cuts, measure, prices);

  let removed: CutPrefix["removed"] = new Map();
  let [saved, isChanged] = [0, false];
  const loads: Aside[] = [];
  const steps = thread.steps.map((step) => {
    let { opening } = step;
    if (opening) {
      ({ items: opening, removed } = cutPrefix(opening, cuts, measure(step.model)));
      saved = sum([...removed.values()]);
    }
    if (saved === 0) return step;
    isChanged = true;
    const revised = shrinkPrompt(step, saved, prices);
    revised.opening = opening;
    for (const item of step.added) {
      const tool = item.part === "tool_input" && findCalledTool(item);
      for (const [cut, tokens] of tool ? removed : []) {
        if (!tool || !cut.usedBy.includes(tool)) continue;
        // From its first use on, a cut saves nothing.
        removed.delete(cut);
        saved = sum([...removed.values()]);
        revised.added = [...revised.added, { cause: "prefix", part: "tool", name: tool, characters: 0, tokens }];
        if (cut.kind === "deferred_tools") loads.push(chargeLoad(revised, tokens, prices));
      }
    }
    return revised;
  });
  return isChanged ? { ...thread, steps, asides: [...thread.asides, ...loads] } : thread;
}

/** Where the log has only totals, the prefix went with each of the requests that they count. */
function cutTotals(
  thread: Thread,
  cuts: PrefixCut[],
  measure: (model: string) => (cut: PrefixCut) => number,
  prices: Prices | undefined,
): Thread {
  const requests = sum(thread.asides.map((total) => total.requests ?? 0));
  const [first] = thread.asides;
  if (!thread.totalled || !first || requests === 0) return thread;
  const { items, removed } = cutPrefix(thread.totalled, cuts, (cut) => requests * measure(first.model)(cut));
  const saved = sum([...removed.values()]) / requests;
  if (saved === 0) return thread;
  const asides = thread.asides.map((total) => shrinkPrompt(total, saved * (total.requests ?? 0), prices));
  return { ...thread, asides, totalled: items };
}

/** A cut takes out the texts that the log lists. Where the log has the tools as one lump, it takes its measured size. */
function cutPrefix(opening: ContextItem[], cuts: PrefixCut[], measure: (cut: PrefixCut) => number): CutPrefix {
  const prefix = opening.filter(({ cause }) => cause === "prefix");
  const tools = prefix.filter(({ part, deferred }) => part === "unlogged" || (part === "tool" && !deferred));
  const isItemised = tools.filter(({ part }) => part === "tool").length > 1;
  const byName = Map.groupBy(prefix, ({ name }) => name);
  const sizes = new Map<ContextItem, number>();
  const removed: CutPrefix["removed"] = new Map();
  const unlisted: PrefixCut[] = [];

  for (const cut of cuts) {
    if (byName.get(cut.id)?.some(({ part }) => part === MADE)) continue;
    const texts = cut.texts.flatMap(({ part, name }) => byName.get(name)?.filter((item) => item.part === part) ?? []);
    if (texts.length === 0 && (!isItemised || cut.texts.length === 0)) unlisted.push(cut);
    const kept = cut.kind === "disabled_features" ? 0 : NAME_TOKENS;
    for (const item of texts) {
      if (item.deferred || item.tokens <= kept) continue;
      sizes.set(item, kept);
      removed.set(cut, (removed.get(cut) ?? 0) + item.tokens - kept);
    }
  }

  const lumps = tools.filter((item) => !sizes.has(item));
  const [room, wanted] = [sum(lumps.map(({ tokens }) => tokens)), sum(unlisted.map(measure))];
  const taken = Math.min(wanted, room * MAX_UNITEMISED_SHARE);
  if (taken > 0) {
    for (const item of lumps) sizes.set(item, item.tokens * (1 - taken / room));
    for (const cut of unlisted) removed.set(cut, (measure(cut) * taken) / wanted);
  }
  if (removed.size === 0) return { items: opening, removed };

  const marks = [...removed.keys()].map(
    ({ id }): ContextItem => ({ cause: "prefix", part: MADE, name: id, characters: 0, tokens: 0 }),
  );
  const items = opening.map((item) => (sizes.has(item) ? { ...item, tokens: sizes.get(item) ?? 0 } : item));
  return { items: [...marks, ...items], removed };
}

/** The prefix opens the prompt, so it is the first thing that a request reads from the cache, or else writes to it. */
function shrinkPrompt<Request extends Aside>(request: Request, saved: number, prices: Prices | undefined): Request {
  const { cacheRead, cacheWrite, cacheWrite1h, input, output } = request.tokens;
  const read = Math.min(saved, cacheRead);
  const written = Math.min(saved - read, cacheWrite);
  const tokens = {
    input: Math.max(0, input - (saved - read - written)),
    cacheWrite: cacheWrite - written,
    cacheRead: cacheRead - read,
    output,
    cacheWrite1h: written > 0 ? cacheWrite1h * (1 - written / cacheWrite) : cacheWrite1h,
  };
  return reviseRequest(request, { tokens }, prices);
}

/** Loading a tool takes one more request on the cached context, and writes the tool's definition to the cache. */
function chargeLoad(step: Aside, definitionTokens: number, prices: Prices | undefined): Aside {
  const { id, time, model, actor, terms, billedUsd, tokens: sent } = step;
  const cacheWrite = definitionTokens + CALL_TOKENS;
  const cacheWrite1h = sent.cacheWrite1h > 0 ? cacheWrite : 0;
  const tokens = { input: 0, cacheRead: promptSize(sent), cacheWrite, cacheWrite1h, output: CALL_TOKENS };
  const load: Aside = { id: `${id}:load`, time, model, actor, terms, billedUsd, tokens: sent, purpose: "side" };
  return reviseRequest(load, { tokens }, prices);
}

/** USD for one token at the start of every request of these steps. */
export function pricePrefixToken({ steps }: Thread, prices: Prices | undefined): number {
  return sum(
    steps.map(
      (step) => (costOfRequest(step, prices) ?? 0) - (costOfRequest(shrinkPrompt(step, 1, prices), prices) ?? 0),
    ),
  );
}
