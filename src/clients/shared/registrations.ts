/** Hook entries in the form that Claude Code and Codex share: a group of handlers, with an optional matcher. */
import { buildHookCommand } from "../../changes/hook-entries.ts";
import type { Registration } from "../../core/client-setup.ts";
import type { Fields } from "../../lib/values.ts";

/**
 * The events have their own timeouts: a prompt may wait for the classifier, and Codex gives a session's end three
 * seconds.
 */
const SESSION_EVENTS = [
  { trigger: "before_prompt", event: "UserPromptSubmit", timeout: 30 },
  { trigger: "session_start", event: "SessionStart", timeout: 5 },
  { trigger: "session_end", event: "SessionEnd", timeout: 3 },
] as const;

export function buildHookGroup(platform: string, matcher: string | undefined, timeout = 5): Fields {
  return { matcher, hooks: [{ type: "command", command: buildHookCommand(platform), timeout }] };
}

export function listSessionRegistrations(platform: string): Registration[] {
  return SESSION_EVENTS.map(({ timeout, ...when }) => ({
    ...when,
    entry: buildHookGroup(platform, undefined, timeout),
  }));
}
