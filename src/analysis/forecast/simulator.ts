/**
 * Prices one profile's history under any set of changes. Results are cached, since a search meets the same set often.
 */
import type { Conversation, Ledger } from "../../core/ledger.ts";
import type { Risk } from "../../core/lever.ts";
import type { Advisor, AdvisorInput, Proposal } from "../../ledger/advisor.ts";
import type { Scenario } from "../../ledger/capabilities.ts";
import type { Policy } from "../../ledger/replay/policy.ts";
import { Replayer, type ReplayOutcome } from "../../ledger/replay/replayer.ts";
import type { Config } from "../../levers/table.ts";
import { sum } from "../../lib/statistics.ts";

export interface AdvisedLever {
  id: string;
  risk: Risk;
  advisor: Advisor<Config>;
}

/** A lever with one of its settings. */
export interface LeverChange {
  lever: AdvisedLever;
  proposal: Proposal<Config>;
}

/** Some of the history's conversations, by their indexes in it. */
export interface HistorySubset {
  name: string;
  places: number[];
}

/** The history under some of the levers that rewrite it. Each conversation is rewritten when it is first asked for. */
interface SimulatedHistory {
  conversations: (Conversation | undefined)[];
  input: AdvisorInput<Config>;
  /** How many of the conversations have been rewritten. */
  size: number;
  /** A replayer for each subset that was priced, and under `undefined` for the whole history. */
  replayers: Map<HistorySubset | undefined, Replayer>;
}

/**
 * A rewritten history takes about as much memory as the sample, so only those that were used last are kept. One that is
 * rewritten only for a fold counts for that share.
 */
const KEPT_HISTORIES = 5;
/**
 * A history under a lever that trades quality is usually needed for its own price and for the next step's. Holding it costs
 * the collector more than making it again, so it is kept only once it has been made more often than this.
 */
const UNKEPT_REWRITES = 2;

export class Simulator {
  /** The history as its content would be on the installed client, with the present settings. */
  readonly ledger: Ledger;
  private readonly unchanged: SimulatedHistory;
  private readonly latest = new Map<string, SimulatedHistory>();
  /** How many conversations have been rewritten for each history. */
  private readonly madeCounts = new Map<string, number>();
  private readonly policies = new Map<string, Policy>();
  private readonly outcomes = new Map<string, ReplayOutcome>();
  private readonly names = new WeakMap<Proposal<Config>, string>();
  private readonly numbers = new Map<string, number>();

  /** `levers` must be all of the levers, in the order of their stages, since the unchanged ones make the baseline. */
  constructor(
    readonly logged: Ledger,
    private readonly levers: AdvisedLever[],
    readonly input: AdvisorInput<Config>,
  ) {
    this.ledger = levers.reduce(
      (so, { advisor }) => (!advisor.decide && advisor.simulateBaseline?.(so, input)) || so,
      logged,
    );
    this.unchanged = { conversations: this.ledger, input, size: this.ledger.length, replayers: new Map() };
  }

  price(changes: LeverChange[], scenario: Scenario): ReplayOutcome {
    return this.outcomes.getOrInsertComputed(this.nameRun(changes, scenario), () => this.replay(changes, scenario));
  }

  /** Returns an outcome that covers the subset, and the index in that outcome of each of the subset's conversations. */
  pricePart(
    changes: LeverChange[],
    scenario: Scenario,
    part: HistorySubset,
  ): { outcome: ReplayOutcome; places: number[] } {
    const name = this.nameRun(changes, scenario);
    const whole = this.outcomes.get(name);
    if (whole) return { outcome: whole, places: part.places };
    const outcome = this.outcomes.getOrInsertComputed(`${name} ${part.name}`, () =>
      this.replay(changes, scenario, part),
    );
    return { outcome, places: [...part.places.keys()] };
  }

  private replay(changes: LeverChange[], scenario: Scenario, part?: HistorySubset): ReplayOutcome {
    const rewrites = this.levers.flatMap(({ id, advisor }) =>
      advisor.decide ? [] : changes.filter(({ lever }) => lever.id === id),
    );
    const places = part?.places ?? [...this.ledger.keys()];
    const rewritten = this.rewrite(rewrites, scenario, places);
    const replayer = rewritten.replayers.getOrInsertComputed(
      part,
      () => new Replayer(pickConversations(rewritten, places), this.logged),
    );
    return replayer.run(this.listPolicies(changes), scenario);
  }

  /** The result has at least the conversations at `places`. */
  private rewrite(rewrites: LeverChange[], scenario: Scenario, places: number[]): SimulatedHistory {
    const last = rewrites.at(-1);
    if (!last) return this.unchanged;
    const name = this.nameRun(rewrites, scenario);
    const { latest } = this;
    const rewritten: SimulatedHistory = latest.get(name) ?? {
      conversations: [],
      size: 0,
      replayers: new Map(),
      input: rewrites.reduce((before, { proposal }) => withValues(before, proposal), this.input),
    };
    const missing = places.filter((place) => !rewritten.conversations[place]);
    if (missing.length > 0) {
      const before = pickConversations(this.rewrite(rewrites.slice(0, -1), scenario, missing), missing);
      const after = last.lever.advisor.simulate?.(before, rewritten.input, scenario) ?? before;
      for (const [index, place] of missing.entries()) rewritten.conversations[place] = after[index];
      rewritten.size += missing.length;
    }
    const made = (this.madeCounts.get(name) ?? 0) + missing.length;
    this.madeCounts.set(name, made);
    const tradesQuality = rewrites.some(({ lever }) => lever.risk === "quality");
    if (tradesQuality && made <= UNKEPT_REWRITES * this.ledger.length) return rewritten;
    latest.delete(name);
    latest.set(name, rewritten);
    let kept = sum(Array.from(latest.values(), ({ size }) => size));
    for (const [old, { size }] of latest) {
      if (kept <= KEPT_HISTORIES * this.ledger.length) break;
      latest.delete(old);
      kept -= size;
    }
    return rewritten;
  }

  private listPolicies(changes: LeverChange[]): Policy[] {
    return this.levers.flatMap(({ id, advisor: { decide } }) => {
      if (!decide) return [];
      const change = changes.find(({ lever }) => lever.id === id);
      return this.policies.getOrInsertComputed(change ? this.nameChange(change) : id, () =>
        change ? decide(withValues(this.input, change.proposal), change.proposal) : decide(this.input),
      );
    });
  }

  private nameRun(changes: LeverChange[], scenario: Scenario): string {
    return `${changes.map((change) => this.nameChange(change)).sort()} ${scenario}`;
  }

  /** Proposals with equal values have the same short name. */
  private nameChange({ lever, proposal }: LeverChange): string {
    return this.names.getOrInsertComputed(
      proposal,
      () => `${lever.id}#${this.numbers.getOrInsert(JSON.stringify(proposal.values), this.numbers.size)}`,
    );
  }
}

function pickConversations({ conversations }: SimulatedHistory, places: number[]): Ledger {
  return places.map((place) => conversations[place] as Conversation);
}

function withValues(input: AdvisorInput<Config>, { values }: Proposal<Config>): AdvisorInput<Config> {
  return { ...input, config: { ...input.config, ...values } };
}
