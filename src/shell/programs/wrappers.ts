/** Programs that run another command. */
import { runWords } from "../command.ts";
import { runScript } from "../control.ts";
import type { CommandResult } from "../output.ts";
import { createSubshell, runUnmodelled, type Shell } from "../shell.ts";

export function command(args: string[], shell: Shell): CommandResult {
  return runWords(args, shell);
}

export function env(args: string[], shell: Shell): CommandResult {
  const start = args.findIndex((arg) => !/^(?!PATH=)\w+=/.test(arg));
  return start < 0 ? runUnmodelled(shell) : runWords(args.slice(start), createSubshell(shell));
}

export function timeout([duration = "", ...args]: string[], shell: Shell): CommandResult {
  return /^[1-9]\d*[smh]?$/.test(duration) ? runWords(args, createSubshell(shell)) : runUnmodelled(shell, args);
}

export function runNestedShell(args: string[], shell: Shell): CommandResult {
  const [option = "", script] = args;
  if (!/^-(c|lc|cl)$/.test(option) || script === undefined) return runUnmodelled(shell, args);
  // Only exported variables reach it, and HOME is the one that is known to be.
  const variables = new Map([...shell.variables].filter(([name]) => name === "HOME"));
  return runScript(script, { ...shell, variables });
}

/** `pwsh -Command SCRIPT`, after options that change nothing about what it prints. */
export function runNestedPowerShell(args: string[], shell: Shell): CommandResult {
  const start = args.findIndex((arg) => /^-c(om(m(a(nd?)?)?)?)?$/i.test(arg));
  const options = args.slice(0, start).map((arg) => `${arg} `);
  const isPlain = start >= 0 && /^(-no[pnl]\w* |-(ex\w*|ep) \w+ )*$/i.test(options.join(""));
  const script = args.slice(start + 1).join(" ");
  return (isPlain && shell.run.powerShell?.(script, createSubshell(shell))) || runUnmodelled(shell, args);
}
