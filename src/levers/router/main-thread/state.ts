/**
 * The state that the prompt hook leaves for the mod's events, and that those leave for the next turn. It holds no
 * prompt text.
 */
import { join } from "node:path";
import type { RoutingContext } from "../context.ts";
import { STEERING_FILE } from "../lever.ts";
import { readStateFile, writeStateFile } from "../store.ts";
import type { Demand, Steering } from "./choose.ts";

export interface SteeringState {
  /** The hash of the id of the turn that `demand` is for. */
  turn: string;
  demand: Demand;
  /** The steering of the latest request. */
  steering?: Steering;
  /** The model that the client named for the latest request, and the user's own. They differ after a resume. */
  models?: { named: string; own: string };
  /** The mod has not yet asked about this turn. */
  isWaiting?: boolean;
  /** The turn, or the one that it follows up, has had repeated failures. */
  wentBadly?: boolean;
  /** What the user has set by hand since the thread was pinned. */
  overruled?: { model: boolean; effort: boolean };
  /** On a client with no mod: the thread has run on its pin. */
  hasMetPin?: boolean;
}

export function readSteeringState(context: RoutingContext): SteeringState | undefined {
  const stored = readStateFile(locateState(context));
  return stored?.demand ? (stored as unknown as SteeringState) : undefined;
}

export function writeSteeringState(context: RoutingContext, { turn, ...rest }: SteeringState): void {
  writeStateFile(locateState(context), { turn, ...rest }, STEERING_FILE);
}

function locateState({ stateDir, conversation }: RoutingContext): string {
  return join(stateDir, `${conversation}.steering`);
}
