/** The `install` command, and the same copy as an offer before a plan that needs it. */
import { dirname } from "node:path";
import { name, version } from "../../package.json";
import {
  type BinaryCopy,
  copyBinary,
  findBinaryProblem,
  findOnPath,
  isRunFromPackage,
  nameInvocation,
  planBinaryCopy,
} from "../install/binary.ts";
import { shellQuote } from "../lib/text.ts";
import { addToUserPath } from "../lib/user-path.ts";
import { defineCommand, FLAGS } from "./command.ts";
import { messages, printJson, say } from "./output.ts";
import { ask } from "./prompt.ts";

export const installCommand = defineCommand({
  name: "install",
  description: "Copy this binary to the usual folder, where hooks and your shell find it. It changes no client",
  example: "install",
  args: { "dry-run": FLAGS["dry-run"], yes: FLAGS.yes, json: FLAGS.json },
  async run(args) {
    const copy = planBinaryCopy(Bun.env);
    const applied = !args["dry-run"];
    const notes = applied
      ? [...installBinary(copy), ...noteBinaryProblem(), adviseNextStep(copy)]
      : [`Would ${describeCopy(copy)}.`];
    if (args.json) printJson({ applied, binary: { ...copy, version }, notes });
    else for (const note of notes) say(note);
    return 0;
  },
});

/** The default is yes, since the user has asked for a change that does nothing without the copy. */
export async function confirmCopy(copy: BinaryCopy): Promise<boolean> {
  return /^(y(es)?)?$/i.test(
    await ask(`Hooks need a binary that outlasts this run. May I ${describeCopy(copy)}? [Y/n]`),
  );
}

export function describeCopy({ path, replaces }: BinaryCopy): string {
  const onPath = process.platform === "win32" && !findOnPath(Bun.env) ? ", and add its folder to your PATH" : "";
  return `copy ${name} ${version} to ${path}${replaces ? `, in place of ${replaces}` : ""}${onPath}`;
}

/** Returns what to tell the user. */
export function installBinary(copy: BinaryCopy): string[] {
  copyBinary(copy);
  return [
    `Installed ${name} ${version} to ${copy.path}${copy.replaces ? `, in place of ${copy.replaces}` : ""}.`,
    ...(findOnPath(Bun.env) ? [] : putOnPath(dirname(copy.path))),
  ];
}

/** Windows has one list for all of a user's programs. Elsewhere each shell has a profile, which is the user's to edit. */
function putOnPath(folder: string): string[] {
  if (process.platform === "win32") return addToUserPath(folder) ? [`Added ${folder} to your PATH.`] : [];
  return [
    `${folder} is not on your PATH. Hooks do not need it there. To type ${name} alone, add this to your shell's profile:`,
    `export PATH=${shellQuote(folder)}:"$PATH"`,
  ];
}

function adviseNextStep({ replaces }: BinaryCopy): string {
  return replaces
    ? `To see whether anything needs refreshing, run: ${name} doctor`
    : `Next, run ${name} to see your bill.`;
}

export function noteBinaryProblem(): string[] {
  const problem = findBinaryProblem(Bun.env);
  return problem ? [`Note: ${problem.value}. To fix that, ${problem.fix}.`] : [];
}

/** Our advice names commands by the bare name, which the shell of an npx user does not know. */
export function remindOfRunner(): void {
  if (isRunFromPackage() && !findOnPath(Bun.env))
    messages.info(`To run a ${name} command, start it with: ${nameInvocation(Bun.env)}`);
}
