/** Keeps what a repository points to, outside itself or outside version control, from being sent or quoted. */
import { relative, sep } from "node:path";
import { isAtOrUnder } from "../lib/files.ts";
import { explainPrivacy, findLinkOwners, hasConsent, leavesRepository, type Pointer } from "../lib/links.ts";
import { realPath, statPath } from "../lib/walk.ts";
import type { AuditRequest } from "./context.ts";

/** A file with such a name is meant for the model, so a new one is audited before it is committed. */
const SKILL_OR_COMMAND = /(^|\/)(skill\.md|commands\/.+\.md)$/i;

/**
 * Why a file or folder is left out, as a phrase that follows its name. `namedBy` is the repository whose baseline or
 * plugin gave the path.
 */
export function explainWithholding(request: AuditRequest, path: string, namedBy?: string): string | undefined {
  const target = realPath(path);
  if ((target === path && !namedBy) || hasConsent(target, request.allowOutside)) return undefined;
  // A user may keep the client's home folder in a repository of their own.
  const home = request.host.home(request.env);
  const isUsers = (repository: string): boolean => isAtOrUnder(home, path) && isAtOrUnder(repository, realPath(home));
  const repositories = [...findLinkOwners(path).filter((one) => !isUsers(one)), ...(namedBy ? [namedBy] : [])];
  const cause = repositories
    .map((repository) => ({ repository, target }))
    .filter(needsTracking)
    .map(explainPrivacy)
    .find(Boolean);
  return cause && `leads to ${cause}`;
}

/** Whether git must track a pointer's target before it is read. A folder in the repository is judged file by file. */
function needsTracking(pointer: Pointer): boolean {
  const name = relative(pointer.repository, pointer.target).replaceAll(sep, "/");
  return leavesRepository(pointer) || (statPath(pointer.target)?.isFile() === true && !SKILL_OR_COMMAND.test(name));
}
