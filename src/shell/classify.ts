import type { ShellRequest } from "../core/event.ts";
import type { Reading, SizedReading } from "../core/reading.ts";
import { attempt } from "../lib/errors.ts";
import { Budget, Unsizable } from "../lib/stream/budget.ts";
import { findExceededLimit, measure, type SizeLimits } from "../lib/stream/measure.ts";
import type { Env } from "../lib/values.ts";
import { runScript } from "./control.ts";
import type { CommandResult } from "./output.ts";
import { createShell, type Interpreter, type Shell } from "./shell.ts";

export interface ShellRead extends Pick<SizedReading, "acts" | "rough" | "partial"> {
  paths: string[];
}

/** A longer command is not sized. Such commands write files through heredocs, and are not reads. */
const MAX_COMMAND_LENGTH = 64 * 1024;

/**
 * Sizes what a command would print, without running it. The syntax tree is walked with models of the reading
 * programs, over the real files. What is not modelled adds nothing, so the size is exact or a lower bound.
 */
export function classifyShell(
  request: ShellRequest,
  cwd: string,
  limits: SizeLimits,
  env: Env,
  budget: Budget,
  powerShell?: Interpreter,
): Reading {
  // On Windows the two can differ. Git Bash follows HOME, and PowerShell the profile.
  const home = (request.isPowerShell ? env.USERPROFILE : undefined) ?? env.HOME ?? env.USERPROFILE;
  const shell = createShell(cwd, home, budget);
  shell.run.temporaryFolder = env.TEMP;
  const { output, ok } = runRequest(request, shell, powerShell);
  const { sources, partial, rough, doubt } = output;
  const measured = measure(output.stream, limits);
  const gate = findExceededLimit(rough ? { lines: measured.lines, bytes: 0 } : measured, limits);

  if (!gate && doubt) return { sized: false, rule: doubt, doubt: {} };
  if (!gate && partial && sources.length === 0) return { sized: false, rule: "not_a_read" };
  const size = partial ? { ...measured, moreLines: true, moreBytes: true } : measured;
  return {
    sized: true,
    rule: "shell_full_read",
    sources,
    stream: output.stream,
    size,
    gate,
    acts: shell.run.acts,
    fails: ok === false,
    rough,
    partial,
  };
}

/** What a command that has already run was reading, from its syntax alone. Undefined if it printed no file. */
export function findPastRead(request: ShellRequest, cwd: string, powerShell: Interpreter): ShellRead | undefined {
  const shell = createShell(cwd, undefined, new Budget());
  shell.run.past = true;
  const output = attempt(() => runRequest(request, shell, powerShell).output);
  if (!output?.sources.length) return undefined;
  return {
    paths: output.sources.map(({ path }) => path),
    acts: shell.run.acts,
    rough: output.rough,
    partial: output.partial,
  };
}

function runRequest({ command, isPowerShell }: ShellRequest, shell: Shell, powerShell?: Interpreter): CommandResult {
  if (command.length > MAX_COMMAND_LENGTH) throw new Unsizable("scan_limit");
  shell.run.powerShell = powerShell;
  return isPowerShell && powerShell ? powerShell(command, shell) : runScript(command, shell);
}
