/** The model and effort of a request of the main thread. Pure: the hook and the forecast share it. */
import type { Caching } from "../../../core/cost.ts";
import { EFFORTS } from "../../../core/model-settings.ts";
import { type Prices, plainId, priceOf } from "../../../core/prices.ts";
import type { PromptAssessment } from "../assess.ts";
import type { Pair, Running, SteeringTerms } from "../capability.ts";
import type { WorkKind } from "../terms.ts";
import { paysToSwitch } from "../worth.ts";
import type { Level } from "./level.ts";

/**
 * Why a turn may leave the user's own setting. A `route` can only lower it, and a `floor` can only raise it. A `choice`
 * and a `pin` are the user's explicit requests. `own` keeps the setting, as does `talk`, which asks for no work.
 */
export type SteeringReason = "route" | "floor" | "choice" | "pin" | "own" | "talk";

/** What a prompt asks of the main thread. */
export interface Demand extends Partial<Pair> {
  basis: SteeringReason;
  work?: WorkKind;
  followsUp?: boolean;
}

/** What replaces the user's own model and effort. Each is undefined where theirs stays. */
export interface Steering {
  model?: string;
  effort?: string;
}

export interface SteeringFacts {
  level: Level;
  demand: Demand;
  /** What the client would send if it were left alone. */
  own: Running;
  /** What the user has set by hand for this session. */
  fixed: { model: boolean; effort: boolean };
  /** The model that the last request was steered to, if it was. */
  steeredTo: string | undefined;
  goesBadly: boolean;
  /** The effort cannot be raised inside this turn. */
  cannotNudge?: boolean;
  context: { tokens: number; isCold: boolean; caching: Caching };
  terms: SteeringTerms;
  prices: Prices | undefined;
}

export const FAILURES_BEFORE_RAISING = 2;

/**
 * A context over this size stays on the user's model. The client compacts by that model, and another may hold only
 * 200,000.
 */
export const ROOM_TOKENS = 150_000;

export function findBasis({
  uncertain,
  correction,
  required,
}: Pick<PromptAssessment, "uncertain" | "correction" | "required">): SteeringReason {
  if (required) return "floor";
  return uncertain || correction ? "own" : "route";
}

export function chooseSteering(facts: SteeringFacts): Steering {
  const model = chooseModel(facts);
  const effort = chooseEffort(facts, findModelId(model, facts));
  return { model, effort: effort === facts.own.effort ? undefined : effort };
}

/** Returns the id of the model that runs under a steering, or its name if the client's id for it is not known. */
export function findModelId(model: string | undefined, { own, terms }: Pick<SteeringFacts, "own" | "terms">): string {
  return model ? (terms.findId(model) ?? model) : own.model;
}

/** Whether an id is of the family that a name stands for. */
export function isOfFamily(id: string, name: string, terms: SteeringTerms): boolean {
  return plainId(id).includes(name) || terms.findId(name) === id;
}

/** An effort that is unknown, or a number, ranks below all the others. */
export function rankEffort(effort: string | undefined): number {
  return (EFFORTS as readonly unknown[]).indexOf(effort);
}

function chooseModel(facts: SteeringFacts): string | undefined {
  const { level, demand, own, fixed, steeredTo, context, terms, prices } = facts;
  const { basis, model: named } = demand;
  // The user's own id can name a version, a provider or a long window, so it is kept if it is of the right family.
  const wanted = named && !isOfFamily(own.model, named, terms) && terms.allows(named) ? named : undefined;
  if (basis === "pin") return fixed.model ? undefined : wanted;
  if (level !== "model") return undefined;
  if (basis === "choice" && named) return wanted;
  if (fixed.model || context.tokens > ROOM_TOKENS) return undefined;

  const rankModel = (model: string | undefined): number =>
    priceOf(findModelId(model, facts), prices)?.output ?? Number.NaN;
  const ownRank = rankModel(undefined);
  if (basis === "floor") {
    return rankModel(wanted) > ownRank && (context.isCold || steeredTo === wanted) ? wanted : undefined;
  }
  const lowered = !context.isCold && rankModel(steeredTo) < ownRank ? steeredTo : undefined;
  if (basis === "talk") return facts.goesBadly ? undefined : lowered;
  if (basis !== "route" || facts.goesBadly || !(rankModel(wanted) < ownRank)) return undefined;
  if (!context.isCold) return rankModel(lowered) >= rankModel(wanted) ? lowered : undefined;
  const [from, to] = [own.model, findModelId(wanted, facts)].map((id) => priceOf(id, prices));
  return from && to && demand.work && paysToSwitch(demand.work, from, to, context) ? wanted : undefined;
}

function chooseEffort(
  { demand, own, fixed, goesBadly, cannotNudge, terms }: SteeringFacts,
  model: string,
): string | undefined {
  const { basis, effort: asked } = demand;
  const effort = terms.maxEffort && rankEffort(asked) > rankEffort(terms.maxEffort) ? terms.maxEffort : asked;
  if (basis === "pin") return fixed.effort ? undefined : effort;
  if (!effort || rankEffort(own.effort) < 0 || !terms.keepsCache(model)) return undefined;
  if (basis === "choice") return effort;
  if (fixed.effort) return undefined;
  const isAbove = rankEffort(effort) > rankEffort(own.effort);
  // An effort is lowered only if it can be raised again when the turn goes badly.
  const mayLower = !goesBadly && !cannotNudge;
  return (basis === "floor" && isAbove) || (basis === "route" && !isAbove && mayLower) ? effort : undefined;
}
