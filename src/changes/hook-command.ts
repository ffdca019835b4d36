/** The command that clients are given to run, and how to tell it from other hooks'. */
import type { HookEntry } from "../core/client-setup.ts";

/** Searched after PATH, which is bare when a client is started from a desktop. */
export const USUAL_FOLDERS = [
  "$HOME/.local/bin",
  "/usr/local/bin",
  "/opt/homebrew/bin",
  "/home/linuxbrew/.linuxbrew/bin",
];

export const OLD_SCRIPT = ".token-optimizer/optimize.sh";

/**
 * One line that is valid in POSIX shells and in PowerShell, because Copilot CLI may run any client's entry in either
 * and denies the tool call on a non-zero exit. To sh, the backticks hold an empty command and `#>` starts a comment;
 * to PowerShell, `<# ... #>` is a comment. Both halves are silent and exit 0 without the binary.
 *
 * Codex trusts a hook by a hash of this text, so changing it makes every user approve it again.
 */
export function hookCommand(platform: string): string {
  const run = `token-optimizer hook --platform=${platform}`;
  const posix = `PATH="\${PATH:-/bin}:${USUAL_FOLDERS.join(":")}"; command -v token-optimizer >/dev/null && ${run}; exit 0`;
  const powershell = `if (Get-Command token-optimizer -ErrorAction Ignore) { ${run} }; exit 0`;
  return `echo \`# <#\` >/dev/null; ${posix} #> >$null; ${powershell}`;
}

export function classifyCommand(command: string): HookEntry["kind"] {
  if (command === hookCommand(command.match(/--platform=(\w+)/)?.[1] ?? "")) return "ours";
  if (command.includes(OLD_SCRIPT)) return "optimize.sh";
  return /token-optimizer(\.exe)?["']?\s+(hook\b|--(mode|platform)=)/.test(command) ? "custom" : "other";
}
