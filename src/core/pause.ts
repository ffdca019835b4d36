/** A conversation that waits, as a lever or a client sees it when it decides on a ping or a compaction. */
import type { Lifetime } from "./conversation-state.ts";
import type { Rates } from "./prices.ts";

/**
 * When an action is due, or undefined for never. It is asked as a pause begins, and again after each ping. The engine
 * reuses `pause`, so a decision must not keep it.
 */
export type PlanAction = (pause: Readonly<Pause>) => number | undefined;

/** What a live hook knows while a conversation waits. It does not know when the wait will end. */
export interface Pause {
  /** All times are in milliseconds since 1970. */
  now: number;
  /** When the pause began, with the answer to the last step. */
  since: number;
  /** The size of the last step's prompt. */
  contextTokens: number;
  /** The size of the first prompt after the latest compaction, or 0 if there has been none. */
  compactedTokens: number;
  /** Undefined where the client names no lifetime. */
  lifetime: Lifetime | undefined;
  expiresAt: number;
  /** Undefined for a model with no price. */
  rates: Rates | undefined;
  /** The conversation waits for a tool, a subagent or an approval. */
  inTurn: boolean;
  /** The turn ended with a question to the user. */
  isQuestionOpen: boolean;
  /** The pings sent so far in this pause. */
  pings: number;
  /** The last step went to another model than the conversation is set to. */
  isSwitched: boolean;
}
