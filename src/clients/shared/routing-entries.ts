import { hookCommand } from "../../changes/hook-command.ts";
import type { ExtraEntry } from "../../core/lifecycle.ts";

/** A prompt may wait for the classifier, and Codex allows the end of a session only three seconds. */
const TIMEOUTS = { UserPromptSubmit: 30, SessionStart: 5, SessionEnd: 3 };

/** The router's hook entries, which Claude Code and Codex write alike. */
export function sessionEntries(platform: string): ExtraEntry[] {
  return Object.entries(TIMEOUTS).map(([event, timeout]) => ({
    event,
    entry: { hooks: [{ type: "command", command: hookCommand(platform), timeout }] },
  }));
}
