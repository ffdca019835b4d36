/** The state folder's housekeeping: what `doctor` needs to know about past calls, and the expiry of old files. */

import { constants, lstatSync, readdirSync, rmSync, writeSync } from "node:fs";
import { basename, join } from "node:path";
import { hasOwnContent, isAbsent, isInDataFolder } from "../core/own-files.ts";
import { JOURNAL_NAME } from "../levers/read-gate/journal.ts";
import { attempt } from "../lib/errors.ts";
import { readText, withPrivateFile } from "../lib/files.ts";
import { shortHash } from "../lib/text.ts";

const HOUR = 3_600_000;
const EXPIRY = 7 * 24 * HOUR;
/** For pins, which must outlast a pause, and for a client's models. */
const LONG_EXPIRY = 90 * 24 * HOUR;
const SWEEP_MILLISECONDS = 100;
const SWEPT = "last.sweep";
/** The name of each kind of state file, and how its content starts. */
const STATE_FILES: [name: RegExp, start: RegExp][] = [
  [JOURNAL_NAME, /^\n\d+-\d+ /],
  [/^(last\.sweep|[a-z-]+\.fired)$/, /^\n$/],
  [/^[a-z-]+\.worker-model$/, /^[0-9a-f]{16} .{200}/],
  [/^[0-9a-f]{16}\.route$/, /^\n\{"/],
  [/^[0-9a-f]{16}\.pin$/, /^\{"(model|effort)":"/],
  [/^[a-z]+\.models$/, /^\{(\}$|"[^"]+":\["(low|medium|x?high|max|ultra)")/],
];
const OPTIMIZE_SH_NAME = /^[0-9a-f]{64}$/;

/** `state_dir` may be a folder that holds other things, so outside our own folder a name is not enough. */
export function isStateFile(path: string): boolean {
  const name = basename(path);
  const start = STATE_FILES.find(([pattern]) => pattern.test(name))?.[1];
  if (start) return isInDataFolder(path) || hasOwnContent(path, start);
  return OPTIMIZE_SH_NAME.test(name) && /^\d+( \d+)?\n?$/.test(attempt(() => readText(path, 32)) ?? "");
}

export function mayHoldState(path: string): boolean {
  return isInDataFolder(path) || isAbsent(path) || isStateFile(path);
}

export function noteFired(stateDir: string, client: string): void {
  stamp(join(stateDir, `${client}.fired`), "\n");
}

export function lastFired(stateDir: string, client: string): Date | undefined {
  return attempt(() => lstatSync(join(stateDir, `${client}.fired`)).mtime);
}

export function noteWorkerModel(stateDir: string, client: string, configured: string, observed: string): void {
  stamp(join(stateDir, `${client}.worker-model`), `${shortHash(configured)} ${observed.slice(0, 200).padEnd(200)}`);
}

/** The model that the client last ran the worker on, unless the configured one has changed since. */
export function lastWorkerModel(stateDir: string, client: string, configured: string): string | undefined {
  const [hash, observed] = attempt(() => readText(join(stateDir, `${client}.worker-model`), 1024)?.split(" ")) ?? [];
  return hash === shortHash(configured) ? observed : undefined;
}

/** Deletes what has been idle for a week. It runs once an hour, briefly; a long backlog goes over several calls. */
export function expireState(stateDir: string): void {
  const now = Date.now();
  if (now - modified(join(stateDir, SWEPT)) < HOUR) return;
  const names = readdirSync(stateDir);
  // Listing a large folder takes long itself, so the time for deleting starts after it.
  const deadline = Date.now() + SWEEP_MILLISECONDS;
  let deleted = false;
  for (const name of names) {
    const path = join(stateDir, name);
    const expiry = name.endsWith(".pin") || name.endsWith(".models") ? LONG_EXPIRY : EXPIRY;
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (stats?.isFile() && now - stats.mtimeMs > expiry && isStateFile(path)) {
      rmSync(path, { force: true });
      deleted = true;
    }
    if (Date.now() < deadline) continue;
    if (deleted) return;
    break;
  }
  stamp(join(stateDir, SWEPT), "\n");
}

function modified(path: string): number {
  return lstatSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

/** Overwrites in place. Truncating first would make some file systems flush, which the hook cannot afford. */
function stamp(path: string, text: string): void {
  if (mayHoldState(path)) withPrivateFile(path, constants.O_WRONLY, (fd) => writeSync(fd, text));
}
