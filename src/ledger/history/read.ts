/** Brings the history up to date with the clients' logs, and lists the conversations in it. */
import type { Database } from "bun:sqlite";
import { existsSync } from "node:fs";
import { sum } from "../../lib/statistics.ts";
import { compareFiles, isWrittenSince, type LogFile, listLogFiles, listLogFolders } from "../files.ts";
import { joinParts, type LedgerListing, type LogScope, type LogSource } from "../read.ts";
import { historyPath, withDatabase } from "./database.ts";
import { deferUnpacking } from "./packing.ts";
import { takeSnapshots } from "./parallel.ts";
import type { Snapshot } from "./snapshot.ts";
import { fetchThreads, listParts, listReadLogs, saveSnapshots } from "./store.ts";

export interface HistorySource extends LogSource {
  /** Names the code that reads logs and takes notes. A log that other code read is read again. */
  reader: string;
  /** The script that other threads run. */
  threadEntry?: string;
}

/** This many bytes of logs are saved at a time, which is the most work that a kill can lose. */
const BATCH_BYTES = 100e6;

/** Every log is kept, whatever the scope, because it may be deleted before a command asks for it. */
export function readHistory(scope: LogScope, source: HistorySource): Promise<LedgerListing> {
  const { off = false, warn = () => {} } = scope.history ?? {};
  const [files, folders] = [listLogFiles(source), listLogFolders(source)];
  const path = historyPath(source.env);
  const isKept = !off && (files.length > 0 || existsSync(path));
  return withDatabase(isKept ? path : undefined, warn, async (database) => {
    const wanted = off ? files.filter((file) => isWrittenSince(file, scope.since)) : files;
    const unreadable = await saveChanged(database, wanted, source);
    // One transaction, so that another run cannot replace a part between its listing and its fetching.
    const load = database.transaction(() => {
      const parts = listParts(database)
        .filter((part) => folders.some((folder) => part.path.startsWith(folder)))
        .sort(compareFiles);
      const listed = parts.map((part) => ({ ...part, fetch: () => deferUnpacking(fetchThreads(database, part.id)) }));
      return { ...joinParts(listed, scope, source, unreadable), found: files.length + parts.length > 0 };
    });
    return load();
  });
}

/** Reads and saves the files that are new or have changed. Returns how many could not be read. */
async function saveChanged(database: Database, files: LogFile[], source: HistorySource): Promise<number> {
  const { reader, threadEntry, progress } = source;
  const stored = listReadLogs(database, reader);
  const changed = files.filter(({ path, size, written }) => {
    const part = stored.get(path);
    return part?.size !== size || part.written !== written;
  });
  const total = sum(changed.map(({ size }) => size));
  const batch: Snapshot[] = [];
  let [done, saved, unreadable] = [0, 0, 0];
  await takeSnapshots(changed, source, threadEntry, (size, snapshot) => {
    if (snapshot) batch.push(snapshot);
    else unreadable++;
    done += size;
    progress?.(done / (total || 1));
    if (done - saved < BATCH_BYTES) return;
    saveSnapshots(database, batch.splice(0), reader);
    saved = done;
  });
  saveSnapshots(database, batch, reader);
  // Otherwise the ledger would be loaded on top of what the reading left behind.
  if (saved > 0) Bun.gc(true);
  return unreadable;
}
