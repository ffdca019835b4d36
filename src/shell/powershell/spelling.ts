/** PowerShell commands as text: those that we suggest, and those that are recognised without loading the parser. */

import type { ShellRequest, Window } from "../../core/event.ts";
import { quoteForPowerShell } from "../../lib/shell-command.ts";

const READER = /(?:^|[\s;|&({="'])(?:get-content|gc|cat|type)\s/i;

/** Whether a command names one of PowerShell's readers, and runs in PowerShell or starts it. */
export function readsInPowerShell({ command, isPowerShell }: ShellRequest): boolean {
  return (isPowerShell || command.includes("pwsh") || command.includes("powershell")) && READER.test(command);
}

export function spellLineRead(path: string, { first, count }: Window): string {
  const bounds = (first > 1 ? ` -Skip ${first - 1}` : "") + (count ? ` -First ${count}` : "");
  return `Get-Content -LiteralPath ${quoteForPowerShell(path)}${bounds && ` | Select-Object${bounds}`}`;
}

export function spellCharacterRead(path: string, count: number): string {
  return `-join (Get-Content -LiteralPath ${quoteForPowerShell(path)} -Raw)[0..${count - 1}]`;
}

/**
 * The file that a command starts by replacing with text of its own. A write of anything computed is left out, because
 * that may be the file's own text, edited.
 */
export function findReplacedFiles(command: string): string[] {
  if (!/>|set-content|out-file/i.test(command)) return [];
  const text = String.raw`(?:@'(?:\r?\n(?!'@).*)*\r?\n'@|@"(?:\r?\n(?!"@).*)*\r?\n"@|(?:'[^']*')+|"(?:[^"\x60$]|\x60[^]|\$(?!\())*"|\$\w+)`;
  const file = String.raw`(?:'((?:[^'\n*?]|'')+)'|"([^"$\x60\n*?]+)"|([\w.\\/][\w.\\/:@+-]*))`;
  const options = String.raw`(?: +-(?:Encoding +\w+|NoNewline|Force|Value +${text}))*`;
  const target = `${options} +(?:-(?:Literal|File)?Path +)?${file}${options}`;
  const writes = [`${text} *> *${file}`, String.raw`${text} *\|\s*(?:Set-Content|Out-File)${target}`];
  writes.push(`Set-Content${target}(?: +${text}${options})?`);
  const assignment = String.raw`(?:\$\w+ *= *${text} *[;\r\n]\s*)?`;
  const match = new RegExp(String.raw`^\s*${assignment}(?:${writes.join("|")}) *(?:$|[;\r\n])`, "i").exec(command);
  const names = match?.slice(1).filter(Boolean) ?? [];
  return names.map((name) => name.replaceAll("''", "'").replaceAll("\\", "/"));
}
