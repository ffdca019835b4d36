/** Reads a client's own SQLite database, which the client may be writing to. It is never copied, changed or held up. */
import { constants, Database } from "bun:sqlite";
import { existsSync, realpathSync, statSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { dig } from "../../../lib/values.ts";

interface Connection {
  database: Database;
  /** Runs a function in one snapshot. */
  lend<T>(use: (database: Database) => T): T;
  /** Whether the file may have been written to in a way that this connection cannot see. */
  isStale(): boolean;
}

const LOCK_WAIT_MILLISECONDS = 1000;
/** A connection is closed at the first pause after this long. Opening one for each query would take longer than the queries. */
const CONNECTION_MILLISECONDS = 50;
const MOST_ATTEMPTS = 3;

const connections = new Map<string, Connection>();

/**
 * Lends `use` one snapshot. A writer in WAL mode does not wait for it, but cannot reset its journal meanwhile, so `use`
 * should be brief. It runs again if the client started or stopped under it. A failure is an error with a `syscall`.
 */
export function withReadOnly<T>(file: string, use: (database: Database) => T): T {
  for (let attempt = 1; ; attempt++) {
    let connection: Connection | undefined;
    let cause: unknown;
    try {
      connection = connections.getOrInsertComputed(file, connect);
      const result = connection.lend(use);
      if (!connection.isStale()) return result;
    } catch (error) {
      // The error is wrapped, or it would be mistaken for a fault in the history's own database.
      if (dig(error, "name") !== "SQLiteError") throw error;
      cause = error;
    }
    const canRetry = attempt < MOST_ATTEMPTS && (!cause || connection?.isStale());
    if (connection) disconnect(file, connection);
    if (!canRetry) throw Object.assign(new Error(`${file} cannot be read`, { cause }), { syscall: "read" });
  }
}

/**
 * A database that has no journal is at rest. It is opened as immutable, because even a read-only connection would leave
 * a new journal beside it, and would fail in a folder that cannot be written to.
 */
function connect(file: string): Connection {
  // The journal of a linked database is beside the link's target.
  const real = realpathSync.native(file);
  const atRest = describeRest(real);
  const flags = constants.SQLITE_OPEN_READONLY | constants.SQLITE_OPEN_URI;
  const database = new Database(`${pathToFileURL(real)}?immutable=${Number(atRest !== undefined)}`, flags);
  database.run(`PRAGMA busy_timeout = ${LOCK_WAIT_MILLISECONDS}`);
  const connection: Connection = {
    database,
    lend: database.transaction((use) => use(database)),
    isStale: () => atRest !== undefined && describeRest(real) !== atRest,
  };
  setTimeout(disconnect, CONNECTION_MILLISECONDS, file, connection).unref();
  return connection;
}

function disconnect(file: string, connection: Connection): void {
  if (connections.get(file) === connection) connections.delete(file);
  connection.database.close();
}

/** A text that changes whenever the file does. Undefined while it has a journal. */
function describeRest(file: string): string | undefined {
  if (existsSync(`${file}-wal`) || existsSync(`${file}-journal`)) return undefined;
  const stats = statSync(file, { throwIfNoEntry: false });
  return `${stats?.ino} ${stats?.size} ${stats?.mtimeMs}`;
}
