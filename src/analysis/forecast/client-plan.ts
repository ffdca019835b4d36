/** Decides, for one profile of a client, which levers are worth taking. */

import type { Risk } from "../../core/lever.ts";
import type { AdvisorInput, Proposal } from "../../ledger/advisor.ts";
import type { EstimateRange } from "../../ledger/capabilities.ts";
import type { Config } from "../../levers/table.ts";
import type { Fields } from "../../lib/values.ts";
import { averageExpected, isRealLoss, NOTHING, type Shares, WORTHWHILE_SHARE } from "./range.ts";
import {
  type CandidateChange,
  type CandidateLever,
  type Fit,
  fitSettings,
  listBundles,
  omitChoices,
  quoteAddition,
  selectLevers,
} from "./search.ts";
import type { AdvisedLever } from "./simulator.ts";
import type { Compactions, Study } from "./study.ts";

/** Lever ids from the command line. A lever in `with` is taken, and so is one in `only` unless it would lose money. */
export interface LeverSelection {
  only?: string[];
  with?: string[];
  without?: string[];
  /** Replaces a lever's proposals. `propose` gives the lever's own. */
  revise?: (lever: string, input: AdvisorInput<Config>, propose: () => Proposal<Config>[]) => Proposal<Config>[];
}

/** Why a lever is in the plan, or is not. */
export type LeverVerdict =
  | "pays"
  | "named"
  | "manual"
  | "blocked"
  | "what_if"
  | "overlaps"
  | "could_lose"
  | "too_small"
  | "loses"
  | "left_out"
  | "little_history"
  | "unpriced"
  | "not_asked"
  | "nothing_to_change";

export interface LeverAssessment {
  lever: CandidateLever;
  proposal: Proposal<Config> | undefined;
  risk: Risk;
  verdict: LeverVerdict;
  alone: Shares;
  /** The saving that the lever adds to those before it in the plan. Undefined if it is not in the plan. */
  part?: Shares;
  /** For a lever that saves nothing alone: the levers of the plan together with which it does save. */
  paysWith?: string[];
}

export interface ClientPlan {
  /** Why this history can support no recommendation, if it cannot. */
  doubt: LeverVerdict | undefined;
  assessments: LeverAssessment[];
  saving: Shares;
  compactions: Record<"today" | "planned", Compactions>;
  /** The levers that trade quality, each with what it would add to the plan and to the steps before it. */
  furtherSteps: (CandidateChange & { part: Shares })[];
}

export interface PlanTerms extends LeverSelection {
  /** The values that other clients' plans have taken. */
  settled: Fields;
  /** Some of the history's requests have no price. */
  hasUnpriced?: boolean;
  /** The levers that were judged before the search, and stay out of it. */
  screened?: LeverAssessment[];
}

/** The levers that trade quality and are priced on top of the plan, the mildest first. */
export const FURTHER_STEPS = ["subagent_model", "effort", "model"];

/** Makes one profile's plan. `levers` must be in the order of their stages. */
export function planClient(study: Study, levers: AdvisedLever[], terms: PlanTerms): ClientPlan {
  const alone = levers.map(
    (lever) => terms.screened?.find((one) => one.lever.id === lever.id) ?? assessLever(study, lever, terms),
  );
  const candidates = alone.flatMap((one) =>
    isCandidate(one, terms) ? { ...one.lever, isNamed: one.verdict === "named" } : [],
  );
  const fit = fitPlan(study, candidates);
  const assessments = alone.map((one): LeverAssessment => {
    const place = fit.whole.findIndex(({ lever }) => lever.id === one.lever.id);
    const choice = fit.whole[place];
    const standsAlone = one.verdict === "pays" || one.verdict === "named";
    if (!choice) return standsAlone ? { ...one, verdict: "overlaps" } : one;
    return {
      ...one,
      proposal: choice.proposal,
      risk: choice.proposal.risk ?? one.lever.risk,
      verdict: standsAlone ? one.verdict : "pays",
      part: quoteAddition(study, fit, [choice], fit.whole.slice(0, place)),
      paysWith: one.verdict === "loses" || one.verdict === "too_small" ? listPartners(choice, fit.whole) : undefined,
    };
  });
  return {
    doubt: findDoubt(study, terms),
    assessments,
    saving: quoteAddition(study, fit, fit.whole, []),
    compactions: { today: study.countCompactions([]), planned: study.countCompactions(fit.whole) },
    furtherSteps: priceFurtherSteps(study, fit.whole, assessments),
  };
}

/** Assesses a lever by itself, on the settings that we can apply or, failing those, the ones that the user can. */
export function assessLever(study: Study, advised: AdvisedLever, terms: PlanTerms): LeverAssessment {
  const named = isNamed(advised.id, terms);
  const distance = ({ obstacle, manualStep, needsConsent, risk = advised.risk }: Proposal<Config>): number =>
    obstacle ? 3 : manualStep ? 2 : (risk === "quality" || needsConsent) && !named ? 1 : 0;
  const agrees = ({ values }: Proposal<Config>): boolean =>
    Object.entries(values).every(([key, value]) => Bun.deepEquals(terms.settled[key] ?? value, value));
  const nearest = Math.min(...study.propose(advised).filter(agrees).map(distance));
  const admits = (proposal: Proposal<Config>): boolean => agrees(proposal) && distance(proposal) === nearest;
  const assessment = quoteAlone(study, { ...advised, admits });
  return { ...assessment, verdict: judge(assessment, findDoubt(study, terms), terms) };
}

/** Makes the assessment of a lever that is priced only on request, and was not asked for. */
export function skipLever(lever: AdvisedLever): LeverAssessment {
  const skipped = { ...lever, admits: () => false };
  return { lever: skipped, proposal: undefined, risk: lever.risk, verdict: "not_asked", alone: [NOTHING] };
}

export function isNamed(id: string, selection: LeverSelection): boolean {
  return Boolean(selection.with?.includes(id) || selection.only?.includes(id));
}

function isLeftOut(id: string, selection: LeverSelection): boolean {
  return Boolean(selection.without?.includes(id) || (selection.only && !isNamed(id, selection)));
}

function findDoubt({ pricedCount }: Study, { hasUnpriced }: PlanTerms): LeverVerdict | undefined {
  if (pricedCount >= 2) return undefined;
  return hasUnpriced ? "unpriced" : "little_history";
}

function quoteAlone(study: Study, lever: CandidateLever): Omit<LeverAssessment, "verdict"> {
  const fit = fitSettings(study, [lever]);
  const proposal = fit.whole[0]?.proposal;
  const risk = proposal?.risk ?? lever.risk;
  if (!proposal) return { lever, proposal, risk, alone: [NOTHING] };
  const alone = quoteAddition(study, fit, fit.whole, []);
  const hasGaps = fit.byFold.values().some((choices) => choices.length === 0);
  if (!hasGaps || isWorthwhile(alone, risk)) return { lever, proposal, risk, alone };
  const untested = { ...lever, isUntested: true };
  const seen = quoteAddition(study, fitSettings(study, [untested]), fit.whole, []);
  if (!isWorthwhile(seen, risk)) return { lever, proposal, risk, alone };
  const doubt = (range: EstimateRange): EstimateRange => ({ ...range, low: Math.min(0, range.low) });
  const doubted = Object.assign(seen.map(doubt), seen.usd && { usd: doubt(seen.usd) });
  return { lever: untested, proposal, risk, alone: doubted as Shares };
}

function judge(
  { lever: { id, isUntested }, proposal, risk, alone }: Omit<LeverAssessment, "verdict">,
  doubt: LeverVerdict | undefined,
  selection: LeverSelection,
): LeverVerdict {
  if (!proposal) return "nothing_to_change";
  if (isLeftOut(id, selection)) return "left_out";
  const merit = doubt ?? (isUntested ? "little_history" : judgeSaving(alone, risk));
  const isWanted = selection.with?.includes(id) || (isNamed(id, selection) && averageExpected(alone) >= 0);
  if (merit !== "pays" && !isWanted) return merit;
  if (proposal.obstacle) return "blocked";
  if ((risk === "quality" || proposal.needsConsent) && !isWanted) return "what_if";
  if (proposal.manualStep) return "manual";
  return merit === "pays" && risk !== "quality" ? "pays" : "named";
}

function judgeSaving(shares: Shares, risk: Risk): LeverVerdict {
  if (averageExpected(shares) < 0) return "loses";
  if (!isWorthwhile(shares, risk)) return "too_small";
  return isRealLoss(shares) ? "could_lose" : "pays";
}

export function isWorthwhile(shares: Shares, risk: Risk): boolean {
  return averageExpected(shares) >= WORTHWHILE_SHARE[risk];
}

/**
 * Whether a lever enters the search. One that acts on the cache or on compaction may save with another, if not alone.
 */
function isCandidate({ lever, proposal, verdict }: LeverAssessment, selection: LeverSelection): boolean {
  if (verdict === "pays" || verdict === "named") return true;
  if (!lever.advisor.decide || !proposal || proposal.obstacle || proposal.manualStep) return false;
  if (proposal.needsConsent && !isNamed(lever.id, selection)) return false;
  return verdict === "loses" || verdict === "too_small" || verdict === "could_lose";
}

/**
 * Fits the plan. A lever stays only if it still adds to the others on conversations that its settings were not chosen
 * on.
 */
function fitPlan(study: Study, candidates: CandidateLever[]): Fit {
  const fit = fitSettings(
    study,
    selectLevers(study, candidates).map(({ lever }) => lever),
  );
  const weak = findWeakChoice(study, fit);
  if (!weak) return fit;
  return fitPlan(
    study,
    candidates.filter(({ id }) => id !== weak.lever.id),
  );
}

/**
 * Finds a change that adds too little to keep. One in a bundle that pays is kept if it spares the user mid-turn
 * summaries.
 */
function findWeakChoice(study: Study, fit: Fit): CandidateChange | undefined {
  const { whole } = fit;
  const quoteLast = (choices: CandidateChange[]): Shares => {
    // A lever that is chosen by itself is judged on top of those before it, as it was chosen.
    const [first] = choices as [CandidateChange];
    const present = first.lever.advisor.decide ? omitChoices(whole, choices) : whole.slice(0, whole.indexOf(first));
    return quoteAddition(study, fit, choices, present);
  };
  const sparesMidTurn = (choice: CandidateChange): boolean =>
    study.weighMidTurn(whole, study.weights) < study.weighMidTurn(omitChoices(whole, [choice]), study.weights);
  for (const bundle of listBundles(whole.filter(({ lever }) => !lever.isNamed)).reverse()) {
    const ranked = bundle
      .map((choice) => ({ choice, shares: quoteLast([choice]) }))
      .sort((a, b) => averageExpected(a.shares) - averageExpected(b.shares));
    const isSound = judgeSaving(quoteLast(bundle), "none") === "pays";
    const weak = ranked.find(
      ({ choice, shares }) => !isSound || !(isWorthwhile(shares, "none") || sparesMidTurn(choice)),
    );
    if (weak) return weak.choice;
  }
  return undefined;
}

function listPartners(choice: CandidateChange, whole: CandidateChange[]): string[] {
  const others = omitChoices(listBundles(whole).find((bundle) => bundle.includes(choice)) ?? [], [choice]);
  return (others.length > 0 ? others : omitChoices(whole, [choice])).map(({ lever }) => lever.id);
}

/** Prices the levers that trade quality, but only those that `optimize --with` would apply, and that add something. */
function priceFurtherSteps(
  study: Study,
  planned: CandidateChange[],
  assessments: LeverAssessment[],
): ClientPlan["furtherSteps"] {
  const steps: ClientPlan["furtherSteps"] = [];
  for (const id of FURTHER_STEPS) {
    const { lever, proposal, part, verdict } = assessments.find((one) => one.lever.id === id) ?? {};
    if (!lever || !proposal || part || verdict === "left_out") continue;
    if (proposal.manualStep || (proposal.obstacle && !proposal.isReplaceable)) continue;
    const before = [...planned, ...steps];
    const added = study.quoteGain(() => [before, [...before, { lever, proposal }]]);
    if (added[0].expected > 0) steps.push({ lever, proposal, part: added });
  }
  return steps;
}
