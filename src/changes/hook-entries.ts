/** The command that clients are given to run, and how to find it among the entries of a hook file. */
import type { HookEntry } from "../core/client-setup.ts";
import { EXTEND_PATH } from "../lib/find-binary.ts";
import { asFields, asList, asText, dig } from "../lib/values.ts";

export const OLD_SCRIPT = ".token-optimizer/optimize.sh";

/**
 * One line that is valid in POSIX shells and in PowerShell, because Copilot CLI may run any client's entry in either
 * and denies the tool call on a non-zero exit. To sh, the backticks hold an empty command and `#>` starts a comment;
 * to PowerShell, `<# ... #>` is a comment. Both halves are silent and exit 0 without the binary.
 *
 * Codex trusts a hook by a hash of this text, so changing it makes every user approve it again.
 */
export function buildBinaryCommand(run: string): string {
  const posix = `${EXTEND_PATH}; command -v token-optimizer >/dev/null && ${run}; exit 0`;
  const powershell = `if (Get-Command token-optimizer -ErrorAction Ignore) { ${run} }; exit 0`;
  return `echo \`# <#\` >/dev/null; ${posix} #> >$null; ${powershell}`;
}

export function buildHookCommand(platform: string): string {
  return buildBinaryCommand(`token-optimizer hook --platform=${platform}`);
}

function classifyCommand(command: string): HookEntry["kind"] {
  if (command === buildHookCommand(command.match(/--platform=(\w+)/)?.[1] ?? "")) return "ours";
  if (command.includes(OLD_SCRIPT)) return "optimize.sh";
  return /token-optimizer(\.exe)?["']?\s+(hook\b|--(mode|platform)=)/.test(command) ? "custom" : "other";
}

/** Every handler in a settings document, whether in matcher groups or flat. */
export function listHookEntries(document: unknown): HookEntry[] {
  return Object.entries(asFields(dig(document, "hooks"))).flatMap(([event, groups]) =>
    asList(groups).flatMap((item, group) => {
      const { hooks, matcher } = asFields(item);
      return (Array.isArray(hooks) ? hooks : [item]).map((handler, index) => {
        const { linux, bash, command, powershell, exec, url, args } = asFields(handler);
        const line = [asText(linux ?? bash ?? command ?? powershell ?? exec ?? url) ?? "", ...asList(args)].join(" ");
        const place = { event, group, index: Array.isArray(hooks) ? index : undefined };
        return { ...place, matcher: asText(matcher), handler, command: line, kind: classifyCommand(line) };
      });
    }),
  );
}

export function isPreTool({ event }: Pick<HookEntry, "event">): boolean {
  return event.toLowerCase() === "pretooluse";
}

export function isPostTool({ event }: Pick<HookEntry, "event">): boolean {
  return event.toLowerCase() === "posttooluse";
}
