/** Commands that run only if others succeed or fail. */
import { type CommandResult, joinResults, prints, UNKNOWN } from "./output.ts";
import { createSubshell, type Shell } from "./shell.ts";

/** Runs commands that are joined by `&&` and `||`. */
export function runAndOr<Command, State extends Shell>(
  { commands, operators }: { commands: readonly Command[]; operators: readonly string[] },
  shell: State,
  run: (command: Command, shell: State) => CommandResult,
): CommandResult {
  const results: CommandResult[] = [];
  let ok: boolean | undefined = true;
  for (const [index, command] of commands.entries()) {
    const runs: boolean | undefined = operators[index - 1] === "||" ? negate(ok) : ok;
    const result: CommandResult = runWhen(runs, shell, (inner) => run(command, inner));
    results.push(result);
    if (runs !== false) ok = result.ok;
  }
  return { ...joinResults(results), ok };
}

/**
 * Runs a branch. Its output counts only if it is sure to run. Otherwise it is walked on a copy of the shell, to learn
 * whether it has side effects, and whatever it might have changed in the shell becomes unknown.
 */
export function runWhen<State extends Shell>(
  runs: boolean | undefined,
  shell: State,
  branch: (shell: State) => CommandResult,
): CommandResult {
  if (runs) return branch(shell);
  const copy = createSubshell(shell, runs === false ? UNKNOWN.output : undefined);
  branch(copy);
  if (runs === false) return prints("");
  if (copy.cwd !== shell.cwd) shell.cwd = undefined;
  for (const [name, value] of shell.variables) if (copy.variables.get(name) !== value) shell.variables.delete(name);
  shell.lost = copy.lost;
  return UNKNOWN;
}

export function negate(value: boolean | undefined): boolean | undefined {
  return value === undefined ? undefined : !value;
}
