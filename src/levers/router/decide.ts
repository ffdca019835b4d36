/** From a prompt's signals to its route. Pure: the hook and `route explain` share it. */

import { assessPrompt, liftAfterRetries, type PromptAssessment, type ThreadFacts } from "./assess.ts";
import type { Pair, Tier } from "./capability.ts";
import type { RoutingConfig } from "./config.ts";
import { chooseTierModel, type Models, resolveNamed, spellPair } from "./models.ts";
import { type Classification, type Fallback, findPlanFault, type Role } from "./plan.ts";
import type { Named } from "./prompt/controls.ts";
import type { Signals } from "./prompt/signals.ts";
import { BUDGETS, pickHarder, ROUTE_OF, type Route, type TierChoice, type WorkKind } from "./terms.ts";

export interface RoutingFacts extends ThreadFacts {
  signals: Signals;
  models: Models;
  config: RoutingConfig;
  /** The model that the thread was pinned to before this prompt. */
  pin: Pair | undefined;
  /** The route sets the model or effort of the main thread, and not only those of children. */
  steersMainThread?: boolean;
  /** The classifier's answer, once it has been asked. */
  verdict?: Classification | Fallback;
}

export interface Child extends TierChoice {
  role: Role | "agent";
  work: WorkKind;
  /** The classifier's label for the child. It comes from the prompt, so it is never stored. */
  label?: string;
}

export interface RouteDecision extends Pick<PromptAssessment, "uncertain" | "correction" | "required" | "lastTurn"> {
  route: Route;
  work?: WorkKind;
  profile?: TierChoice;
  /** The rules that fired, in order. */
  reasons: string[];
  /** The model that the thread is pinned to after this prompt. */
  pin: Pair | undefined;
  /** What the user asked for and cannot have. */
  errors: string[];
  budget: number;
  children: Child[];
  /** Whether the classifier's answer could change what runs, so that it should be asked. */
  open: boolean;
}

/** The kind of work for a tier that the user chose. It also gives the effort if they named none. */
const TIER_WORK: Record<Tier, WorkKind> = { low: "bounded_edit", middle: "implementation", top: "analysis" };

export function decideRoute(facts: RoutingFacts): RouteDecision {
  const { controls, idle } = facts.signals;
  const assessment = assessPrompt(applyVerdict(facts), facts);
  const decision = applyPinControls(facts, assessment);
  const settle = (route: Route, reason?: string): RouteDecision => ({
    ...decision,
    route,
    reasons: reason ? [...decision.reasons, reason] : decision.reasons,
  });
  const choice =
    controls.findLast(({ kind }) => kind === "spawn") ?? controls.findLast(({ kind }) => kind === "choose");
  const stays = controls.some(({ kind }) => kind === "stay");

  if (decision.errors.length > 0) return settle("parent");
  if (decision.pin && decision.reasons.length > 0) return settle("parent");
  if (idle && !choice && !stays) return settle("passthrough", idle);
  if (decision.pin) {
    if (choice)
      decision.errors.push(
        `This thread is pinned to ${spellPair(decision.pin)}, so the choice for one turn was not applied.`,
      );
    return settle("parent", "pinned");
  }
  if (stays) return settle("parent", "no_delegation");

  if (choice && "model" in choice) return routeByChoice(decision, choice, choice.kind === "spawn", assessment, facts);
  return assessment.work ? routeByWork(decision, assessment, facts) : settle("passthrough", assessment.reasons[0]);
}

/** The classifier's answer takes the place of the rules' guess. */
function applyVerdict({ signals, verdict, config }: RoutingFacts): Signals {
  if (typeof verdict !== "object") return signals;
  // The classifier saw only the ends of a long prompt, so it may raise the guess but not lower it.
  const isCut = signals.bytes > config.smart_classifier.max_prompt_bytes;
  return {
    ...signals,
    work: pickHarder(verdict.work, isCut ? (signals.work ?? "implementation") : undefined),
    floors: verdict.sensitive ? [...signals.floors, "sensitive"] : signals.floors,
    unsure: false,
  };
}

function chooseProfile(
  work: WorkKind,
  { config, models }: Pick<RoutingFacts, "config" | "models">,
  sensitive = false,
): TierChoice {
  const { tier, effort } = config.profiles[work];
  return chooseTierModel(sensitive && tier === "low" ? "middle" : tier, effort, models);
}

function applyPinControls({ signals, models, pin }: RoutingFacts, assessment: PromptAssessment): RouteDecision {
  const { uncertain, correction, required, lastTurn } = assessment;
  const decision: RouteDecision = {
    route: "parent",
    reasons: [],
    pin,
    errors: [],
    budget: 0,
    children: [],
    open: false,
    uncertain,
    correction,
    required,
    lastTurn,
  };
  for (const control of signals.controls) {
    const wanted = control.kind === "pin" ? resolveNamed(control, models) : undefined;
    if (typeof wanted === "string") {
      decision.errors = [`The pin was not set: ${wanted}.`];
      decision.reasons = ["pin_invalid"];
    } else if (wanted || control.kind === "unpin") {
      decision.pin = wanted && { model: wanted.model, effort: wanted.effort };
      decision.errors = [];
      decision.reasons = [wanted ? "pin_set" : "pin_cleared"];
    }
  }
  return decision;
}

/** Routes by the user's choice, which overrides every floor except that sensitive work gets no cheap child. */
function routeByChoice(
  decision: RouteDecision,
  named: Named,
  spawns: boolean,
  assessment: PromptAssessment,
  facts: RoutingFacts,
): RouteDecision {
  const ruled = routeByWork(decision, assessment, facts);
  const { work = "implementation", profile = chooseProfile(work, facts) } = ruled;
  const workOn = (tier: Tier): WorkKind => (tier === profile.tier ? work : TIER_WORK[tier]);
  const model = named.model ?? profile.model;
  const chosen = resolveNamed(
    { model, effort: named.effort },
    facts.models,
    (tier) => chooseProfile(workOn(tier), facts).effort,
  );
  if (typeof chosen === "string") {
    return {
      ...decision,
      reasons: [...decision.reasons, "choice_invalid"],
      errors: [`The choice was not applied: ${chosen}.`],
    };
  }
  if (assessment.work && assessment.lastTurn?.sensitive && chosen.tier === "low") {
    const errors = [`This is sensitive work, so it does not go to ${chosen.model}.`];
    return { ...ruled, reasons: [...ruled.reasons, "sensitive_not_cheap"], errors };
  }
  const own = workOn(chosen.tier);
  return {
    ...decision,
    route: ROUTE_OF[own],
    work: own,
    profile: chosen,
    reasons: [...decision.reasons, spawns ? "explicit_agent" : "explicit_choice", ...assessment.floors],
    uncertain: false,
    required: true,
    budget: 1,
    children: spawns ? [{ ...chosen, role: "agent", work: own }] : [],
  };
}

function routeByWork(decision: RouteDecision, assessment: PromptAssessment, facts: RoutingFacts): RouteDecision {
  const { config, verdict } = facts;
  const { work = "implementation", floors } = assessment;
  const answer = typeof verdict === "object" ? verdict : undefined;
  const sensitive = Boolean(assessment.work && assessment.lastTurn?.sensitive);
  const reasons = [
    ...decision.reasons,
    ...(typeof verdict === "string" ? [`classifier_${verdict}`] : []),
    ...(answer ? ["classifier"] : []),
    ...assessment.reasons.filter((reason) => !answer || !reason.startsWith("rules_")),
  ];

  const profile = chooseProfile(work, facts, sensitive);
  const isSolo = sensitive || work === "recurring_failure" || floors.some((floor) => floor !== "orchestration");
  const budget = isSolo ? 1 : BUDGETS[profile.tier];
  const steps = config.dynamic_agents ? (answer?.assignments ?? []) : [];
  const children = steps.map(({ id, role, work: asked }): Child => {
    const own = sensitive ? pickHarder(asked, "sensitive") : liftAfterRetries(asked, facts);
    return { ...chooseProfile(own, facts, sensitive), role, work: own, label: id };
  });
  const fault = findPlanFault(steps, profile.tier, budget, (asked) => config.profiles[asked].tier);
  if (fault) reasons.push(fault);

  return {
    ...decision,
    route: ROUTE_OF[work],
    work,
    profile,
    reasons,
    budget,
    children: fault ? [] : children,
    open: isWorthAsking(assessment, facts),
  };
}

/**
 * Whether the classifier could change what runs, by planning children or by settling an uncertain route of the main
 * thread. It does not see the conversation, so it cannot judge a prompt that continues the last turn.
 */
function isWorthAsking({ floors, uncertain }: PromptAssessment, facts: RoutingFacts): boolean {
  const { signals, config, verdict, steersMainThread = false } = facts;
  const { enabled, min_prompt_bytes: least } = config.smart_classifier;
  const goesOn = !signals.unsure && (signals.move === "follow_up" || signals.move === "correction");
  if (!enabled || verdict || floors.length > 0 || goesOn || signals.bytes < least) return false;
  return config.dynamic_agents || (steersMainThread && uncertain);
}
