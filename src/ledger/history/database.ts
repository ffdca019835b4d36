/** The history's SQLite file: where it is, and what happens when it cannot be used. */
import { Database } from "bun:sqlite";
import { existsSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { attempt, messageOf } from "../../lib/errors.ts";
import { avoidBinaryFolder, findBinaryFolder, userFolder } from "../../lib/user-folders.ts";
import { dig, type Env } from "../../lib/values.ts";
import { ensurePrivateFile, setFileAside } from "../../lib/write.ts";
import { ChangedHistory, DamagedHistory, NewerHistory } from "./faults.ts";
import { upgradeFormat } from "./formats.ts";

export const HISTORY_NAME = "history.sqlite";
const LOCK_WAIT_MILLISECONDS = 10_000;
const MAX_TRIES = 4;

export function historyPath(env: Env): string {
  const [path, former] = [join(userFolder("data", env), HISTORY_NAME), join(findBinaryFolder(env), HISTORY_NAME)];
  // Windows cannot move a file that a program has open, so the history of 0.3.0 may still be beside the binary.
  const isLeftBehind = dirname(path) === avoidBinaryFolder(dirname(former), env) && !existsSync(path);
  return isLeftBehind && existsSync(former) ? former : path;
}

/**
 * Calls `use` with the history at `path`, or with an empty one in memory if there is no path. If the file fails, `use`
 * runs again: on a new file if the old one was damaged, and otherwise on a copy in memory.
 */
export async function withDatabase<T>(
  path: string | undefined,
  warn: (message: string) => void,
  use: (database: Database) => Promise<T>,
): Promise<T> {
  const run = async (opened: Database): Promise<T> => {
    using database = opened;
    database.run(`PRAGMA busy_timeout = ${LOCK_WAIT_MILLISECONDS}`);
    await upgradeFormat(database);
    // Otherwise each statement's own journal goes to a temporary file, which gets three times the bytes of the history.
    database.run("PRAGMA temp_store = MEMORY");
    return await use(database);
  };
  if (path === undefined) return run(new Database());

  for (let tries = 1; ; tries++) {
    let inode: number | undefined;
    try {
      // SQLite would make the file readable by all. Its journal takes the mode of the file.
      ensurePrivateFile(path);
      const { ino, size } = statSync(path);
      inode = ino;
      const database = new Database(path);
      // A new history can be rebuilt from the logs after a power failure, so its writes need not wait for the disk.
      if (size === 0) database.run("PRAGMA synchronous = OFF");
      return await run(database);
    } catch (error) {
      if (error instanceof ChangedHistory && tries < MAX_TRIES) continue;
      if (error instanceof NewerHistory) {
        warn(`${path} is from a newer version and was left alone. Only the logs that still exist are counted`);
        return run(new Database());
      }
      const isDamaged = isDamage(error);
      if (!isDamaged && !dig(error, "syscall") && !`${dig(error, "code")}`.startsWith("SQLITE_")) throw error;
      if (isDamaged && tries === 1 && attempt(() => setAside(path, inode, warn))) continue;
      warn(`The history in ${path} could not be updated: ${messageOf(error)}`);
      const copy = isDamaged ? undefined : attempt(() => copyToMemory(path));
      return copy ? run(copy).catch(() => run(new Database())) : run(new Database());
    }
  }
}

function isDamage(error: unknown): boolean {
  return (
    error instanceof DamagedHistory ||
    /^SQLITE_(CORRUPT|NOTADB)/.test(`${dig(error, "code")}`) ||
    /^no such (table|column)/.test(messageOf(error))
  );
}

/** Moves a damaged history aside, unless another run has already replaced it with a new file. */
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
