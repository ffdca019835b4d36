import { ANSWERS, type Answers, answersPaths } from "../../skills/answers.ts";
import type { Context } from "../../skills/context.ts";
import { readStored, writable, writeStored } from "../../skills/store.ts";

export const USER_FLAG = {
  user: { type: "boolean", description: "Save for all of your projects, not only this one" },
} as const;

export interface SavedFile {
  path: string;
  earlier: Answers;
  save(answers: Answers): void;
}

/** Throws at once if the file could not be written, before any work is done for it. */
export function openSaved({ root, host, env }: Context, forUser: boolean | undefined): SavedFile {
  const { user, project } = answersPaths(root, host.home(env));
  const [path, confinedTo] = forUser ? [user, undefined] : [project, root];
  const earlier = readStored(writable(path, confinedTo), ANSWERS) ?? {};
  return { path, earlier, save: (answers) => writeStored(path, ANSWERS, answers, confinedTo) };
}
