/** Chooses levers' settings on some conversations, and quotes their saving on the others. */
import type { Proposal } from "../../ledger/advisor.ts";
import type { Outlook, Range } from "../../ledger/capabilities.ts";
import type { Config } from "../../levers/table.ts";
import { sum } from "../../lib/statistics.ts";
import { estimateRange, isRealLoss, isWorthwhile, mapOutlooks, type Savings } from "./range.ts";
import type { AdvisedLever, Scenario } from "./scenario.ts";

export interface Candidate extends AdvisedLever {
  /** Which of its proposals may be chosen. */
  admits(proposal: Proposal<Config>): boolean;
  /** It is left out where it adds too little to the others. */
  isOptional?: boolean;
  /** Only the whole history shows what it would change, so its saving has not been tried on other conversations. */
  isUntested?: boolean;
}

export interface Quote {
  total: Range;
  /** What each lever adds to those that are simulated before it, by its id. */
  parts: Map<string, Range>;
  /** Without some conversation, a lever found nothing to change. */
  hasGaps: boolean;
}

/** Whether the conversation at an index is among those that settings are chosen on. */
type Part = (index: number) => boolean;

const WHOLE: Part = () => true;
const FOLDS = 4;
/** Up to this many conversations are each a fold, so that a short history loses as little as it can to the test. */
const MOST_SINGLE_FOLDS = 16;

/** The best settings of these levers, which are in the order of their stages, for a part of the history. */
export function fitSettings(baseline: Scenario, levers: Candidate[], part: Part = WHOLE): Scenario {
  const total = (scenario: Scenario, outlook: Outlook): number =>
    sum(scenario.price(outlook).filter((_, index) => part(index)));
  const bill = total(baseline, "expected");
  const rank = (scenarios: Scenario[]): Scenario[] =>
    scenarios.toSorted((a, b) => total(a, "expected") - total(b, "expected"));

  function extend(from: Scenario, lever: Candidate, keepsAll: boolean): Scenario[] {
    const history = from.keepLedger("expected").filter((_, index) => part(index));
    const proposals =
      part === WHOLE || lever.isUntested ? from.propose(lever) : lever.advisor.propose(history, from.situation);
    const ranked = rank(proposals.filter(lever.admits).map((proposal) => from.add(lever, proposal)));
    const gain = (to: Scenario, outlook: Outlook): number => total(from, outlook) - total(to, outlook);
    const pays = (to: Scenario): boolean =>
      isWorthwhile(gain(to, "expected"), bill, to.listAdditions().at(-1)?.proposal.risk ?? lever.risk) &&
      !isRealLoss({ low: gain(to, "low"), expected: gain(to, "expected") }, bill);
    const paying = keepsAll ? ranked.filter(pays) : [ranked.find(pays) ?? []].flat();
    if (lever.isOptional) return [from, ...paying];
    return paying.length > 0 ? paying : [ranked[0] ?? from];
  }

  let rivals = [baseline];
  for (const [index, lever] of levers.entries()) {
    // Pings and a longer lifetime prevent the same misses, so the lifetime is not settled until pings are tried on it.
    const staysOpen = lever.advisor.stage === "lifetime" && levers[index + 1]?.advisor.stage === "pings";
    rivals = rank(rivals.flatMap((from) => extend(from, lever, staysOpen))).slice(0, staysOpen ? undefined : 1);
  }
  return rivals[0] ?? baseline;
}

/**
 * Cross-validation: each conversation is priced with the settings that were chosen without it. A lone conversation has
 * to serve for both.
 */
export function quoteSaving(baseline: Scenario, levers: Candidate[]): Quote {
  const costs = baseline.price("expected");
  const folds = dealFolds(costs);
  const fitted = [...new Set(folds)]
    .sort((a, b) => a - b)
    .map((fold, _, all) => {
      const scenario = fitSettings(baseline, levers, all.length === 1 ? WHOLE : (index) => folds[index] !== fold);
      return { scenario, additions: scenario.listAdditions() };
    });
  const estimate = (findEnds: (fit: (typeof fitted)[number]) => [Scenario, Scenario]): Range => {
    const ends = fitted.map(findEnds);
    const savings: Savings = mapOutlooks((outlook) =>
      folds.map((fold, index) => {
        const [before, after] = ends[fold] as [Scenario, Scenario];
        return (before.price(outlook)[index] ?? 0) - (after.price(outlook)[index] ?? 0);
      }),
    );
    return estimateRange(savings, costs);
  };
  const estimatePart = (id: string): Range =>
    estimate(({ additions }) => {
      const { to = baseline, result = baseline } = additions.find(({ lever }) => lever.id === id) ?? {};
      return [to, result];
    });
  return {
    total: estimate(({ scenario }) => [baseline, scenario]),
    parts: new Map(levers.map(({ id }) => [id, estimatePart(id)])),
    hasGaps: fitted.some(({ additions }) => additions.length < levers.length),
  };
}

/** Each conversation's fold. They are dealt out from the dearest down, so that every fold has some large ones. */
function dealFolds(costs: number[]): number[] {
  const folds = costs.map(() => 0);
  const dearestFirst = [...costs.entries()].filter(([, cost]) => cost > 0).sort(([, a], [, b]) => b - a);
  const count = dearestFirst.length > MOST_SINGLE_FOLDS ? FOLDS : MOST_SINGLE_FOLDS;
  for (const [place, [index]] of dearestFirst.entries()) folds[index] = place % count;
  return folds;
}
