/** From a prompt's signals to its route. Pure: the hook and `route explain` share it. */
import type { Pair, Tier } from "../../core/routing.ts";
import type { RoutingConfig } from "./config.ts";
import { type Models, profileOn, resolveNamed, spellPair } from "./models.ts";
import { type Fallback, findPlanFault, type Role, type Verdict } from "./plan.ts";
import type { Named } from "./prompt/controls.ts";
import type { Floor } from "./prompt/floors.ts";
import type { Signals } from "./prompt/signals.ts";
import { BUDGETS, harder, type Profile, ROUTE_OF, type Route, type Work } from "./terms.ts";

export interface RoutingFacts {
  signals: Signals;
  models: Models;
  config: RoutingConfig;
  /** The model that the thread was pinned to before this prompt. */
  pin: Pair | undefined;
  retryEscalations: number;
  /** The classifier's answer, once it has been asked. */
  verdict?: Verdict | Fallback;
}

export interface Child extends Profile {
  role: Role | "agent";
  work: Work;
  /** The classifier's word for it. It comes from the prompt, so it is never stored. */
  label?: string;
}

export interface RouteDecision {
  route: Route;
  work?: Work;
  profile?: Profile;
  /** The rules that fired, in order. */
  reasons: string[];
  /** The model that the thread is pinned to after this prompt. */
  pin: Pair | undefined;
  /** What the user asked for and cannot have. */
  errors: string[];
  budget: number;
  children: Child[];
  /** Whether the rules left the route open, so that the classifier should be asked. */
  open: boolean;
}

const FLOOR_WORK: Record<Floor, Work> = {
  sensitive: "sensitive",
  explicit_depth: "analysis",
  orchestration: "architecture",
  recurring_failure: "recurring_failure",
  more_reasoning: "escalated",
};
/** A route for a tier that the user chose, and the effort that goes with it if they named none. */
const TIER_WORK: Record<Tier, Work> = { low: "bounded_edit", middle: "implementation", top: "analysis" };
const ESCALATIONS_BEFORE_CAUTION = 2;

export function decideRoute(facts: RoutingFacts): RouteDecision {
  const { controls, idle } = facts.signals;
  const decision = applyPinControls(facts);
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

  return choice && "model" in choice
    ? routeByChoice(decision, choice, choice.kind === "spawn", facts)
    : routeByWork(decision, facts);
}

function chooseProfile(
  work: Work,
  { config, models }: Pick<RoutingFacts, "config" | "models">,
  sensitive = false,
): Profile {
  const { tier, effort } = config.profiles[work];
  return profileOn(sensitive && tier === "low" ? "middle" : tier, effort, models);
}

function applyPinControls({ signals, models, pin }: RoutingFacts): RouteDecision {
  const decision: RouteDecision = {
    route: "parent",
    reasons: [],
    pin,
    errors: [],
    budget: 0,
    children: [],
    open: false,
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

/** The user's choice beats every floor but one: sensitive work gets no cheap child. */
function routeByChoice(decision: RouteDecision, named: Named, spawns: boolean, facts: RoutingFacts): RouteDecision {
  const ruled = routeByWork(decision, facts);
  const { work = "implementation", profile = chooseProfile(work, facts) } = ruled;
  const workOn = (tier: Tier): Work => (tier === profile.tier ? work : TIER_WORK[tier]);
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
  if (facts.signals.floors.includes("sensitive") && chosen.tier === "low") {
    const errors = [`This is sensitive work, so it does not go to ${chosen.model}.`];
    return { ...ruled, reasons: [...ruled.reasons, "sensitive_not_cheap"], errors };
  }
  const own = workOn(chosen.tier);
  return {
    ...decision,
    route: ROUTE_OF[own],
    work: own,
    profile: chosen,
    reasons: [...decision.reasons, spawns ? "explicit_agent" : "explicit_choice", ...facts.signals.floors],
    budget: 1,
    children: spawns ? [{ ...chosen, role: "agent", work: own }] : [],
  };
}

function routeByWork(decision: RouteDecision, facts: RoutingFacts): RouteDecision {
  const { signals, config, verdict } = facts;
  const { enabled, min_prompt_bytes: least, max_prompt_bytes: most } = config.smart_classifier;
  const answer = typeof verdict === "object" ? verdict : undefined;
  const floors = answer?.sensitive ? [...signals.floors, "sensitive" as const] : signals.floors;
  const sensitive = floors.includes("sensitive");
  const reasons = [...decision.reasons, ...floors];

  const guess = signals.work ?? "implementation";
  // It saw only the ends of a long prompt, so it may raise the guess but not lower it.
  let work = answer ? harder(answer.work, signals.bytes > most ? guess : undefined) : guess;
  if (typeof verdict === "string") reasons.push(`classifier_${verdict}`);
  if (answer) reasons.push("classifier");
  else if (floors.length === 0) reasons.push(signals.work ? `rules_${guess}` : "uncertain");
  for (const floor of floors) work = harder(work, FLOOR_WORK[floor]);

  const isCautious = facts.retryEscalations >= ESCALATIONS_BEFORE_CAUTION;
  const lifted = (asked: Work): Work => (isCautious ? harder(asked, "implementation") : asked);
  if (lifted(work) !== work) reasons.push("after_retries");
  work = lifted(work);

  const profile = chooseProfile(work, facts, sensitive);
  const isSolo = work === "recurring_failure" || floors.some((floor) => floor !== "orchestration");
  const budget = isSolo ? 1 : BUDGETS[profile.tier];
  const steps = config.dynamic_agents ? (answer?.assignments ?? []) : [];
  const children = steps.map(({ id, role, work: asked }): Child => {
    const own = sensitive ? harder(asked, "sensitive") : lifted(asked);
    return { ...chooseProfile(own, facts, sensitive), role, work: own, label: id };
  });
  const fault = findPlanFault(steps, profile.tier, budget, (asked) => config.profiles[asked].tier);
  if (fault) reasons.push(fault);

  const open = enabled && !verdict && floors.length === 0 && signals.bytes >= least;
  return {
    ...decision,
    route: ROUTE_OF[work],
    work,
    profile,
    reasons,
    budget,
    children: fault ? [] : children,
    open,
  };
}
