/**
 * On Windows, 0.3.0 kept the history, the log and the state in the binary's folder, which its uninstall deletes. This
 * moves them to the folder beside it. 0.3.0 may still run afterwards and make new ones, so it can happen more than once.
 */
import { existsSync, readdirSync, readFileSync, rmdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { findUserPlaces } from "../core/user-scope.ts";
import { HISTORY_NAME } from "../ledger/history/database.ts";
import { attempt, messageOf } from "../lib/errors.ts";
import { realTarget } from "../lib/files.ts";
import { movePath } from "../lib/home.ts";
import { avoidBinaryFolder, findBinaryFolder, userFolder } from "../lib/user-folders.ts";
import type { Env } from "../lib/values.ts";
import { appendToFile, moveFile } from "../lib/write.ts";
import { openOwnConfig } from "../project/user.ts";
import { listLogFiles } from "../store/log.ts";

/** Never throws, and leaves whatever is not ours. A file that cannot be moved now is moved by a later run. Returns notes. */
export function moveFormerFiles(env: Env): string[] {
  const former = findBinaryFolder(env);
  const present = avoidBinaryFolder(former, env);
  if (!existsSync(former)) return [];
  const steps = [
    () => userFolder("data", env) === present && moveHistory(former, present),
    () => findUserPlaces(env).stateFolder === present && moveLogAndState(former, realTarget(present), env),
  ];
  const notes = steps.flatMap((step) => {
    try {
      return step() ? `Moved your files from ${former} to ${present}, so that uninstalling keeps them.` : [];
    } catch (error) {
      return `Do not delete ${former} yet: a file of yours could not be moved out of it (${messageOf(error)}).`;
    }
  });
  return [...new Set(notes)];
}

/**
 * Moves the history. SQLite's journal must stay with its database, and is open whenever that is, so it moves second. If
 * a history is already at the destination, this one gets a folder of its own, since either may hold what no log still
 * has.
 */
function moveHistory(former: string, present: string): boolean {
  const names = readdirSync(former).filter((name) => name.startsWith(HISTORY_NAME));
  const isSecond = names.includes(HISTORY_NAME) && existsSync(join(present, HISTORY_NAME));
  const folder = isSecond ? join(present, `from-0.3.0-${Date.now()}`) : present;
  return names.sort().filter((name) => moveFile(join(former, name), join(folder, name))).length > 0;
}

/**
 * Moves the log and the state, which the config can rename. The state is that of running conversations, so the later
 * file wins.
 */
function moveLogAndState(former: string, present: string, env: Env): boolean {
  const { logPath, stateDir } = openOwnConfig(env);
  const logs = [logPath, join(present, "decisions.log")].flatMap((path) => (path ? listLogFiles(path) : []));
  const findFormer = (path: string): string => movePath(path, present, former);
  const isLeftBehind = (path: string): boolean => findFormer(path) !== path && existsSync(findFormer(path));

  const leftLogs = [...new Set(logs)].filter(isLeftBehind);
  for (const path of leftLogs) moveLog(findFormer(path), path);
  const folders = [...new Set([stateDir ?? "", join(present, "state")])].filter((one) => one !== present);
  const leftFolders = folders.filter(isLeftBehind);
  for (const folder of leftFolders) {
    for (const name of readdirSync(findFormer(folder))) moveFile(join(findFormer(folder), name), join(folder, name));
    attempt(() => rmdirSync(findFormer(folder)));
  }
  return leftLogs.length + leftFolders.length > 0;
}

/**
 * Moves a log, or appends it to one that is already there. It is renamed first, so that only one of two parallel runs
 * appends it.
 */
function moveLog(from: string, to: string): void {
  const claimed = existsSync(to) ? `${to}.from-0.3.0-${process.pid}` : to;
  if (!moveFile(from, claimed) || claimed === to) return;
  appendToFile(to, readFileSync(claimed, "utf8"));
  rmSync(claimed);
}
