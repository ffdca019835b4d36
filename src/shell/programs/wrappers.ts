/** Programs that run another command. */
import { runWords } from "../command.ts";
import { runScript } from "../control.ts";
import type { Result } from "../output.ts";
import { act, type Shell, subshell } from "../shell.ts";

export function command(args: string[], shell: Shell): Result {
  return runWords(args, shell);
}

export function env(args: string[], shell: Shell): Result {
  const start = args.findIndex((arg) => !/^(?!PATH=)\w+=/.test(arg));
  return start < 0 ? act(shell) : runWords(args.slice(start), subshell(shell));
}

export function timeout([duration = "", ...args]: string[], shell: Shell): Result {
  return /^[1-9]\d*[smh]?$/.test(duration) ? runWords(args, subshell(shell)) : act(shell, args);
}

export function nestedShell(args: string[], shell: Shell): Result {
  const [option = "", script] = args;
  if (!/^-(c|lc|cl)$/.test(option) || script === undefined) return act(shell, args);
  // Only exported variables reach it, and HOME is the one that is known to be.
  const variables = new Map([...shell.variables].filter(([name]) => name === "HOME"));
  return runScript(script, { ...shell, variables });
}
