/** The history's SQLite file: its format and versions, and what happens when it cannot be used. */
import { Database } from "bun:sqlite";
import { statSync } from "node:fs";
import { join } from "node:path";
import { attempt, messageOf } from "../../lib/errors.ts";
import { userFolder } from "../../lib/user-folders.ts";
import { dig, type Env } from "../../lib/values.ts";
import { ensurePrivateFile, setFileAside } from "../../lib/write.ts";

/** Each entry takes the format from one version to the next. The file's `user_version` is how many it has had. */
const MIGRATIONS = [
  `CREATE TABLE parts (
     id INTEGER PRIMARY KEY, path TEXT NOT NULL, client TEXT NOT NULL, conversation TEXT,
     size INTEGER NOT NULL, written REAL NOT NULL, born REAL NOT NULL, digest TEXT NOT NULL, reader TEXT,
     facts TEXT NOT NULL
   );
   CREATE INDEX parts_by_path ON parts (path);
   CREATE INDEX parts_by_conversation ON parts (conversation);
   CREATE TABLE threads (
     part INTEGER PRIMARY KEY, checksum INTEGER NOT NULL,
     idHashes BLOB NOT NULL, integers BLOB NOT NULL, floats BLOB NOT NULL, symbols TEXT NOT NULL
   );`,
];
const LOCK_WAIT_MILLISECONDS = 10_000;

/** The file holds something that this program cannot have written. */
export class DamagedHistory extends Error {}
class NewerHistory extends Error {}

export function historyPath(env: Env): string {
  return join(userFolder("data", env), "history.sqlite");
}

/**
 * Lends `use` the history at `path`, or an empty one in memory if there is no path. Where the file fails, `use` runs
 * again: on a new file if that one was damaged, and otherwise on a copy in memory.
 */
export async function withDatabase<T>(
  path: string | undefined,
  warn: (message: string) => void,
  use: (database: Database) => Promise<T>,
): Promise<T> {
  const run = async (opened: Database): Promise<T> => {
    using database = opened;
    migrate(database);
    return await use(database);
  };
  if (path === undefined) return run(new Database());

  for (let isFirstTry = true; ; isFirstTry = false) {
    let inode: number | undefined;
    try {
      // SQLite would make the file readable by all. Its journal takes the mode of the file.
      ensurePrivateFile(path);
      inode = statSync(path).ino;
      return await run(new Database(path));
    } catch (error) {
      if (error instanceof NewerHistory) {
        warn(`${path} is from a newer version and was left alone. Only the logs that still exist are counted`);
        return run(new Database());
      }
      const isDamaged = isDamage(error);
      if (!isDamaged && !dig(error, "syscall") && !`${dig(error, "code")}`.startsWith("SQLITE_")) throw error;
      if (isDamaged && isFirstTry && attempt(() => setAside(path, inode, warn))) continue;
      warn(`The history in ${path} could not be updated: ${messageOf(error)}`);
      const copy = isDamaged ? undefined : attempt(() => copyToMemory(path));
      return copy ? run(copy).catch(() => run(new Database())) : run(new Database());
    }
  }
}

function migrate(database: Database): void {
  database.run(`PRAGMA busy_timeout = ${LOCK_WAIT_MILLISECONDS}`);
  const listPending = (): string[] => {
    const version = Number(dig(database.query("PRAGMA user_version").get(), "user_version"));
    if (version > MIGRATIONS.length) throw new NewerHistory();
    return MIGRATIONS.slice(version);
  };
  if (listPending().length === 0) return;
  // Most rows are far longer than the default page, and each page is a read of its own.
  database.run("PRAGMA page_size = 16384");
  const upgrade = database.transaction(() => {
    // Another run may have done this while we waited for the lock.
    for (const migration of listPending()) database.run(migration);
    database.run(`PRAGMA user_version = ${MIGRATIONS.length}`);
  });
  upgrade.immediate();
}

function isDamage(error: unknown): boolean {
  return (
    error instanceof DamagedHistory ||
    /^SQLITE_(CORRUPT|NOTADB)/.test(`${dig(error, "code")}`) ||
    /^no such (table|column)/.test(messageOf(error))
  );
}

/** Another run may have met the same damage, and already have put a new file in its place. */
function setAside(path: string, inode: number | undefined, warn: (message: string) => void): true {
  if (statSync(path, { throwIfNoEntry: false })?.ino !== inode) return true;
  const aside = setFileAside(path, "damaged");
  warn(`The history was damaged, and is kept as ${aside}. A new one starts from the logs that still exist`);
  return true;
}

function copyToMemory(path: string): Database {
  using original = new Database(path, { readonly: true });
  return Database.deserialize(original.serialize());
}
