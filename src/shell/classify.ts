import type { Reading, SizedReading } from "../core/reading.ts";
import { attempt } from "../lib/errors.ts";
import { Budget } from "../lib/stream/budget.ts";
import { exceededLimit, type Limits, measure } from "../lib/stream/measure.ts";
import type { Env } from "../lib/values.ts";
import { runScript } from "./control.ts";
import { newShell } from "./shell.ts";

export interface ShellRead extends Pick<SizedReading, "acts" | "rough" | "partial"> {
  paths: string[];
}

/** Longer commands write files through heredocs; they are not reads. */
const MAX_COMMAND_LENGTH = 64 * 1024;

/**
 * Sizes what a command would print, without running it. The syntax tree is walked with models of the reading
 * programs, over the real files. What is not modelled adds nothing, so the size is exact or a lower bound.
 */
export function classifyShell(command: string, cwd: string, limits: Limits, env: Env, budget: Budget): Reading {
  if (command.length > MAX_COMMAND_LENGTH) return { sized: false, rule: "scan_limit" };
  const shell = newShell(cwd, env.HOME, budget);
  const { output, ok } = runScript(command, shell);
  const { sources, partial, rough, doubt } = output;
  const measured = measure(output.stream, limits);
  const gate = exceededLimit(rough ? { lines: measured.lines, bytes: 0 } : measured, limits);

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
export function shellRead(command: string, cwd: string): ShellRead | undefined {
  const shell = newShell(cwd, undefined, new Budget());
  shell.run.past = true;
  const output = command.length > MAX_COMMAND_LENGTH ? undefined : attempt(() => runScript(command, shell).output);
  if (!output?.sources.length) return undefined;
  return {
    paths: output.sources.map(({ path }) => path),
    acts: shell.run.acts,
    rough: output.rough,
    partial: output.partial,
  };
}
