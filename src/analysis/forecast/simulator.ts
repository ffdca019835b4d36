/** Prices one profile's history under any set of changes. A search meets the same set often, and it is replayed once. */
import type { Ledger } from "../../core/ledger.ts";
import type { Risk } from "../../core/lever.ts";
import type { Advisor, Proposal, Situation } from "../../ledger/advisor.ts";
import type { Outlook } from "../../ledger/capabilities.ts";
import type { Policy } from "../../ledger/replay/policy.ts";
import { type Outcome, Replayer } from "../../ledger/replay/replayer.ts";
import type { Config } from "../../levers/table.ts";

export interface AdvisedLever {
  id: string;
  risk: Risk;
  advisor: Advisor<Config>;
}

/** A lever with one of its settings. */
export interface Change {
  lever: AdvisedLever;
  proposal: Proposal<Config>;
}

/** Some of the history's conversations, by their places in it. */
export interface Part {
  name: string;
  places: number[];
}

/** The history, or a part of it, under some of the levers that rewrite it. */
interface Rewritten {
  ledger: Ledger;
  situation: Situation<Config>;
  replayer?: Replayer;
}

/** Of the latest rewritten ledgers, only as many are kept as are this many times the history's size. */
const KEPT_HISTORIES = 3;

export class Simulator {
  /** The history as its content would be on the installed client, with the present settings. */
  readonly ledger: Ledger;
  private readonly unchanged: Rewritten;
  private readonly latest = new Map<string, Rewritten>();
  private readonly policies = new Map<string, Policy>();
  private readonly outcomes = new Map<string, Outcome>();
  private readonly names = new WeakMap<Proposal<Config>, string>();
  private readonly numbers = new Map<string, number>();

  /** `levers` are all that there are, in the order of their stages, since those that stay as they are make the baseline. */
  constructor(
    readonly logged: Ledger,
    private readonly levers: AdvisedLever[],
    readonly situation: Situation<Config>,
  ) {
    this.ledger = levers.reduce(
      (so, { advisor }) => (!advisor.decide && advisor.modernise?.(so, situation)) || so,
      logged,
    );
    this.unchanged = { ledger: this.ledger, situation };
  }

  price(changes: Change[], outlook: Outlook): Outcome {
    return this.outcomes.getOrInsertComputed(this.nameRun(changes, outlook), () => this.replay(changes, outlook));
  }

  /** An outcome that covers the part, and the place in that outcome of each of the part's conversations. */
  pricePart(changes: Change[], outlook: Outlook, part: Part): { outcome: Outcome; places: number[] } {
    const name = this.nameRun(changes, outlook);
    const whole = this.outcomes.get(name);
    if (whole) return { outcome: whole, places: part.places };
    const outcome = this.outcomes.getOrInsertComputed(`${name} ${part.name}`, () =>
      this.replay(changes, outlook, part),
    );
    return { outcome, places: [...part.places.keys()] };
  }

  private replay(changes: Change[], outlook: Outlook, part?: Part): Outcome {
    const rewrites = this.levers.flatMap(({ id, advisor }) =>
      advisor.decide ? [] : changes.filter(({ lever }) => lever.id === id),
    );
    const rewritten = this.rewrite(rewrites, outlook, part);
    rewritten.replayer ??= new Replayer(rewritten.ledger, this.logged);
    return rewritten.replayer.run(this.listPolicies(changes), outlook);
  }

  private rewrite(rewrites: Change[], outlook: Outlook, part: Part | undefined): Rewritten {
    const last = rewrites.at(-1);
    if (!last) {
      if (!part) return this.unchanged;
      return {
        ...this.unchanged,
        ledger: part.places.flatMap((place) => this.ledger[place] ?? []),
        replayer: undefined,
      };
    }
    const name = `${this.nameRun(rewrites, outlook)} ${part?.name}`;
    let rewritten = this.latest.get(name);
    if (!rewritten) {
      const { ledger, situation: before } = this.rewrite(rewrites.slice(0, -1), outlook, part);
      const situation = withValues(before, last.proposal);
      rewritten = { ledger: last.lever.advisor.simulate?.(ledger, situation, outlook) ?? ledger, situation };
    }
    this.keepLatest(name, rewritten);
    return rewritten;
  }

  private keepLatest(name: string, rewritten: Rewritten): void {
    this.latest.delete(name);
    this.latest.set(name, rewritten);
    let room = KEPT_HISTORIES * this.ledger.length;
    for (const [key, { ledger }] of [...this.latest].reverse()) {
      room -= ledger.length;
      if (room < 0) this.latest.delete(key);
    }
  }

  private listPolicies(changes: Change[]): Policy[] {
    return this.levers.flatMap(({ id, advisor: { decide } }) => {
      if (!decide) return [];
      const change = changes.find(({ lever }) => lever.id === id);
      return this.policies.getOrInsertComputed(change ? this.nameChange(change) : id, () =>
        change ? decide(withValues(this.situation, change.proposal), change.proposal) : decide(this.situation),
      );
    });
  }

  private nameRun(changes: Change[], outlook: Outlook): string {
    return `${changes.map((change) => this.nameChange(change)).sort()} ${outlook}`;
  }

  /** Proposals with equal values have the same short name. */
  private nameChange({ lever, proposal }: Change): string {
    return this.names.getOrInsertComputed(
      proposal,
      () => `${lever.id}#${this.numbers.getOrInsert(JSON.stringify(proposal.values), this.numbers.size)}`,
    );
  }
}

function withValues(situation: Situation<Config>, { values }: Proposal<Config>): Situation<Config> {
  return { ...situation, config: { ...situation.config, ...values } };
}
