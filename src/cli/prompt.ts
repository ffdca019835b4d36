import { createInterface } from "node:readline/promises";
import { UserError } from "../errors.ts";
import { printable } from "../text.ts";

export function isInteractive(): boolean {
  return Boolean(process.stdin.isTTY && process.stdout.isTTY);
}

/** Asks until `accept` has nothing to object. An empty answer is `fallback`. Questions go to stderr. */
export async function ask(
  question: string,
  fallback = "",
  accept?: (answer: string) => string | undefined,
): Promise<string> {
  const lines = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new Promise<undefined>((resolve) => lines.once("close", () => resolve(undefined)));
  try {
    for (;;) {
      const typed = await Promise.race([
        lines.question(`${printable(question)}${fallback && ` [${printable(fallback)}]`} `),
        closed,
      ]).catch(() => undefined);
      if (typed === undefined) throw new UserError("cancelled; nothing was changed");
      const answer = typed.trim() || fallback;
      const objection = accept?.(answer);
      if (!objection) return answer;
      process.stderr.write(`${printable(objection)}\n`);
    }
  } finally {
    lines.close();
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

export async function confirm(question: string): Promise<boolean> {
  return /^y(es)?$/i.test(await ask(`${question} [y/N]`));
}
