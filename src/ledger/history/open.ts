/** Opens the history for a command: up to date with the clients' logs, and with its conversations listed. */
import { existsSync } from "node:fs";
import { hasHooks } from "../../core/client.ts";
import { type LedgerListing, type LogScope, listConversations } from "../read.ts";
import { findFolder, findLogs, isWrittenSince } from "../sources.ts";
import { historyPath, withDatabase } from "./database.ts";
import { followMovedFolders } from "./folders.ts";
import { Memos } from "./memos.ts";
import { listReadLogs } from "./store.ts";
import { StoredTimelines } from "./stored-timelines.ts";
import { StoredTotals } from "./stored-totals.ts";
import { type HistorySource, updateHistory } from "./update.ts";

export interface OpenHistory {
  /** Lists the conversations in the command's scope, or in the scope that is given. */
  list(scope?: LogScope): LedgerListing;
  totals: StoredTotals;
  timelines: StoredTimelines;
  memos: Memos;
  /**
   * Reads these conversations' logs again if they lack the levers' notes. Threads that are loaded afterwards have them.
   */
  takeNotes(levers: string[], conversations: { id: string }[]): Promise<void>;
}

/**
 * Updates the history and calls `use` with it. Every log is stored, whatever the scope, because it may be deleted
 * before a command asks for it. `use` runs again if the history file fails, so it must have no other side effects.
 */
export function withHistory<T>(
  scope: LogScope,
  source: HistorySource,
  use: (history: OpenHistory) => T | Promise<T>,
): Promise<T> {
  const { off = false, warn = () => {} } = scope.history ?? {};
  const found = findLogs(source);
  for (const path of found.unlisted) warn(`${path} cannot be read, so any new logs in it are left out`);
  const path = historyPath(source.env);
  const isKept = !off && (found.logs.length > 0 || existsSync(path));
  return withDatabase(isKept ? path : undefined, warn, async (database) => {
    followMovedFolders(database, found.folders, source.env);
    const wanted = off ? found.logs.filter((log) => isWrittenSince(log, scope.since)) : found.logs;
    const tasks = wanted.map((log) => ({ log, levers: [] }));
    const unreadable = await updateHistory(database, tasks, found, source);
    const logs = listReadLogs(database, (log) => findFolder(found.folders, log) !== undefined);
    const totals = new StoredTotals(database);
    const timelines = new StoredTimelines(database, totals);
    const result = await use({
      list: (other = scope) => listConversations(logs, found, unreadable, other, source),
      totals,
      timelines,
      memos: new Memos(database),
      async takeNotes(levers, conversations) {
        if (levers.length === 0 || conversations.length === 0) return;
        const ids = new Set(conversations.map(({ id }) => id));
        const paths = new Set(
          logs.flatMap((log) => (log.parts.some(({ facts }) => ids.has(facts.conversation)) ? log.path : [])),
        );
        // The levers that take notes work through a hook.
        const hooked = source.clients.filter(hasHooks).map(({ id }) => id);
        const noted = wanted.flatMap((log) =>
          paths.has(log.path) && hooked.includes(log.client) ? { log, levers } : [],
        );
        await updateHistory(database, noted, found, source);
      },
    });
    totals.save();
    timelines.save();
    return result;
  });
}
