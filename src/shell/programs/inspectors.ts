/**
 * Programs that only inspect files. Their output is mostly unknown, but a command that runs them still counts as a pure
 * read.
 */
import { existsSync } from "node:fs";
import { type CommandResult, makeDoubtfulResult, prints, UNKNOWN, UNKNOWN_OUTPUT } from "../output.ts";
import { openFile, resolveShellPath, runUnmodelled, type Shell, takeStdin } from "../shell.ts";
import { mapLines, terminate } from "../transforms.ts";
import { filter } from "./filter.ts";
import { parseOptions } from "./options.ts";
import { openStreams } from "./printers.ts";

const BOUNDED_SEARCH = /^(-[A-Za-z]*[lcqm]\d*|--(count|quiet|files(-with-matches)?|max-count.*))$/;
const RECURSIVE_SEARCH = /^(-[A-Za-z]*[rR][A-Za-z]*|--recursive)$/;

export function inspector(args: string[], shell: Shell): CommandResult {
  takeStdin(shell);
  const found = args.every((arg) => /^-[lachw]+$/.test(arg) || existsSync(resolveShellPath(shell, arg) ?? ""));
  return { output: UNKNOWN_OUTPUT, ok: found || undefined };
}

/** `ls` of plain files prints their names, which `xargs` may then read. */
export function ls(args: string[], shell: Shell): CommandResult {
  const plain = args.length > 0 && args.every((arg) => !arg.startsWith("-") && openFile(shell, arg)?.sources.length);
  return plain ? prints(`${args.toSorted().join("\n")}\n`) : inspector(args, shell);
}

/**
 * Models grep. A pattern that matches every line makes it a read. Any other search cannot be sized, and is at most
 * logged.
 */
export function grep(recursive: boolean): (args: string[], shell: Shell) => CommandResult {
  return (args, shell) => {
    const options = parseOptions(args, "n");
    const [pattern = "?", ...files] = options?.operands ?? [];
    if (options && ["", "^", ".", ".*"].includes(pattern) && files.length <= 1) {
      const numbered = options.given.has("n");
      const edit = (line: string, number: number): string =>
        pattern === "." && line === "\n" ? "" : (numbered ? `${number}:` : "") + line;
      const read = filter(
        (_args, io) => openStreams(io, files).map((text) => mapLines(terminate(text), () => edit))[0],
      );
      return { ...read(args, shell), ok: undefined };
    }
    if (args.some((arg) => arg.startsWith("--pre"))) return runUnmodelled(shell);
    takeStdin(shell);
    const broad = (recursive && !shell.stdin.piped) || args.some((arg) => RECURSIVE_SEARCH.test(arg));
    return broad && !args.some((arg) => BOUNDED_SEARCH.test(arg)) ? makeDoubtfulResult("search_unsizable") : UNKNOWN;
  };
}
