/** Splits the bill by what caused it. Every request's cost is shared out whole, so the causes add up to the bill. */

import { LIFETIME_MILLISECONDS } from "../core/conversation-state.ts";
import type { Aside, ContextItem, Conversation, Step, Thread } from "../core/ledger.ts";
import { findStartTime } from "../core/ledger.ts";
import type { MissReason } from "../core/logs.ts";
import { type Meter, measureReadsFree } from "../core/meters.ts";
import { costAt, costOfRequest, type Prices, promptSize, type Rates, ratesOfRequest } from "../core/prices.ts";
import { sum } from "../lib/statistics.ts";
import { isMiss } from "./replay/cache.ts";
import type { SpendRow } from "./spend.ts";

export type CauseId = ContextItem["cause"] | "output" | "cache_misses";

/** A cause, or a part of one. Parts are ranked, and those of a cause add up to it. */
export interface Cause {
  id: string;
  /** Null if no request has a price. The share then follows from the usual price ratios between the kinds of token. */
  cost_usd: number | null;
  /** The share of the whole bill. */
  share: number;
  /** A part's own parts are its files, programs or skills, as far as they are named. */
  parts: Cause[];
}

/** One conversation's causes. Where it has no price, the amounts are by the usual ratios between the kinds of token. */
export interface CauseTotals {
  isPriced: boolean;
  parts: [cause: CauseId, part: string, usd: number, names: string[], usdByName: number[]][];
}

interface CauseLabel {
  cause: CauseId;
  part: string;
  name?: string;
}

/**
 * Receives one share of a cost. For text, the label is the context item. `step` is the step that paid for a cache miss.
 */
export type Charge = (label: CauseLabel, usd: number, step?: Step) => void;

/** What a request paid. `read` and `fresh` are USD for a prompt token that came from the cache, and for any other. */
export interface Payment {
  read: number;
  fresh: number;
  prompt: number;
  output: number;
  fees: number;
}

interface CostTree {
  usd: number;
  parts: Map<string, CostTree> | undefined;
}

/** The usual price ratios between the kinds of token. They split a cost whose rates are not known. */
const USUAL_RATIOS: Rates = { input: 1, cacheWrite: 1.25, cacheWrite1h: 2, cacheRead: 0.1, output: 5 };
/** A cost at or below this is a rounding error. */
const NEGLIGIBLE_USD = 1e-12;
export const UNPAID: Payment = { read: 0, fresh: 0, prompt: 0, output: 0, fees: 0 };
const NO_ITEMS: ContextItem[] = [];
const UNEXPLAINED: CauseLabel = { cause: "other", part: "unexplained" };

/**
 * Adds up a conversation's cost by cause. If `isPriced`, its unpriced requests are left out, as they are in the bill.
 */
export function sumCauses(conversation: Conversation, isPriced: boolean): CauseTotals {
  // The tallies are keyed by part, since few parts belong to more than one cause.
  const tallies = new Map<string, { cause: CauseId; tally: CostTree }[]>();
  const charge: Charge = ({ cause, part, name }, usd) => {
    if (!(usd > NEGLIGIBLE_USD)) return;
    const alike = tallies.get(part) ?? tallies.getOrInsert(part, []);
    let index = 0;
    while (index < alike.length && alike[index]?.cause !== cause) index++;
    if (index === alike.length) alike.push({ cause, tally: startTally() });
    const { tally } = alike[index] as { tally: CostTree };
    tally.usd += usd;
    if (name !== undefined) addTo(tally, name, usd);
  };
  chargeConversation(conversation, isPriced, charge);
  const parts: CauseTotals["parts"] = [];
  for (const [part, alike] of tallies) {
    for (const { cause, tally } of alike) {
      const [names, amounts]: [string[], number[]] = [[], []];
      for (const [name, { usd }] of tally.parts ?? []) {
        names.push(name);
        amounts.push(usd);
      }
      parts.push([cause, part, tally.usd, names, amounts]);
    }
  }
  return { isPriced, parts };
}

/** Calls `charge` with every share of a conversation's cost. */
export function chargeConversation(
  { threads, prices }: Conversation,
  isPriced: boolean,
  charge: Charge,
  meter: Meter = "usd",
): void {
  const pay = (request: Aside): Payment =>
    meter === "usd" ? splitCost(request, prices, isPriced) : splitReadsFree(request, prices);
  chargeThreads(threads, pay, charge);
}

/** Shares out what `pay` says that each request paid. */
export function chargeThreads(threads: Thread[], pay: (request: Aside) => Payment, charge: Charge): void {
  for (const thread of threads) {
    chargeSteps(thread, pay, charge);
    for (const aside of thread.asides) chargeAside(aside, thread, pay(aside), charge);
  }
}

/** Adds up conversations' causes. */
export class CauseTally {
  private readonly priced = startTally();
  private readonly unpriced = startTally();

  add({ isPriced, parts }: CauseTotals): void {
    const bill = isPriced ? this.priced : this.unpriced;
    for (const [cause, part, usd, names, usdByName] of parts) {
      bill.usd += usd;
      const tally = addTo(addTo(bill, cause, usd), part, usd);
      for (let index = 0; index < names.length; index++)
        addTo(tally, names[index] as string, usdByName[index] as number);
    }
  }

  /** Adds what levers spent on requests that no client logs. */
  addOwnSpend(rows: SpendRow[]): void {
    for (const { actor, cost_usd: usd } of rows)
      if (usd) this.add({ isPriced: true, parts: [["other", actor, usd, [], []]] });
  }

  /** The causes that cost anything, dearest first. Conversations with no price are left out, unless all are. */
  rank(): Cause[] {
    const isPriced = this.priced.usd > 0;
    const bill = isPriced ? this.priced : this.unpriced;
    const rank = ({ parts = new Map<string, CostTree>() }: CostTree): Cause[] =>
      Array.from(parts, ([id, one]) => ({
        id,
        cost_usd: isPriced ? one.usd : null,
        share: one.usd / bill.usd,
        parts: one.parts ? rank(one) : [],
      })).sort((a, b) => b.share - a.share);
    return rank(bill);
  }
}

/** Adds to one part of a tally, and returns that part. */
function addTo(tally: CostTree, id: string, usd: number): CostTree {
  tally.parts ??= new Map();
  const part = tally.parts.get(id) ?? tally.parts.getOrInsertComputed(id, startTally);
  part.usd += usd;
  return part;
}

function startTally(): CostTree {
  return { usd: 0, parts: undefined };
}

/** Splits a request's cost by kind of token. A cost that the client stated is split in the list price's proportions. */
export function splitCost(request: Aside, prices: Prices | undefined, isPriced: boolean): Payment {
  const { tokens, terms, billedUsd, count = 1 } = request;
  const known = isPriced ? ratesOfRequest(request, prices) : undefined;
  const rates = known ?? USUAL_RATIOS;
  const listed = costAt(tokens, rates);
  const isListed = !isPriced || (known && billedUsd === undefined && !terms?.webSearches);
  const cost = count * (isListed ? listed : (costOfRequest(request, prices) ?? 0));
  const hasFees = listed === 0 || (terms?.webSearches && billedUsd === undefined && cost > 0);
  const scale = hasFees ? count : cost / listed;
  const read = scale * rates.cacheRead;
  const output = scale * rates.output * tokens.output;
  const prompt = scale * listed - output;
  const fresh = (prompt - read * tokens.cacheRead) / (tokens.input + tokens.cacheWrite || 1);
  return { read, fresh, prompt, output, fees: hasFees ? cost - prompt - output : 0 };
}

function splitReadsFree(request: Aside, prices: Prices | undefined): Payment {
  const { tokens, count = 1 } = request;
  const rates = ratesOfRequest(request, prices);
  if (!rates) return UNPAID;
  const [fresh, output] = [count * measureReadsFree(rates, 1, 0), count * measureReadsFree(rates, 0, tokens.output)];
  return { read: 0, fresh, prompt: fresh * (tokens.input + tokens.cacheWrite), output, fees: 0 };
}

function chargeAside(aside: Aside, { totalled = [] }: Thread, { prompt, output, fees }: Payment, charge: Charge): void {
  const { purpose = "side" } = aside;
  if (purpose === "compaction") {
    charge({ cause: "compaction", part: "requests" }, prompt + output + fees);
    return;
  }
  const tokens = purpose === "unitemised" ? sum(totalled.map((item) => item.tokens)) : 0;
  if (tokens > 0) for (const item of totalled) charge(item, (prompt * item.tokens) / tokens);
  else charge({ cause: "other", part: purpose }, prompt);
  chargeAnswer(aside, { output, fees }, charge);
}

function chargeAnswer({ actor, terms }: Aside, paid: Pick<Payment, "output" | "fees">, charge: Charge): void {
  charge({ cause: "output", part: actor }, paid.output);
  if (paid.fees > 0) charge(terms?.webSearches ? { cause: "other", part: "web_searches" } : UNEXPLAINED, paid.fees);
}

/** An item pays for the request that first sends it, and its share of every later request that holds it. */
function chargeSteps({ earlier, steps }: Thread, pay: (request: Aside) => Payment, charge: Charge): void {
  const all = earlier.length > 0 ? earlier.concat(steps) : steps;
  const caches = all.some(({ tokens }) => tokens.cacheRead + tokens.cacheWrite > 0);
  let lifetime = LIFETIME_MILLISECONDS["5m"];
  /** The items in context. Each has a balance: the cost of first sending it, minus its tokens x `rent` at that time. */
  const held: ContextItem[] = [];
  const balances: number[] = [];
  let heldTokens = 0;
  /** What one token has cost so far, in USD, if it has been in context from the start. */
  let rent = 0;
  const settle = (): void => {
    for (let index = 0; index < held.length; index++) {
      const item = held[index] as ContextItem;
      charge(item, (balances[index] as number) + item.tokens * rent);
    }
    [held.length, balances.length, heldTokens, rent] = [0, 0, 0, 0];
  };

  for (let index = 0; index < all.length; index++) {
    const step = all[index] as Step;
    const paid = index < earlier.length ? UNPAID : pay(step);
    const previous = step.opening || index === 0 ? undefined : all[index - 1];
    const branch = previous && step.branch;
    if (!previous || branch) settle();
    for (const item of branch?.held ?? NO_ITEMS) {
      held.push(item);
      balances.push(0);
      heldTokens += item.tokens;
    }
    const { cacheRead, cacheWrite, cacheWrite1h } = step.tokens;
    const size = promptSize(step.tokens);
    const old = previous && heldTokens > 0 ? Math.min(size, branch ? heldTokens : promptSize(previous.tokens)) : 0;
    const missed = Math.max(0, old - cacheRead);
    let oldCost = (old - missed) * paid.read + missed * paid.fresh;
    const newCost = paid.prompt - oldCost;
    if (previous && caches && isMiss(old, cacheRead) && paid.fresh > paid.read) {
      charge({ cause: "cache_misses", part: explainMiss(step, previous, lifetime) }, oldCost - old * paid.read, step);
      oldCost = old * paid.read;
    }
    if (old > 0) rent += oldCost / heldTokens;

    const entering = step.opening ?? branch?.added ?? previous?.added ?? [];
    let enteringTokens = 0;
    for (const item of entering) enteringTokens += item.tokens;
    if (enteringTokens === 0 && size > old) charge(UNEXPLAINED, newCost);
    // A cache holds the start of a prompt, so the first items are the ones that another conversation left in it.
    let cached = Math.max(0, cacheRead - old);
    for (const item of enteringTokens > 0 ? entering : []) {
      const tokens = ((size - old) * item.tokens) / enteringTokens;
      const read = Math.min(tokens, cached);
      cached -= read;
      held.push(item);
      balances.push(read * paid.read + (tokens - read) * paid.fresh - item.tokens * rent);
    }
    heldTokens += enteringTokens;
    chargeAnswer(step, paid, charge);
    if (cacheWrite > 0) lifetime = LIFETIME_MILLISECONDS[cacheWrite1h > 0 ? "1h" : "5m"];
  }
  settle();
}

/** Returns the reason that the log gives for a cache miss, or else the first reason that the ledger shows. */
function explainMiss(step: Step, previous: Step, lifetime: number): MissReason {
  if (step.missReason && step.missReason !== "unknown") return step.missReason;
  if (step.model !== previous.model) return "model_switch";
  if (findStartTime(step) - findStartTime(previous) > lifetime) return "idle";
  return previous.added.some(({ cause, replaces }) => cause === "prefix" && replaces) ? "prefix_changed" : "unknown";
}
