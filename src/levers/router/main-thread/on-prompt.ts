/** The main thread's part in the prompt hook, which knows the route and cannot itself change a request. */
import type { Effect } from "../../../core/event.ts";
import { shortHash } from "../../../lib/text.ts";
import { OPENING, runsOn } from "../advice.ts";
import type { Pair } from "../capability.ts";
import type { RoutingContext } from "../context.ts";
import type { RouteDecision } from "../decide.ts";
import { spellPair } from "../models.ts";
import type { Signals } from "../prompt/signals.ts";
import { readPin } from "../store.ts";
import { findRunningModel } from "../transcript.ts";
import { type Demand, findBasis, rankEffort } from "./choose.ts";
import { readSteeringState, type SteeringState, writeSteeringState } from "./state.ts";

export interface PreparedTurn {
  effect?: Effect;
  /** The mod will hold the thread to its pin, so the user need not be told how to switch. */
  isEnforced?: boolean;
}

/** Stores what a prompt asks of the main thread. A prompt that asks for no work has no decision. */
export function prepareTurn(context: RoutingContext, signals: Signals, decision?: RouteDecision): PreparedTurn {
  const last = readSteeringState(context);
  const pin = readPin(context.stateDir, context.conversation);
  // A background task's notice goes on with the last turn, and so does a follow-up whose route a resume has dropped.
  const goesOn = signals.idle === "task_notice" || (!decision?.profile && decision?.reasons.includes("follow_up"));
  const isSameTurn = goesOn && (last?.demand.basis === "route" || last?.demand.basis === "floor");
  const demand: Demand = pin ? { basis: "pin", ...pin } : isSameTurn ? last.demand : readDemand(signals, decision);
  const underPin = pin && !decision?.reasons.includes("pin_set") ? last : undefined;
  const state: SteeringState = {
    turn: shortHash(context.event.turnId ?? ""),
    demand,
    steering: last?.steering,
    models: last?.models,
    isWaiting: true,
    wentBadly: (isSameTurn || demand.followsUp) && last?.wentBadly,
    overruled: underPin?.overruled,
    hasMetPin: underPin?.hasMetPin,
  };
  const canSteer = Boolean(context.client.routing.mainThread);
  const effect = canSteer ? undefined : askUserToSwitch(context, state, pin, decision?.profile);
  writeSteeringState(context, state);
  return { effect, isEnforced: canSteer && !last?.isWaiting };
}

function readDemand({ idle, controls }: Signals, decision: RouteDecision | undefined): Demand {
  if (!decision?.profile) return { basis: idle === "conversation" ? "talk" : "own" };
  const { work, reasons, profile } = decision;
  const { model, effort } = profile;
  // The decision's model and effort are for the child, not for the main thread.
  if (reasons.includes("explicit_agent")) return { basis: "own" };
  if (reasons.includes("explicit_choice")) {
    const namesModel = controls.some((control) => control.kind === "choose" && control.model);
    return { basis: "choice", work, effort, model: namesModel ? model : undefined };
  }
  return { basis: findBasis(decision), work, model, effort, followsUp: reasons.includes("follow_up") };
}

/**
 * Asks the user to switch, on a client where only they can. Prompts are held until the thread first runs on its pin,
 * and a later change by the user wins. They are also told when a floor or their own words call for more effort than is
 * set.
 */
function askUserToSwitch(
  context: RoutingContext,
  state: SteeringState,
  pin: Pair | undefined,
  profile: Pair | undefined,
): Effect | undefined {
  const { client } = context;
  const wanted = pin ?? (state.demand.basis === "floor" || state.demand.basis === "choice" ? profile : undefined);
  const running = wanted && findRunningModel(context);
  if (!wanted || !running) return undefined;
  const how = `Hooks cannot switch ${client.name}: ${client.routing.howToSwitch(wanted)}`;
  if (!pin) {
    const toUser = `${OPENING} This turn calls for ${spellPair(wanted)}. ${how}.`;
    const fallsShort = running.effort
      ? rankEffort(running.effort) < rankEffort(wanted.effort)
      : !runsOn(wanted, running, client);
    return fallsShort ? { kind: "tell", toUser } : undefined;
  }
  state.hasMetPin ||= runsOn(pin, running, client);
  const reason = `${OPENING} This thread is pinned to ${spellPair(pin)}, so the prompt was not sent. ${how}, and send it again. Or say "Clear the model pin."`;
  return state.hasMetPin ? undefined : { kind: "hold_prompt", reason };
}
