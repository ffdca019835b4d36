/** One client's history with some levers on. A search meets the same scenario often, and simulates it only once. */
import { priceConversation } from "../../core/cost.ts";
import type { Conversation, Ledger } from "../../core/ledger.ts";
import type { Risk } from "../../core/lever.ts";
import type { Advisor, Proposal, Situation } from "../../ledger/advisor.ts";
import type { Outlook } from "../../ledger/capabilities.ts";
import type { Config } from "../../levers/table.ts";

export interface AdvisedLever {
  id: string;
  risk: Risk;
  advisor: Advisor<Config>;
}

/** A lever with one of its settings, on top of an earlier scenario. */
export interface Addition {
  lever: AdvisedLever;
  proposal: Proposal<Config>;
  to: Scenario;
}

export class Scenario {
  private readonly followers = new Map<string, Scenario>();
  private readonly proposals = new Map<string, Proposal<Config>[]>();
  private readonly ledgers: Partial<Record<Outlook, Ledger>> = {};
  private readonly costs: Partial<Record<Outlook, number[]>> = {};

  constructor(
    readonly situation: Situation<Config>,
    private readonly source: Ledger | Addition,
    /** The conversations that are not simulated, where the ledger is a sample. */
    private readonly rest: Ledger,
  ) {}

  /** A lever's proposals for the whole history. It is shown every conversation, since any may use what it would drop. */
  propose({ id, advisor }: AdvisedLever): Proposal<Config>[] {
    return this.proposals.getOrInsertComputed(id, () =>
      advisor.propose([...this.keepLedger("expected"), ...this.rest], this.situation),
    );
  }

  add(lever: AdvisedLever, proposal: Proposal<Config>): Scenario {
    const key = JSON.stringify([lever.id, proposal.values]);
    const situation = { ...this.situation, config: { ...this.situation.config, ...proposal.values } };
    return this.followers.getOrInsertComputed(
      key,
      () => new Scenario(situation, { lever, proposal, to: this }, this.rest),
    );
  }

  /** The scenarios that lead from the baseline to this one, each with what it added. */
  listAdditions(): (Addition & { result: Scenario })[] {
    return Array.isArray(this.source) ? [] : [...this.source.to.listAdditions(), { ...this.source, result: this }];
  }

  /** A ledger is large, so it is kept only for a scenario that others build on. */
  keepLedger(outlook: Outlook): Ledger {
    this.ledgers[outlook] ??= this.simulate(outlook);
    return this.ledgers[outlook];
  }

  /** The USD that each conversation costs. */
  price(outlook: Outlook): number[] {
    this.costs[outlook] ??= (this.ledgers[outlook] ?? this.simulate(outlook)).map(priceOnce);
    return this.costs[outlook];
  }

  private simulate(outlook: Outlook): Ledger {
    if (Array.isArray(this.source)) return this.source;
    return this.source.lever.advisor.simulate(this.source.to.keepLedger(outlook), this.situation, outlook);
  }
}

const knownCosts = new WeakMap<Conversation, number>();

/** Simulations share the conversations that they leave alone. */
export function priceOnce(conversation: Conversation): number {
  return knownCosts.getOrInsertComputed(conversation, priceConversation);
}
