/** Hook entries in the form that Claude Code and Codex share: a group of handlers, with an optional matcher. */
import { hookCommand } from "../../changes/hook-entries.ts";
import type { Registration } from "../../core/client-setup.ts";
import type { Fields } from "../../lib/values.ts";

/** A prompt may wait for the classifier, and Codex allows the end of a session only three seconds. */
const SESSION_TIMEOUTS = { UserPromptSubmit: 30, SessionStart: 5, SessionEnd: 3 };

export function hookGroup(platform: string, matcher: string | undefined, timeout = 5): Fields {
  return { matcher, hooks: [{ type: "command", command: hookCommand(platform), timeout }] };
}

export function sessionRegistrations(platform: string): Registration[] {
  return Object.entries(SESSION_TIMEOUTS).map(([event, timeout]) => ({
    trigger: event === "SessionStart" ? "session_start" : "session",
    event,
    entry: hookGroup(platform, undefined, timeout),
  }));
}
