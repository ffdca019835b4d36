/** Logs that are sessions in a client's own SQLite database, which the client may be writing to. */
import type { Database } from "bun:sqlite";
import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Log, Logs, ReadingEnd, ReadingOptions } from "../../../core/logs.ts";
import { attempt } from "../../../lib/errors.ts";
import { withReadOnly } from "./read-only.ts";

export interface DatabaseLogFormat extends Pick<Logs, "identifyReader" | "folders"> {
  /** Lists the paths at which a log folder can have a database. */
  findDatabases(folder: string): string[];
  /** The table that is read, and its column that names a session. A database without that table has no logs. */
  table: string;
  sessionColumn: string;
  listSessions(database: Database): (Omit<Log, "path"> & { session: string })[];
  hasOnlyGrown(database: Database, session: string, position: string): boolean;
  read(database: Database, session: string, options: ReadingOptions): ReadingEnd;
}

export interface DatabaseLogs extends Logs {
  /** Whether a log comes from this source. */
  holds(log: Log): boolean;
}

/** Defines a source. Each log's path is its database's, followed by the table, the column and the session. */
export function defineDatabaseLogs(format: DatabaseLogFormat): DatabaseLogs {
  const { identifyReader, folders, table, sessionColumn } = format;
  const withSession = <T>({ path }: Log, use: (database: Database, session: string) => T): T =>
    withReadOnly(dirname(dirname(dirname(path))), (database) => use(database, decodeURIComponent(basename(path))));
  const listLogs = (file: string): Log[] =>
    withReadOnly(file, (database) => {
      if (!database.query("SELECT 1 FROM sqlite_master WHERE name = ?").get(table)) return [];
      return format.listSessions(database).map(({ session, ...log }) => {
        const name = encodeURIComponent(session).replaceAll(".", "%2E");
        return { ...log, path: join(file, table, sessionColumn, name) };
      });
    });
  return {
    identifyReader,
    folders,
    holds: ({ path }) => dirname(path).endsWith(join(table, sessionColumn)),
    list: (folder, skip) =>
      format.findDatabases(folder).flatMap((file) => {
        const logs = existsSync(file) ? attempt(() => listLogs(file)) : [];
        if (!logs) skip(file);
        return logs ?? [];
      }),
    hasOnlyGrown: (log, position) =>
      attempt(() => withSession(log, (database, session) => format.hasOnlyGrown(database, session, position))) ?? false,
    read: (log, options) => withSession(log, (database, session) => format.read(database, session, options)),
  };
}

/** The logs of a client that has both files and a database in the same folders. */
export function addDatabaseLogs<Files extends Logs>(files: Files, database: DatabaseLogs): Files {
  const findSource = (log: Log): Logs => (database.holds(log) ? database : files);
  const both: Partial<Logs> = {
    identifyReader: () => `${files.identifyReader()} ${database.identifyReader()}`,
    list: (folder, skip) => [...files.list(folder, skip), ...database.list(folder, skip)],
    hasOnlyGrown: (log, position) => findSource(log).hasOnlyGrown(log, position),
    read: (log, options) => findSource(log).read(log, options),
  };
  return { ...files, ...both };
}
