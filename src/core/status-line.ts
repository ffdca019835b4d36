/** A client's status line: a command that it runs with JSON on stdin, and whose output it shows under the prompt. */
import type { Env, Fields } from "../lib/values.ts";
import type { ConversationState } from "./conversation-state.ts";

export interface StatusLine {
  recognises(payload: Fields): boolean;
  readState(payload: Fields, env: Env): ConversationState;
}
