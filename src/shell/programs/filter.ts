import type { Stream } from "../../lib/stream/stream.ts";
import { type CommandResult, joinOutputs, makeDoubtfulResult, type Output, UNKNOWN_OUTPUT } from "../output.ts";
import { mayChange, openFile, runUnmodelled, type Shell, takeStdin } from "../shell.ts";

/** A program that turns its inputs into output. It returns undefined for arguments that it does not understand. */
export type Filter = (args: string[], io: Io) => Stream | undefined;

export interface Io {
  /** The operands that can be read, or stdin if there are none. Pass `byBytes` if the filter cuts by bytes. */
  inputs(operands: string[], byBytes?: boolean): Input[];
  /** Declares that the lines come out rewritten. */
  rewrites(): void;
  /** Declares that the program writes to these files. */
  edits(operands: string[]): void;
}

export interface Input {
  name: string;
  stream: Stream;
}

/** Does the bookkeeping that all filters share. An unknown input counts as empty, which keeps the output a lower bound. */
export function filter(run: Filter): (args: string[], shell: Shell) => CommandResult {
  return (args, shell) => {
    const used: Output[] = [];
    let failed = false;
    let rough = false;
    const stream = run(args, {
      inputs: (operands, byBytes) =>
        (operands.length > 0 ? operands : ["-"]).flatMap((name) => {
          const opened = name === "-" ? takeStdin(shell) : openFile(shell, name);
          failed ||= !opened;
          if (!opened) return [];
          const input = opened.partial || (byBytes && opened.rough) ? UNKNOWN_OUTPUT : opened;
          used.push(input);
          return [{ name: name === "-" ? "standard input" : name, stream: input.stream }];
        }),
      rewrites: () => {
        rough = true;
      },
      edits: (operands) => mayChange(shell, operands),
    });
    if (!stream) {
      const result = runUnmodelled(shell, args);
      return shell.stdin.piped ? result : makeDoubtfulResult("shell_unparsed");
    }
    const output = joinOutputs(used);
    return {
      output: { ...output, stream: shell.run.budget.meter(stream), rough: rough || output.rough },
      ok: output.partial ? undefined : !failed,
    };
  };
}
