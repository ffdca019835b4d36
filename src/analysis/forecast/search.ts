/**
 * Chooses levers' settings on some conversations, so that their saving can be estimated on the others. Levers that
 * change the content or the model are chosen one after another. Those that act on the cache or on compaction change
 * what each other is worth, so every combination of their settings is tried.
 */
import type { Proposal } from "../../ledger/advisor.ts";
import type { Config } from "../../levers/table.ts";
import { mean, sum } from "../../lib/statistics.ts";
import type { Fields } from "../../lib/values.ts";
import { isRealLoss, type Shares, WORTHWHILE_SHARE } from "./range.ts";
import type { AdvisedLever, LeverChange } from "./simulator.ts";
import type { Fold, Study } from "./study.ts";

export interface CandidateLever extends AdvisedLever {
  /** Whether one of the lever's proposals may be chosen. */
  admits(proposal: Proposal<Config>): boolean;
  /** The user asked for the lever, so it is taken whatever it saves. */
  isNamed?: boolean;
  /** Only the whole history shows what the lever would change, so its saving is not cross-validated. */
  isUntested?: boolean;
}

export interface CandidateChange extends LeverChange {
  lever: CandidateLever;
}

/** The settings that suit the whole history, and for each fold, those that were chosen without it. */
export interface Fit {
  whole: CandidateChange[];
  byFold: Map<Fold, CandidateChange[]>;
}

/** A plan with fewer summaries in mid-turn is preferred if it gives up no more than this share of the best saving. */
const CLOSE_SHARE = 0.1;

/** The levers that are worth having together, each with its best setting. */
export function selectLevers(study: Study, levers: CandidateLever[]): CandidateChange[] {
  const chosen: CandidateChange[] = [];
  for (const round of listRounds(levers))
    chosen.push(...chooseBest(study, chosen, combine(study, round, true), study.weights));
  return chosen;
}

/**
 * Finds the best settings of all these levers. A single conversation has to serve for both the choice and the estimate.
 */
export function fitSettings(study: Study, levers: CandidateLever[]): Fit {
  const fit: Fit = { whole: [], byFold: new Map(study.folds.map((fold) => [fold, []])) };
  for (const round of listRounds(levers)) {
    const combinations = combine(study, round, false);
    const best = chooseBest(study, fit.whole, combinations, study.weights);
    for (const [fold, choices] of fit.byFold) {
      if (study.folds.length === 1) choices.push(...best);
      else
        choices.push(
          ...chooseBest(study, fit.whole, combinations, fold.weights).flatMap((one) => refit(study, one, fold)),
        );
    }
    fit.whole.push(...best);
  }
  return fit;
}

/** Cross-validation: what some levers add to others, with each conversation under the settings chosen without it. */
export function quoteAddition(
  study: Study,
  { byFold }: Fit,
  added: CandidateChange[],
  present: CandidateChange[],
): Shares {
  const pick = (fold: Fold, wanted: CandidateChange[]): CandidateChange[] =>
    byFold.get(fold)?.filter(({ lever }) => wanted.some((one) => one.lever.id === lever.id)) ?? [];
  return study.quoteGain((fold) => [pick(fold, present), pick(fold, [...present, ...added])]);
}

/**
 * Groups the changes that are judged together: the lifetime with the pings, and the ways to compact with each other.
 * Each bundle must be safe by itself, so that a sure saving cannot hide a risky one.
 */
export function listBundles(choices: CandidateChange[]): CandidateChange[][] {
  const nameBundle = ({ lever: { id, advisor } }: CandidateChange): string =>
    advisor.decide ? (advisor.stage === "compaction" ? "compaction" : "cache") : id;
  return [...Map.groupBy(choices, nameBundle).values()];
}

export function omitChoices(choices: CandidateChange[], omitted: CandidateChange[]): CandidateChange[] {
  return choices.filter((one) => !omitted.includes(one));
}

export function listRounds(levers: CandidateLever[]): CandidateLever[][] {
  const joint = levers.filter(({ advisor }) => advisor.decide);
  return [...levers.filter((one) => !joint.includes(one)).map((one) => [one]), ...(joint.length > 0 ? [joint] : [])];
}

/**
 * Lists every way to give each lever one of its settings. With `mayOmit`, a lever that is not named can also get none.
 */
export function combine(study: Study, levers: CandidateLever[], mayOmit: boolean): CandidateChange[][] {
  let combinations: CandidateChange[][] = [[]];
  for (const lever of levers) {
    const choices = study.propose(lever).flatMap((proposal) => (lever.admits(proposal) ? { lever, proposal } : []));
    const extended = choices.flatMap((choice) => combinations.map((earlier) => [...earlier, choice]));
    combinations = (mayOmit && !lever.isNamed) || choices.length === 0 ? combinations.concat(extended) : extended;
  }
  return combinations;
}

/**
 * Chooses the safe combination that adds most to `base`, beyond the least that its changes must save, or else the best
 * one.
 */
function chooseBest(
  study: Study,
  base: CandidateChange[],
  combinations: CandidateChange[][],
  weights: number[],
): CandidateChange[] {
  if (combinations.length === 1) return combinations[0] ?? [];
  const today = study.weighMidTurn([], weights);
  const ranked = combinations
    .map((choices) => {
      const all = [...base, ...choices];
      const gain = mean(study.measureGain(base, all, "expected", weights));
      const addedMidTurn = Math.max(0, study.weighMidTurn(all, weights) - today);
      return { choices, gain, merit: gain - sumThresholds(choices), addedMidTurn };
    })
    .sort((a, b) => b.merit - a.merit);
  const isSafe = ({ choices }: { choices: CandidateChange[] }): boolean => checkSafety(study, base, choices, weights);
  const best = ranked.find((one) => (one.merit > 0 || one.choices.every(({ lever }) => lever.isNamed)) && isSafe(one));
  if (!best) return ranked[0]?.choices ?? [];
  const calmer = ranked
    .filter((one) => one.addedMidTurn < best.addedMidTurn && one.merit >= best.merit - CLOSE_SHARE * best.gain)
    .sort((a, b) => a.addedMidTurn - b.addedMidTurn);
  return (calmer.find(isSafe) ?? best).choices;
}

/**
 * Adds up the least that some changes must save. A bundle's risk counts once, and each further change adds the base
 * threshold.
 */
function sumThresholds(choices: CandidateChange[]): number {
  return sum(
    listBundles(choices).map((bundle) => {
      const shares = bundle.map(({ lever, proposal }) => WORTHWHILE_SHARE[proposal.risk ?? lever.risk]);
      return Math.max(...shares) + (bundle.length - 1) * WORTHWHILE_SHARE.none;
    }),
  );
}

/**
 * Whether some changes are safe. A named lever is checked only if nothing else is being chosen, so that it still gets a
 * safe setting.
 */
function checkSafety(study: Study, base: CandidateChange[], choices: CandidateChange[], weights: number[]): boolean {
  const all = [...base, ...choices];
  if (study.simulator.price(all, "expected").thrashes && !study.simulator.price(base, "expected").thrashes)
    return false;
  const unnamed = choices.filter(({ lever }) => !lever.isNamed);
  return listBundles(unnamed.length > 0 ? unnamed : choices).every(
    (bundle) => !isRealLoss(study.boundGain(omitChoices(all, bundle), all, weights)),
  );
}

/**
 * Refits a choice without a fold, since a proposal can hold what was learnt from the history, such as which tools are
 * unused. Returns the most similar proposal that the lever then makes, if any.
 */
function refit(study: Study, choice: CandidateChange, fold: Fold): CandidateChange[] {
  const { lever, proposal } = choice;
  if (lever.isUntested) return [choice];
  const wanted: Fields = proposal.values;
  const measureLikeness = ({ values, change }: Proposal<Config>): number =>
    Number(change === proposal.change) +
    sum(
      Object.entries(values).map(([key, value]) =>
        key in wanted ? 1 + Number(Bun.deepEquals(value, wanted[key])) : -1,
      ),
    );
  const [nearest] = study
    .propose(lever, fold)
    .filter(lever.admits)
    .sort((a, b) => measureLikeness(b) - measureLikeness(a));
  return nearest ? [{ lever, proposal: nearest }] : [];
}
