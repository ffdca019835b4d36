import { statSync } from "node:fs";
import { attempt } from "../../lib/errors.ts";
import { pathRulesOf } from "../../lib/paths.ts";
import { type CommandResult, NO_OUTPUT, prints, UNKNOWN, UNKNOWN_OUTPUT } from "../output.ts";
import { giveUp, resolveShellPath, type Shell } from "../shell.ts";

export function cd(args: string[], shell: Shell): CommandResult {
  const [target = shell.variables.get("HOME"), ...extra] = args[0] === "--" ? args.slice(1) : args;
  const path = target && !target.startsWith("-") && extra.length === 0 ? resolveShellPath(shell, target) : undefined;
  if (!path) {
    shell.cwd = undefined;
    return UNKNOWN;
  }
  const ok = shell.run.past ?? attempt(() => statSync(path).isDirectory()) ?? false;
  if (ok) shell.cwd = pathRulesOf(path).resolve(path);
  return prints("", ok);
}

export function echo(args: string[]): CommandResult {
  const noNewline = args[0] === "-n";
  const text = args.slice(Number(noNewline)).join(" ");
  // Shells disagree about other options and about backslashes.
  if (/^-[neE]+( |$)|\\/.test(text)) return { output: UNKNOWN_OUTPUT, ok: true };
  return prints(noNewline ? text : `${text}\n`);
}

export function printf([format = "", ...args]: string[], shell: Shell): CommandResult {
  if (format === "-v") return giveUp(shell);
  const text = format.replaceAll("\\n", "\n");
  return args.length === 0 && /^[^-%\\][^%\\]*$/.test(text) ? prints(text) : { output: UNKNOWN_OUTPUT, ok: true };
}

export function exit(_args: string[], shell: Shell): CommandResult {
  shell.lost = true;
  return { output: NO_OUTPUT, ok: undefined };
}

export function succeed(ok: boolean): () => CommandResult {
  return () => prints("", ok);
}

/** `test -f NAME` and its close relatives. Any other test has an unknown answer. */
export function testFile(args: string[], shell: Shell): CommandResult {
  const negated = args[0] === "!";
  const [operator = "", name, ...extra] = args.slice(Number(negated));
  const path = name && extra.length === 0 && /^-[efds]$/.test(operator) ? resolveShellPath(shell, name) : undefined;
  if (!path) return { output: NO_OUTPUT, ok: undefined };
  const stats = attempt(() => statSync(path));
  const answers: Record<string, unknown> = {
    "-e": stats,
    "-f": stats?.isFile(),
    "-d": stats?.isDirectory(),
    "-s": stats?.size,
  };
  return prints("", Boolean(answers[operator]) !== negated);
}
