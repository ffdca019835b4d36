/** The state folder: which files in it are ours, when the hook last ran, and the expiry of old files. */
import { constants, lstatSync, readdirSync, rmSync, writeSync } from "node:fs";
import { basename, join } from "node:path";
import type { StateFile } from "../core/lever.ts";
import { hasOwnContent, isAbsent, isInDataFolder } from "../core/own-files.ts";
import { attempt } from "../lib/errors.ts";
import { withPrivateFile } from "../lib/files.ts";

const HOUR = 3_600_000;
const DEFAULT_DAYS = 7;
const SWEEP_MILLISECONDS = 100;
const LAST_SWEEP = "last.sweep";

/** A file whose only information is its modification time. */
const TIME_STAMP: StateFile = { name: /^(last\.sweep|[a-z-]+\.fired)$/, start: /^\n$/ };
const CALLS: StateFile = { name: /^[0-9a-f]{16}\.calls$/, start: /^\n(\{"|\d+-\d+ )/ };
/** A file that marks a conversation's side of the holdout as logged. */
export const SIDE_FILE: StateFile = { name: /^[0-9a-f]{16}\.(gated|holdout)$/, start: /^\n$/ };
/** The counters that optimize.sh left. Their names say little, so their content is checked in any folder. */
const OLD_COUNTER: StateFile = { name: /^[0-9a-f]{64}$/, start: /^\d+( \d+)?\n?$/ };

export const SHARED_STATE_FILES: StateFile[] = [TIME_STAMP, CALLS, SIDE_FILE, OLD_COUNTER];

/** The kind of state file that is at this path, if any. Outside our own folder, a name is not enough. */
export function findStateKind(path: string, kinds: StateFile[]): StateFile | undefined {
  const kind = kinds.find(({ name }) => name.test(basename(path)));
  const nameSuffices = kind !== OLD_COUNTER && isInDataFolder(path);
  return kind && (nameSuffices || hasOwnContent(path, kind.start)) ? kind : undefined;
}

export function mayHoldState(path: string, kind: StateFile): boolean {
  return isInDataFolder(path) || isAbsent(path) || hasOwnContent(path, kind.start);
}

/** Writes text of a fixed length in place. Truncating first would make some file systems flush, which is slow. */
export function overwriteState(path: string, text: string, kind: StateFile): void {
  if (mayHoldState(path, kind)) withPrivateFile(path, constants.O_WRONLY, (fd) => writeSync(fd, text));
}

export function noteFired(stateDir: string, client: string): void {
  overwriteState(join(stateDir, `${client}.fired`), "\n", TIME_STAMP);
}

export function readLastFired(stateDir: string, client: string): Date | undefined {
  return attempt(() => lstatSync(join(stateDir, `${client}.fired`)).mtime);
}

/** Deletes expired state files. It runs briefly once an hour, so a long backlog takes several calls. */
export function expireState(stateDir: string, listKinds: () => StateFile[]): void {
  const now = Date.now();
  const swept = lstatSync(join(stateDir, LAST_SWEEP), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (now - swept < HOUR) return;
  const kinds = listKinds();
  const names = readdirSync(stateDir);
  // Listing a large folder takes long itself, so the time for deleting starts after it.
  const deadline = Date.now() + SWEEP_MILLISECONDS;
  let deleted = false;
  for (const name of names) {
    const path = join(stateDir, name);
    const stats = lstatSync(path, { throwIfNoEntry: false });
    const idleDays = stats?.isFile() ? (now - stats.mtimeMs) / (24 * HOUR) : 0;
    const kind = idleDays > DEFAULT_DAYS ? findStateKind(path, kinds) : undefined;
    if (kind && idleDays > (kind.days ?? DEFAULT_DAYS)) {
      rmSync(path, { force: true });
      deleted = true;
    }
    if (Date.now() < deadline) continue;
    if (deleted) return;
    break;
  }
  overwriteState(join(stateDir, LAST_SWEEP), "\n", TIME_STAMP);
}
