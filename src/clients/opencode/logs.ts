/** OpenCode's conversations: in a database since 1.2, and in JSON files before. */
import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Log, Logs } from "../../core/logs.ts";
import { hashTable } from "../../core/price-list.ts";
import { attempt } from "../../lib/errors.ts";
import { listFolder, type SkipFolder } from "../../lib/folders.ts";
import { digestSources } from "../../lib/source-digest.ts" with { type: "macro" };
import { baseFolder } from "../../lib/user-folders.ts";
import type { Env } from "../../lib/values.ts";
import { withReadOnly } from "../shared/logs/read-only.ts";
import { databaseLogs } from "./logs/database.ts";
import { listFamilies } from "./logs/families.ts";
import { isInStorage, listStorageLogs, storageLogs } from "./logs/storage.ts";
import { listSessions, listVersions } from "./logs/tables.ts";

/** Each release channel but the main ones has a database of its own. */
const DATABASE_NAME = /^opencode(-.+)?\.db$/;

export const opencodeLogs: Logs = {
  identifyReader: () =>
    `${digestSources("clients/opencode/logs/database.ts", "clients/opencode/logs/storage.ts")} ${hashTable()}`,
  folders: listPlaces,
  list: listLogs,
  hasOnlyGrown: (log, position) => findSource(log).hasOnlyGrown(log, position),
  read: (log, options) => findSource(log).read(log, options),
};

/** The first and the last time that each version began a session. */
export function listRuns(env: Env): { version: string; time: number }[] {
  return listDatabases(env).flatMap((file) => attempt(() => withReadOnly(file, listVersions)) ?? []);
}

export function listDatabases(env: Env): string[] {
  return [...new Set(listPlaces(env).flatMap((place) => findDatabases(place)))];
}

/** The data folder, which is the same on every system, and any database that the environment names. */
function listPlaces(env: Env): string[] {
  const folder = join(baseFolder("data", env, "linux"), "opencode");
  const named = env.OPENCODE_DB && env.OPENCODE_DB !== ":memory:" ? resolve(folder, env.OPENCODE_DB) : undefined;
  return named && !findDatabases(folder).includes(named) ? [folder, named] : [folder];
}

function listLogs(place: string, skip: SkipFolder): Log[] {
  const known = new Map<string, number>();
  const logs = findDatabases(place, skip).flatMap((file) => {
    const sessions = attempt(() => withReadOnly(file, listSessions));
    if (!sessions) skip(file);
    for (const { id, written } of sessions ?? []) known.set(id, Math.max(written, known.get(id) ?? 0));
    return listFamilies(file, sessions ?? []);
  });
  return [...logs, ...listStorageLogs(place, known, skip)];
}

function findDatabases(place: string, skip?: SkipFolder): string[] {
  if (attempt(() => statSync(place).isFile())) return [place];
  return listFolder(place, skip).flatMap(({ name }) => (DATABASE_NAME.test(name) ? join(place, name) : []));
}

function findSource(log: Log): typeof databaseLogs {
  return isInStorage(log) ? storageLogs : databaseLogs;
}
