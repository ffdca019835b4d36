/**
 * Loads the samples that the profiles' plans replay. A lever that needs notes is first tried on a small sample, and gets
 * the large sample's notes only if it may pay. One that trades quality is never recommended, so it gets none unless it is
 * named or on.
 */
import type { Project } from "../../core/project.ts";
import type { AdvisorInput } from "../../ledger/advisor.ts";
import type { Summary } from "../../ledger/totals.ts";
import { type Config, LEVERS } from "../../levers/table.ts";
import { openUser } from "../../project/user.ts";
import { assessLever, isNamed, isWorthwhile, type LeverAssessment, skipLever } from "./client-plan.ts";
import { loadAdvisedLevers } from "./levers.ts";
import type { PlanRequest, PlanSource } from "./profiles.ts";
import { countSteps, type Draw, drawAll, drawSample, sumCosts } from "./sample.ts";
import type { AdvisedLever } from "./simulator.ts";
import { type LoadedDraw, Study } from "./study.ts";

export type ProfileInput = AdvisorInput<Config> & { summaries: Summary[] };

export interface LoadedSamples {
  sample: LoadedDraw[];
  /** The conversations that have levers' notes: the sample, or a smaller one. */
  noted: LoadedDraw[];
  /** The levers that were judged without the whole sample's notes, and stay out of the search. */
  screened: LeverAssessment[];
  /** The search on `sample`, if it has been begun with the request's selection. */
  study?: Study;
}

/** A profile's two samples, and the levers that need notes, by how they get them. */
interface DrawnProfile extends Record<"asked" | "unasked" | "doubtful", AdvisedLever[]> {
  input: ProfileInput;
  large: Draw[];
  small: Draw[];
}

/**
 * A sample's size in steps. A history of up to `whole` is used whole. In a longer one the profiles share `steps`, and
 * each gets at least `least`.
 */
interface SampleBudget {
  whole: number;
  steps: number;
  least: number;
}

const REPLAY_BUDGET: SampleBudget = { whole: 12_000, steps: 5000, least: 1000 };
/** The sample for notes is small, since taking them reads a log's text again, which costs far more than a replay. */
const NOTES_BUDGET: SampleBudget = { whole: 4000, steps: 800, least: 200 };

/** The result is in the order of `inputs`. */
export async function loadSamples(
  source: PlanSource,
  inputs: ProfileInput[],
  request: PlanRequest,
): Promise<LoadedSamples[]> {
  const { selection, isDetailed, mayBeginSearch } = request;
  const levers = await loadAdvisedLevers(selection);
  const terms = { ...selection, settled: {} };
  const load = (draws: Draw[]): LoadedDraw[] =>
    draws.map((draw) => ({ ...draw, conversation: source.load(draw.summary) }));
  const takeNotes = (wanted: AdvisedLever[], draws: Draw[]): Promise<void> =>
    source.takeNotes(
      [...new Set(wanted.map(({ id }) => id))],
      draws.map(({ summary }) => summary),
    );
  // A doubtful lever seldom pays, so the search usually needs no notes, and this work is not wasted.
  const beginSearch = ({ input, large, asked, doubtful }: DrawnProfile): Partial<LoadedSamples> => {
    if (!mayBeginSearch || isDetailed || doubtful.length === 0 || asked.length > 0) return {};
    const sample = load(large);
    const study = new Study(sample, levers, input);
    for (const lever of levers) if (!needsNotes(lever)) assessLever(study, lever, terms);
    return { sample, study };
  };

  const profiles = inputs.map((input) => drawProfile(source, input, levers, request));
  const tried = profiles.filter(({ doubtful }) => doubtful.length > 0);
  const [, begun] = await Promise.all([
    takeNotes(
      tried.flatMap(({ doubtful }) => doubtful),
      tried.flatMap(({ small }) => small),
    ),
    (async () => profiles.map(beginSearch))(),
  ]);

  const loaded: LoadedSamples[] = [];
  for (const [index, { input, large, small, asked, unasked, doubtful }] of profiles.entries()) {
    const trial = doubtful.length > 0 ? load(small) : [];
    const trialStudy = new Study(trial, levers, input);
    const rejected = doubtful
      .map((lever) => assessLever(trialStudy, lever, terms))
      .filter(({ alone, risk }) => !isWorthwhile(alone, risk));
    const wanted = [...asked, ...doubtful].filter(
      ({ id }) => isDetailed || !rejected.some(({ lever }) => lever.id === id),
    );
    await takeNotes(wanted, large);
    const { sample = load(large), study } = (wanted.length === 0 && begun[index]) || {};
    const noted = rejected.length > 0 && !isDetailed ? trial : sample;
    loaded.push({ sample, study, noted, screened: [...rejected, ...unasked.map(skipLever)] });
  }
  return loaded;
}

function drawProfile(
  source: PlanSource,
  input: ProfileInput,
  levers: AdvisedLever[],
  { selection, env }: PlanRequest,
): DrawnProfile {
  const all = drawAll(input.summaries);
  const steps = countSteps(source.summaries);
  const [own, bill] = [sumCosts(input.summaries), sumCosts(source.summaries)];
  const draw = (budget: SampleBudget): Draw[] =>
    steps <= budget.whole ? all : drawSample(all, Math.max(budget.least, (budget.steps * own) / (bill || 1)));
  const [large, small] = [draw(REPLAY_BUDGET), draw(NOTES_BUDGET)];
  const project: Project<Config> = { ...openUser(env), config: input.config };
  const groups = Object.groupBy(levers.filter(needsNotes), ({ id, risk }) => {
    if (isNamed(id, selection)) return "asked";
    if (risk === "quality") return LEVERS.find((one) => one.id === id)?.isOn?.(project) ? "asked" : "unasked";
    return small.length < large.length ? "doubtful" : "asked";
  });
  return { input, large, small, asked: [], unasked: [], doubtful: [], ...groups };
}

function needsNotes({ id }: AdvisedLever): boolean {
  return LEVERS.some((one) => one.id === id && one.load.notes);
}
