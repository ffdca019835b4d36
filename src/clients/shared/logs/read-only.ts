/** Reads a client's own SQLite database, which the client may be writing to. It is never copied, changed or held up. */
import { constants, Database } from "bun:sqlite";
import { existsSync, realpathSync, statSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { dig } from "../../../lib/values.ts";

interface Connection {
  database: Database;
  /** Runs a function in one snapshot. */
  lend<T>(use: (database: Database) => T): T;
  /** Whether the database's files have changed since the connection was opened. */
  isStale(): boolean;
  /** Closes the connection once it has gone unused for a moment. */
  timer: Timer;
}

const LOCK_WAIT_MILLISECONDS = 1000;
/** A connection stays open for this long, since opening one for each query would take longer than the queries. */
const IDLE_MILLISECONDS = 200;
const MOST_ATTEMPTS = 3;

const connections = new Map<string, Connection>();

/**
 * Calls `use` with one snapshot. A writer in WAL mode does not wait for that, but cannot reset its journal meanwhile, so
 * `use` should be brief. It runs again if the client got in its way. A failure is an error with a `syscall`.
 */
export function withReadOnly<T>(file: string, use: (database: Database) => T): T {
  let cause: unknown;
  for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
    try {
      const connection = connections.getOrInsertComputed(file, connect);
      connection.timer.refresh();
      const result = connection.lend(use);
      if (!connection.isStale()) return result;
    } catch (error) {
      if (dig(error, "name") !== "SQLiteError") throw error;
      cause = error;
    }
    disconnect(file);
  }
  // The error is wrapped, or it would be mistaken for a fault in the history's own database.
  throw Object.assign(new Error(`${file} cannot be read`, { cause }), { syscall: "read" });
}

function connect(file: string): Connection {
  // The journal of a linked database is beside the link's target.
  const real = realpathSync.native(file);
  const parameters = chooseParameters(real);
  const flags = constants.SQLITE_OPEN_READONLY | constants.SQLITE_OPEN_URI;
  const database = new Database(`${pathToFileURL(real)}?${parameters}`, flags);
  database.run(`PRAGMA busy_timeout = ${LOCK_WAIT_MILLISECONDS}`);
  return {
    database,
    lend: database.transaction((use) => use(database)),
    isStale: () => chooseParameters(real) !== parameters,
    timer: setTimeout(disconnect, IDLE_MILLISECONDS, file).unref(),
  };
}

function disconnect(file: string): void {
  clearTimeout(connections.get(file)?.timer);
  connections.get(file)?.database.close();
  connections.delete(file);
}

/**
 * A read-only connection still writes to the journal's index, and Bun, as it exits, takes the write lock of every open
 * database and empties its journal. `readonly_shm` prevents both, where there is an index to open.
 *
 * A database without a journal is not in use. It is opened as immutable, because any other connection would leave a new
 * journal beside it, or fail in a folder that cannot be written to. SQLite ignores `state`, which changes with the file.
 */
function chooseParameters(file: string): string {
  if (existsSync(`${file}-wal`)) return `readonly_shm=${Number(existsSync(`${file}-shm`))}`;
  const stats = statSync(file, { throwIfNoEntry: false });
  return `immutable=${Number(!existsSync(`${file}-journal`))}&state=${stats?.ino}-${stats?.size}-${stats?.mtimeMs}`;
}
