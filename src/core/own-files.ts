/** `log` and `state_dir` can name any path in the repository, so a file there must show that it is ours. */
import { closeSync, lstatSync, openSync } from "node:fs";
import { dirname, sep } from "node:path";
import { attempt } from "../lib/errors.ts";
import { isAtOrUnder, readLatin1, realTarget } from "../lib/files.ts";
import { findCheckout, isTracked, statEntry } from "../lib/git.ts";
import { DATA_DIR } from "./project.ts";
import { findUserPlaces } from "./user-scope.ts";

/** Matches the start of a decision log. An editor may have put a byte-order mark or blank lines before it. */
const LOG_START = /^(\xEF\xBB\xBF)?\s*\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ\t[a-z_]+\t[\w-]*\t/i;
const START_BYTES = 256;
const GIT_MILLISECONDS = 1000;

export function isInDataFolder(path: string): boolean {
  return path.includes(sep + DATA_DIR + sep);
}

/** Whether a decision log, ours or optimize.sh's, is at this real path. */
export function isLog(path: string): boolean {
  return hasLogName(path) ? attempt(() => lstatSync(path).isFile()) === true : hasOwnContent(path, LOG_START);
}

/** Whether log lines may go to this real path. The default path costs no system call. */
export function mayHoldLog(path: string): boolean {
  return hasLogName(path) || isAbsent(path) || isLog(path);
}

export function isAbsent(path: string): boolean {
  return !attempt(() => lstatSync(path, { throwIfNoEntry: false }));
}

/**
 * Whether a regular file starts as ours do. An empty one is ours if it is private, as we create them, and did not come
 * from git, whose files are private too under a strict umask.
 */
export function hasOwnContent(path: string, start: RegExp): boolean {
  const isOwn = attempt(() => {
    const stats = lstatSync(path);
    if (!stats.isFile()) return false;
    if (stats.size === 0) return looksPrivate(path, stats.mode) && !mayBeTracked(path);
    const fd = openSync(path, "r");
    try {
      return start.test(readLatin1(fd, 0, START_BYTES));
    } finally {
      closeSync(fd);
    }
  });
  return isOwn === true;
}

/** Windows has no such mode. There, the file must be in the user's folder of ours, which no repository can name. */
function looksPrivate(path: string, mode: number): boolean {
  if (process.platform !== "win32") return (mode & 0o777) === 0o600;
  return isAtOrUnder(realTarget(findUserPlaces(Bun.env).stateFolder), path);
}

function mayBeTracked(path: string): boolean {
  const checkout = findCheckout(dirname(path));
  return statEntry(checkout, ".git") !== undefined && isTracked(checkout, path, GIT_MILLISECONDS) !== false;
}

function hasLogName(path: string): boolean {
  return isInDataFolder(path) && (path.endsWith(".log") || path.endsWith(".log.1"));
}
