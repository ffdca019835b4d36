import { UserError, usageError } from "../lib/errors.ts";
import { printable } from "../lib/text.ts";

export function isInteractive(): boolean {
  return Boolean(process.stdin.isTTY && process.stdout.isTTY);
}

/** Asks until `accept` returns no objection. An empty answer selects `fallback`. */
export async function ask(
  question: string,
  fallback = "",
  accept?: (answer: string) => string | undefined,
): Promise<string> {
  let objection: string | undefined;
  for (;;) {
    const message = [objection, question, fallback && `[${fallback}]`].filter(Boolean).join(" ");
    const answer = (await readAnswer(message, fallback)).trim() || fallback;
    objection = accept?.(answer);
    if (!objection) return answer;
  }
}

export async function choose<T extends string>(question: string, choices: readonly T[], fallback: T): Promise<T> {
  const find = (answer: string): T | undefined => choices.find((known) => known === answer.toLowerCase());
  const objection = `Please answer ${choices.join(", ")}.`;
  return (
    find(
      await ask(`${question} (${choices.join(" / ")})`, fallback, (answer) => (find(answer) ? undefined : objection)),
    ) ?? fallback
  );
}

/** consola's own confirm ends at the "y", so the Enter after it would answer the next question. */
export async function confirm(question: string): Promise<boolean> {
  return /^y(es)?$/i.test(await ask(`${question} [y/N]`));
}

/** Throws unless the user agrees to a run that is billed to them. `cost` says what will be run. */
export async function confirmBilling(cost: string): Promise<void> {
  if (!isInteractive()) throw usageError(`${cost}; pass --yes to go ahead`);
  if (!(await confirm(`${cost}. Go ahead?`))) throw new UserError("cancelled; nothing was run");
}

async function readAnswer(message: string, fallback: string): Promise<string> {
  const { consola } = await import("consola");
  // consola cancels on Ctrl-C, but would never return after Ctrl-D or the end of the input.
  const cancel = (): boolean => process.stdin.emit("keypress", "\x03", {});
  const cancelOnCtrlD = (key: string): boolean => key === "\x04" && cancel();
  process.stdin.on("keypress", cancelOnCtrlD).on("end", cancel);
  const placeholder = printable(fallback) || " ";
  const answer = await withUnicodeTerminal(() =>
    consola.prompt(printable(message), { type: "text", placeholder, cancel: "null" }),
  );
  process.stdin.off("keypress", cancelOnCtrlD).off("end", cancel);
  if (answer === null) throw new UserError("cancelled; nothing was changed");
  return answer ?? "";
}

/** Where consola doubts that the terminal has Unicode, as in Windows' classic console, it prints "undefined" in its margin. */
async function withUnicodeTerminal<T>(prompt: () => Promise<T>): Promise<T> {
  const { TERM } = process.env;
  if (process.platform === "win32" || TERM === "linux") process.env.TERM = "xterm-256color";
  try {
    return await prompt();
  } finally {
    if (TERM === undefined) delete process.env.TERM;
    else process.env.TERM = TERM;
  }
}
