/** A client's status line: a command that it runs with JSON on stdin, and whose output it shows under the prompt. */

import type { ConversationState } from "../../core/conversation-state.ts";
import type { Env, Fields } from "../../lib/values.ts";

declare module "../../core/client.ts" {
  interface Capabilities {
    statusLine: StatusLine;
  }
}

export interface StatusLine {
  /** The user's settings file, whose `statusLine` holds the command. */
  findUserSettings(env: Env): string;
  /** Finds the command in effect for the running session. It is called only for a client with a mod. */
  findCommand?(env: Env): string | undefined;
  recognises(payload: Fields): boolean;
  readState(payload: Fields, env: Env): ConversationState;
}
