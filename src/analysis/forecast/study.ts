/** One profile's sample, with its weights and folds. It turns replays into shares of the baseline. */

import type { Conversation } from "../../core/ledger.ts";
import type { Meter } from "../../core/meters.ts";
import type { AdvisorInput, Proposal } from "../../ledger/advisor.ts";
import type { EstimateRange, Scenario } from "../../ledger/capabilities.ts";
import type { Config } from "../../levers/table.ts";
import { sum } from "../../lib/statistics.ts";
import { estimateRange, mapScenarios, type Shares, scaleRange } from "./range.ts";
import type { Draw } from "./sample.ts";
import { type AdvisedLever, type HistorySubset, type LeverChange, Simulator } from "./simulator.ts";

export interface LoadedDraw extends Draw {
  conversation: Conversation;
}

/**
 * A fold of the cross-validation: conversations that a saving is estimated on, and that its settings are not chosen on.
 */
export interface Fold extends HistorySubset {
  /** Every conversation's weight in the choice, which is 0 for the fold's own. */
  weights: number[];
}

export interface Compactions {
  total: number;
  mid_turn: number;
}

const FOLDS = 4;
/** With up to this many conversations, each is its own fold, so that a short history loses the least to validation. */
const MOST_SINGLE_FOLDS = 16;

export class Study {
  readonly simulator: Simulator;
  readonly meters: Meter[];
  readonly folds: Fold[];
  /**
   * Each conversation's weight in a choice and in a share. It is higher if the conversation is recent, or stands for
   * others.
   */
  readonly weights: number[];
  /** What the whole history would cost on the installed client, with the present settings. */
  readonly baselineUsd: number;
  readonly pricedCount: number;
  private readonly proposals = new Map<string, Proposal<Config>[]>();

  constructor(
    private readonly sample: LoadedDraw[],
    levers: AdvisedLever[],
    private readonly input: AdvisorInput<Config>,
  ) {
    const logged = sample.map(({ conversation }) => conversation);
    this.simulator = new Simulator(logged, levers, input);
    this.meters = chooseMeters(input);
    this.weights = sample.map(({ count, recency }) => count * recency);
    const costs = this.simulator.price([], "expected").amounts.usd;
    this.baselineUsd = this.countUp(costs);
    this.pricedCount = costs.filter(Boolean).length;
    this.folds = dealFolds(costs, this.weights);
  }

  /** A lever's proposals for the whole history, or for the history without a fold. */
  propose({ id, advisor }: AdvisedLever, fold?: Fold): Proposal<Config>[] {
    return this.proposals.getOrInsertComputed(`${id} ${fold?.name}`, () => {
      const hidden = new Set(fold?.places.map((place) => this.sample[place]?.summary.id));
      const isShown = (one: { id: string }): boolean => !hidden.has(one.id);
      const history = advisor.decide ? this.simulator.logged : this.simulator.ledger;
      const summaries = this.input.summaries?.filter(isShown);
      return advisor.propose(history.filter(isShown), { ...this.input, summaries });
    });
  }

  /** The share of the baseline that is saved by going from one set of changes to another, under each meter. */
  measureGain(from: LeverChange[], to: LeverChange[], scenario: Scenario, weights: number[]): number[] {
    return this.meters.map((meter) => {
      const total = (changes: LeverChange[], own = scenario): number =>
        weigh(this.simulator.price(changes, own).amounts[meter], weights);
      return (total(from) - total(to)) / (total([], "expected") || 1);
    });
  }

  /** Measures a gain with the low end of its range. The high end is not computed, since no choice depends on it. */
  boundGain(from: LeverChange[], to: LeverChange[], weights: number[]): Shares {
    return this.estimateShares(weights, (meter, scenario) => {
      const [before, after] = [from, to].map(
        (changes) => this.simulator.price(changes, scenario === "high" ? "expected" : scenario).amounts[meter],
      );
      return weights.map((_, place) => (before?.[place] ?? 0) - (after?.[place] ?? 0));
    });
  }

  /** Estimates a gain with its whole range, where each fold has its own two sets of changes. */
  quoteGain(listEnds: (fold: Fold) => [from: LeverChange[], to: LeverChange[]]): Shares {
    return this.estimateShares(this.weights, (meter, scenario) => {
      const saved = this.weights.map(() => 0);
      for (const fold of this.folds) {
        const [before = [], after = []] = listEnds(fold).map((changes) => {
          const { outcome, places } = this.simulator.pricePart(changes, scenario, fold);
          return places.map((place) => outcome.amounts[meter][place] ?? 0);
        });
        for (const [index, place] of fold.places.entries()) saved[place] = (before[index] ?? 0) - (after[index] ?? 0);
      }
      return saved;
    });
  }

  weighMidTurn(changes: LeverChange[], weights: number[]): number {
    return weigh(this.simulator.price(changes, "expected").midTurn, weights);
  }

  /** Counts the compactions over the whole history. */
  countCompactions(changes: LeverChange[]): Compactions {
    const { compactions, midTurn } = this.simulator.price(changes, "expected");
    return { total: this.countUp(compactions), mid_turn: this.countUp(midTurn) };
  }

  /** Scales a figure that each sampled conversation has up to a total for the whole history. */
  countUp(values: ArrayLike<number>): number {
    return weigh(
      values,
      this.sample.map(({ count }) => count),
    );
  }

  /** `listSaved` gives what each conversation saves. */
  private estimateShares(weights: number[], listSaved: (meter: Meter, scenario: Scenario) => number[]): Shares {
    const applyWeights = (values: ArrayLike<number>): number[] =>
      weights.map((weight, place) => weight * (values[place] ?? 0));
    const estimate = (meter: Meter): EstimateRange => {
      const costs = applyWeights(this.simulator.price([], "expected").amounts[meter]);
      const savings = mapScenarios((scenario) => applyWeights(listSaved(meter, scenario)));
      return scaleRange(estimateRange(savings, costs), 1 / (sum(costs) || 1));
    };
    const shares = this.meters.map(estimate) as Shares;
    return this.meters.includes("usd") ? shares : Object.assign(shares, { usd: estimate("usd") });
  }
}

/**
 * Chooses the meters that a plan must suit. Until a subscription's meter is known, that is all of its possible ones.
 */
function chooseMeters({ billing, client, meter }: AdvisorInput<Config>): Meter[] {
  return (billing === "subscription" && (meter ? [meter] : client.subscriptionMeters)) || ["usd"];
}

function weigh(values: ArrayLike<number>, weights: number[]): number {
  let total = 0;
  for (let place = 0; place < weights.length; place++) total += (values[place] as number) * (weights[place] as number);
  return total;
}

/** Deals the conversations into folds from the weightiest down, so that every fold has some large ones. */
function dealFolds(costs: Float64Array, weights: number[]): Fold[] {
  const weighAt = (place: number): number => (costs[place] ?? 0) * (weights[place] ?? 0);
  const ranked = [...costs.keys()].filter(weighAt).sort((a, b) => weighAt(b) - weighAt(a));
  const count = ranked.length > MOST_SINGLE_FOLDS ? FOLDS : ranked.length;
  return Array.from({ length: count }, (_, fold) => {
    const places = ranked.filter((_, rank) => rank % count === fold);
    return {
      name: `${fold}`,
      places,
      weights: weights.map((weight, place) => (places.includes(place) ? 0 : weight)),
    };
  });
}
