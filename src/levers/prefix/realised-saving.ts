/** What the cuts have saved, from the size of conversations' first requests before and after them. */
import { priceConversation } from "../../core/cost.ts";
import type { Conversation, Ledger, Step } from "../../core/ledger.ts";
import { costOfRequest, promptSize } from "../../core/prices.ts";
import type { Observed, Realised } from "../../ledger/advisor.ts";
import { billLoad, type PrefixChange } from "../../ledger/replay/prefix.ts";
import { addUses, findLoadMiss } from "../../ledger/uses.ts";
import { grouped } from "../../lib/format.ts";
import { mean, median, sum } from "../../lib/statistics.ts";
import { plural } from "../../lib/text.ts";
import type { PrefixCut } from "./capability.ts";
import { DEFERRED_KINDS, LISTING_KINDS } from "./cuts.ts";
import { applyCuts, changePrefix, findFirstStep, isListingCut, measureHead } from "./simulate.ts";
import { findUseKey, isUsed } from "./usage.ts";

/** The size before the cuts is taken from this many of the latest conversations, which are the most like today's. */
const LATEST_CONVERSATIONS = 10;
/** A shortened entry may be this many times its expected length, as it can also hold an alias or a heading. */
const SHORT_ENTRY_SLACK = 2;

export function estimateCutSaving({ before, after, isLost }: Observed, cuts: PrefixCut[]): Realised | undefined {
  const formerGroups = groupAlike(before);
  const compared = [...groupAlike(after)].flatMap(([key, later]) => {
    const earlier = formerGroups.get(key)?.slice(-LATEST_CONVERSATIONS).map(keepFirstStep);
    if (!earlier) return [];
    const [was, is] = [measurePrefix(earlier), measurePrefix(later)];
    const falls = new Map<string, number>();
    const explainFall = (made: PrefixCut[]): number =>
      falls.getOrInsertComputed(
        made.map(({ id }) => id).join(),
        () => was - measurePrefix(applyCuts(earlier, made, { scenario: "high", missedShare: 0 })),
      );
    return later.map((conversation) => {
      const first = findFirstStep(conversation) as Step;
      const made = cuts.filter((cut) => isMade(cut, first, isLost));
      const explained = explainFall(made);
      // A fall beyond what the cuts can explain has another cause, such as an upgrade, and so does a rise.
      const fall = Math.max(0, Math.min(was - is, explained));
      const listed = fall && (fall * explainFall(made.filter(isListingCut))) / explained;
      const change = { head: fall - listed, listed, listedAfter: measureHead(first.opening ?? []) };
      return { was, is, usd: priceFall(conversation, change, made) };
    });
  });
  if (compared.length === 0) return undefined;
  const [was, is] = [mean(compared.map((one) => one.was)), mean(compared.map((one) => one.is))];
  return {
    usd: sum(compared.map(({ usd }) => usd)),
    conversations: compared.filter(({ usd }) => usd !== 0).length,
    evidence: `the first request, less its prompt, went from ${grouped(was)} to ${grouped(is)} tokens in ${plural(compared.length, "conversation")}`,
  };
}

/**
 * Whether a conversation shows a cut. A shortened listing must be in the log, and short, since a missing one was
 * removed by the user. A tool that the log still lists was not cut. For other texts the lever must still be in place.
 */
function isMade({ kind, texts, keptCharacters = 0 }: PrefixCut, { opening = [] }: Step, isLost = false): boolean {
  const items = opening.filter((item) => texts.some(({ part, name }) => item.name === name && item.part === part));
  if (LISTING_KINDS.some((listing) => listing === kind))
    return items.length > 0 && sum(items.map(({ characters }) => characters)) <= SHORT_ENTRY_SLACK * keptCharacters;
  const isItemised = opening.filter(({ part }) => part === "tool").length > 1;
  if (!isItemised || !texts.some(({ part }) => part === "tool")) return !isLost;
  return !items.some(({ part, deferred }) => part === "tool" && !deferred);
}

/**
 * Groups conversations by what a prefix depends on: repository, model and whether a person attends. Groups are oldest
 * first.
 */
function groupAlike(ledger: Ledger): Map<string, Conversation[]> {
  const findStart = (conversation: Conversation): number => findFirstStep(conversation)?.time ?? Number.NaN;
  const started = ledger.filter(findFirstStep).sort((a, b) => findStart(a) - findStart(b));
  return Map.groupBy(started, (conversation) => {
    const { repository, cwd, setup } = conversation;
    return `${repository ?? cwd} ${findFirstStep(conversation)?.model} ${setup.interactive}`;
  });
}

function keepFirstStep(conversation: Conversation): Conversation {
  const steps = [findFirstStep(conversation) as Step];
  return { ...conversation, threads: [{ actor: "parent", steps, asides: [], earlier: [] }] };
}

function measurePrefix(conversations: Conversation[]): number {
  const sizes = conversations
    .flatMap((conversation) => findFirstStep(conversation) ?? [])
    .map(
      ({ tokens, opening = [] }) =>
        promptSize(tokens) - sum(opening.filter(({ cause }) => cause === "prompts").map((item) => item.tokens)),
    );
  return median(sizes) ?? 0;
}

/**
 * Prices what the main thread would have paid for the tokens that were cut. Once something deferred is used, the rest
 * of the thread is taken to save nothing, and the load is charged, with any cache miss that the log shows after it.
 */
function priceFall(conversation: Conversation, change: PrefixChange, cuts: PrefixCut[]): number {
  const { threads, prices } = conversation;
  const steps = threads.find(({ actor }) => actor === "parent")?.steps ?? [];
  if (cuts.length === 0) return 0;
  const deferred = cuts.filter(({ kind }) => DEFERRED_KINDS.includes(kind));
  const index = steps.findIndex((step) => {
    const names = new Set<string>();
    addUses(step, names);
    const used = new Set(names.values().map(findUseKey));
    return deferred.some((cut) => isUsed(cut, used));
  });
  const call = steps[index];
  const former = changePrefix(conversation, { ...change, head: -change.head, listed: -change.listed }, call && index);
  const saved = priceConversation(former) - priceConversation(conversation);
  if (!call) return saved;
  const loading = steps[index - 1];
  const missedShare = Number(loading !== undefined && findLoadMiss(loading, call) === true);
  return saved - (costOfRequest(billLoad(call, { tokens: 0, missedShare }, prices), prices) ?? 0);
}
