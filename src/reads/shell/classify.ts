import type { Env } from "../../values.ts";
import type { Budget } from "../budget.ts";
import type { Reading } from "../classify.ts";
import { gateOf, type Limits, measure } from "../measure.ts";
import { runScript } from "./control.ts";
import { newShell } from "./shell.ts";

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
  const gate = gateOf(rough ? { lines: measured.lines, bytes: 0 } : measured, limits);

  if (!gate && doubt) return { sized: false, rule: doubt, doubt: { target: "-" } };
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
