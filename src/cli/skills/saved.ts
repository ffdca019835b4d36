import { realTarget } from "../../lib/files.ts";
import { excludeFromGit } from "../../lib/git-exclude.ts";
import { resolveWritable } from "../../lib/write.ts";
import { ANSWERS, type Answers, locateAnswers } from "../../skills/answers.ts";
import type { AuditContext } from "../../skills/context.ts";
import { readStored, writeStored } from "../../skills/store.ts";

export const USER_FLAG = {
  user: { type: "boolean", description: "Save for all of your projects, not only this one" },
} as const;

export interface SavedFile {
  path: string;
  earlier: Answers;
  save(answers: Answers): void;
}

/** Throws at once if the file could not be written, before any work is done for it. */
export function openSaved({ root, host, env }: AuditContext, forUser: boolean | undefined): SavedFile {
  const { user, project } = locateAnswers(root, host.home(env));
  const path = forUser ? user : project;
  // Links in the client's home folder are the user's own, so they are followed.
  const target = resolveWritable(forUser ? realTarget(user) : project);
  const save = (answers: Answers): void => {
    if (!forUser) excludeFromGit(target);
    writeStored(target, ANSWERS, answers);
  };
  return { path, earlier: readStored(target, ANSWERS) ?? {}, save };
}
