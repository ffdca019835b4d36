import type { HereDoc, Redirection, Word } from "unbash";
import { type CommandResult, NO_OUTPUT, type Output, prints, UNKNOWN } from "./output.ts";
import { giveUp, mayChange, openFile, type Shell } from "./shell.ts";
import { expandWords } from "./words.ts";

const DEVICES = new Map([
  ["/dev/stdout", 1],
  ["/dev/stderr", 2],
  ["/dev/null", -1],
]);

/** Runs a command with its redirections. Its output counts only if descriptor 1 still leads where it did. */
export function withRedirects(
  redirects: readonly Redirection[],
  shell: Shell,
  command: () => CommandResult,
): CommandResult {
  const toStdout = new Set([1]);
  const point = (fd: number, at: number): unknown => (toStdout.has(at) ? toStdout.add(fd) : toStdout.delete(fd));
  let stdin: Output | undefined;
  let understood = true;

  for (const redirect of redirects) {
    const { operator, descriptor } = redirect;
    if (descriptor?.type === "FileDescriptorVariable") return giveUp(shell);
    const reads = operator.startsWith("<");
    const fd = descriptor?.value ?? (reads ? 0 : 1);
    const target = redirect.type === "HereDoc" ? readHereDocument(redirect) : expandOneWord(redirect.target, shell);
    if (target === undefined || operator === "<>" || operator === "<&" || reads !== (fd === 0)) {
      // The target may hide a command, and the redirection may fail.
      mayChange(shell, []);
      if (reads || fd !== 1) understood = false;
      else toStdout.delete(fd);
    } else if (operator === "<") {
      stdin = openFile(shell, target);
      if (!stdin) return prints("", false);
    } else if (reads) {
      stdin = prints(operator === "<<<" ? `${target}\n` : target).output;
    } else if (operator === ">&" && /^(\d+|-)$/.test(target)) {
      point(fd, Number(target));
    } else {
      if (!DEVICES.has(target)) mayChange(shell, [target]);
      for (const each of operator.includes("&") ? [1, 2] : [fd]) point(each, DEVICES.get(target) ?? -1);
    }
  }

  const inherited = shell.stdin;
  if (stdin) shell.stdin = { unread: stdin, piped: false };
  const { output, ok } = command();
  shell.stdin = inherited;
  if (!toStdout.has(1)) return { output: NO_OUTPUT, ok: understood ? ok : undefined };
  if (!understood) return UNKNOWN;
  const errorsToo = toStdout.has(2) && ok === false;
  return { output: errorsToo ? { ...output, partial: true } : output, ok };
}

function expandOneWord(word: Word | undefined, shell: Shell): string | undefined {
  const fields = word && expandWords([word], shell);
  return fields?.length === 1 ? fields[0] : undefined;
}

function readHereDocument({ operator, delimiter, body }: HereDoc): string | undefined {
  if (!delimiter?.quoted && /[$`\\]/.test(body.text)) return undefined;
  return operator === "<<-" ? body.text.replace(/^\t+/gm, "") : body.text;
}
