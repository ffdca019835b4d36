/**
 * Replays a ledger under levers' policies, and gives each conversation's totals. Most policies differ only for a few
 * threads, so each thread is walked once for each set of rules that can change its bill.
 */
import type { Conversation, Ledger } from "../../core/ledger.ts";
import type { Meter } from "../../core/meters.ts";
import type { Fields } from "../../lib/values.ts";
import type { Scenario } from "../capabilities.ts";
import { type Assumptions, fitAssumptions, fitWithoutEach } from "./assumptions.ts";
import type { Bill, Observer } from "./bill.ts";
import type { Policy, Rules } from "./policy.ts";
import { findTimeline, type ReplayTimeline } from "./timeline.ts";
import { Walk } from "./walk.ts";

/** A replay's totals. Each array is indexed like the conversations. Requests to an unpriced model count for nothing. */
export interface ReplayOutcome {
  amounts: Record<Meter, Float64Array>;
  /** All compactions, logged and added, and those of them that interrupt a turn. */
  compactions: Float64Array;
  midTurn: Float64Array;
  pings: Float64Array;
  /** A context would refill so quickly, and so often, that a client gives up. */
  thrashes: boolean;
}

/** A thread, with the index of its conversation. */
interface IndexedThread {
  timeline: ReplayTimeline;
  conversation: Conversation;
  index: number;
}

/** A policy's rules for each thread. Those that differ only in their point have the same kind. */
interface PolicyRules {
  rules: Rules[];
  kinds: Int32Array;
  /** The point for each thread, or NaN where the policy gives none. */
  points: Float64Array;
}

/**
 * A node in a tree of rule sets: a thread's rules from some policies, apart from the point. Its children add one more
 * policy.
 */
interface Combination {
  next: (Combination | undefined)[];
  /** The merged rules, once a walk has needed them. */
  rules: Rules | undefined;
  bills: { scenario: Scenario; point: number; bill: Bill }[];
}

type WalkThread = (place: number, rules: Rules) => Bill;

export class Replayer {
  private readonly places: IndexedThread[];
  private readonly answers = new WeakMap<Policy, PolicyRules>();
  /** For each thread: one set of rules of each kind, and the combination of no rules. */
  private readonly kinds: Rules[][];
  private readonly roots: Combination[];

  /** The replay's assumptions are fitted on `history`. */
  constructor(
    readonly ledger: Ledger,
    private readonly history: Ledger = ledger,
  ) {
    this.places = ledger.flatMap((conversation, index) =>
      conversation.threads.map((thread) => ({
        timeline: findTimeline(thread, conversation.prices),
        conversation,
        index,
      })),
    );
    this.kinds = this.places.map(() => [{}]);
    this.roots = this.places.map(() => startCombination());
  }

  findAssumptions(scenario: Scenario): Assumptions {
    return fitAssumptions(this.history, scenario);
  }

  /**
   * Runs a replay. With no policy, the amounts in `usd` are the bill. An observer gets every request, and slows the
   * replay.
   */
  run(policies: Policy[], scenario: Scenario = "expected", observer?: Observer): ReplayOutcome {
    const answers = policies.map((policy) => this.ask(policy));
    const assumptions = this.findAssumptions(scenario);
    const walk: WalkThread = (place, rules) =>
      new Walk((this.places[place] as IndexedThread).timeline, rules, assumptions, observer).run();
    return this.addUp((place) =>
      observer ? walk(place, mergeRules(answers, place)) : this.recall(answers, place, scenario, walk),
    );
  }

  /**
   * Prices each conversation with every cache hit predicted from the clock. Its distance from the bill shows how well
   * the model of the cache fits. Only the policies' rules about the provider are used.
   */
  predict(policies: Policy[] = []): Float64Array {
    const answers = policies.map((policy) => this.ask(policy));
    const findAssumptions = fitWithoutEach(this.history);
    return this.addUp((place) => {
      const { cacheMilliseconds } = mergeRules(answers, place);
      const { timeline, conversation } = this.places[place] as IndexedThread;
      return new Walk(timeline, { cacheMilliseconds }, findAssumptions(conversation)).predict();
    }).amounts.usd;
  }

  private addUp(findBill: (place: number) => Bill): ReplayOutcome {
    const create = (): Float64Array => new Float64Array(this.ledger.length);
    const [usd, readsFree, compactions, midTurn, pings] = [create(), create(), create(), create(), create()];
    let thrashes = false;
    for (let place = 0; place < this.places.length; place++) {
      const { index } = this.places[place] as IndexedThread;
      const bill = findBill(place);
      usd[index] = (usd[index] as number) + bill.usd;
      readsFree[index] = (readsFree[index] as number) + bill.readsFree;
      compactions[index] = (compactions[index] as number) + bill.compactions;
      midTurn[index] = (midTurn[index] as number) + bill.midTurn;
      pings[index] = (pings[index] as number) + bill.pings;
      thrashes ||= bill.thrashes;
    }
    return { amounts: { usd, reads_free: readsFree }, compactions, midTurn, pings, thrashes };
  }

  /**
   * Reuses a bill for the same rules, which holds for the same point, and for any point that its contexts never
   * reached.
   */
  private recall(answers: PolicyRules[], place: number, scenario: Scenario, walk: WalkThread): Bill {
    let combination = this.roots[place] as Combination;
    let point = Infinity;
    for (const { kinds, points } of answers) {
      const kind = kinds[place] as number;
      if (!Number.isNaN(points[place])) point = points[place] as number;
      if (kind === 0) continue;
      combination.next[kind] ??= startCombination();
      combination = combination.next[kind];
    }
    for (const known of combination.bills) {
      const holds = known.point === point || known.bill.peak <= Math.min(known.point, point);
      if (holds && known.scenario === scenario) return known.bill;
    }
    combination.rules ??= mergeRules(answers, place);
    const bill = walk(place, { ...combination.rules, point });
    combination.bills.push({ scenario, point, bill });
    return bill;
  }

  private ask(policy: Policy): PolicyRules {
    return this.answers.getOrInsertComputed(policy, () => {
      const rules = this.places.map(({ timeline, conversation }) => policy(timeline.thread, conversation) ?? {});
      const kinds = Int32Array.from(rules, (given, place) => {
        const known = this.kinds[place] as Rules[];
        const kind = known.findIndex((other) => isSameKind(given, other));
        return kind >= 0 ? kind : known.push(given) - 1;
      });
      return { rules, kinds, points: Float64Array.from(rules, ({ point = Number.NaN }) => point) };
    });
  }
}

function startCombination(): Combination {
  return { next: [], rules: undefined, bills: [] };
}

/** The type makes a new rule fail to compile until it is listed. */
const NO_RULES: Record<keyof Rules, undefined> = {
  lifetime: undefined,
  asideLifetime: undefined,
  cacheMilliseconds: undefined,
  planPing: undefined,
  firstPingMilliseconds: undefined,
  planCompaction: undefined,
  idleCompaction: undefined,
  point: undefined,
  clientPoint: undefined,
  isUndone: undefined,
  isDropped: undefined,
  carryOver: undefined,
  omitsSummaries: undefined,
  summarisesCold: undefined,
  summaryShare: undefined,
  keptTokens: undefined,
};
const KIND_KEYS = (Object.keys(NO_RULES) as (keyof Rules)[]).filter((key) => key !== "point");

function isSameKind(a: Rules, b: Rules): boolean {
  return KIND_KEYS.every((key) => a[key] === b[key]);
}

/** Every merged set has the same fields in the same order, which keeps the walk's reads of them fast. */
function mergeRules(answers: PolicyRules[], place: number): Rules {
  const merged: Fields = { ...NO_RULES };
  for (const { rules } of answers) {
    const given = rules[place] as Rules;
    for (const key in given) merged[key] = given[key as keyof Rules] ?? merged[key];
  }
  return merged;
}
