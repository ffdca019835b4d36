import type { Command } from "unbash";
import { type CommandResult, makeDoubtfulResult, prints } from "./output.ts";
import { findProgram } from "./programs/index.ts";
import { giveUp, mayChange, runUnmodelled, type Shell } from "./shell.ts";
import { expandValue, expandWords } from "./words.ts";

/** Builtins after which the shell may behave in any way. */
const CHANGES_SHELL = (
  ". source eval exec alias set shopt trap pushd popd builtin enable hash export unset read readarray mapfile " +
  "declare typeset local readonly let getopts break continue return logout kill"
).split(" ");
/**
 * The limit on an argument's length, which is longer than any path. It bounds the work of the patterns that read
 * options.
 */
const MAX_ARGUMENT_LENGTH = 4096;
const READERS = /^(cat|less|more|bat|batcat|nl|tac|head|tail)$/;

export function runSimpleCommand({ name, args, prefix }: Command, shell: Shell): CommandResult {
  for (const item of prefix) {
    if (item.type !== "Assignment") continue;
    const plain = item.value.type === "Word" && !item.append && !item.index;
    const value = plain ? expandValue(item.value, shell) : undefined;
    if (value === undefined) mayChange(shell, []);
    if (/^(PATH|IFS|CDPATH|GLOBIGNORE|PWD)$/.test(item.name)) return giveUp(shell);
    if (name) continue;
    if (value === undefined) shell.variables.delete(item.name);
    else shell.variables.set(item.name, value);
  }
  if (!name) return { ...prints(""), ok: shell.run.acts ? undefined : true };

  const words = [name, ...args].filter((word) => word.type === "Word");
  const fields = words.length === args.length + 1 ? expandWords(words, shell) : undefined;
  if (fields) return runWords(fields, shell);

  // An unknown word may hide a command, or be the folder that the shell moves to.
  const program = expandWords([name], shell)?.[0];
  if (program === undefined || program === "cd" || program === "exit" || CHANGES_SHELL.includes(program)) {
    return giveUp(shell);
  }
  const result = runUnmodelled(shell, words.flatMap((word) => expandWords([word], shell) ?? []).slice(1));
  return READERS.test(program) && !shell.stdin.piped ? makeDoubtfulResult("shell_unparsed") : result;
}

export function runWords([name = "", ...args]: string[], shell: Shell): CommandResult {
  shell.run.budget.spend();
  if (CHANGES_SHELL.includes(name) || args.find((arg) => arg.length > MAX_ARGUMENT_LENGTH)) return giveUp(shell);
  const program = findProgram(name) ?? findProgram(name.replace(/^(\/usr(\/local)?|\/opt\/homebrew)?\/bin\//, ""));
  return program ? program(args, shell) : runUnmodelled(shell, args);
}
