/** What the descriptor of a lever that brings the carry-over needs. Every hook call loads this file. */
import type { HookEvent } from "../core/event.ts";
import type { StateFile } from "../core/lever.ts";

export const WAIT_FILE: StateFile = {
  name: /^[0-9a-f]{16}\.(compact(ing|ed)|carried)$/,
  start: /^\n($|\{")/,
  days: 30,
};

export function concernsCarryOver(event: HookEvent): boolean {
  return event.kind === "session" ? event.cause === "compact" : event.kind === "prompt" || event.kind === "compaction";
}
