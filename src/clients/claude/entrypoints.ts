/** What started Claude Code, as `CLAUDE_CODE_ENTRYPOINT` names it to the mod and a log's `entrypoint` to the forecast. */

/** The terminal, and the apps that run the client through its SDK. The client itself counts these as attended. */
const ATTENDED = ["cli", "claude-desktop", "claude-desktop-3p", "claude-vscode", "local-agent", "ssh-remote"];

/**
 * Whether a person writes the prompts at this entrypoint. That is not so for a script, a schedule or an unknown host.
 */
export function isAttendedEntrypoint(entrypoint: string): boolean {
  return ATTENDED.includes(entrypoint);
}
