/** A client's status line: a command that it runs with JSON on stdin, and whose output it shows under the prompt. */
import type { Env, Fields } from "../lib/values.ts";
import type { ConversationState } from "./conversation-state.ts";

export const STATUS_LINE_CALL = "token-optimizer statusline";
/** How often the line is drawn again while nothing happens, so that the cache's time counts down. */
export const REFRESH_SECONDS = 30;

export interface StatusLine {
  /** The user's settings file, whose `statusLine` holds the command. */
  findUserSettings(env: Env): string;
  /** The command in effect for the running session. Only a client with a mod is asked. */
  findCommand?(env: Env): string | undefined;
  recognises(payload: Fields): boolean;
  readState(payload: Fields, env: Env): ConversationState;
}
