/** Opens a team's telemetry. What has been read of it is kept like the history, in a file of its own. */
import { dirname, join } from "node:path";
import { historyPath, withDatabase } from "../history/database.ts";
import { Memos } from "../history/memos.ts";
import type { OpenHistory } from "../history/open.ts";
import { listStoredLogs } from "../history/store.ts";
import { StoredTimelines } from "../history/stored-timelines.ts";
import { StoredTotals } from "../history/stored-totals.ts";
import { type HistorySource, updateHistory } from "../history/update.ts";
import type { ListedConversation } from "../listing.ts";
import { countSkipped, type LogScope, type SkippedRows } from "../read.ts";
import { findFolder, findLogs } from "../sources.ts";
import { groupByPerson } from "./people.ts";

export interface PersonsTelemetry extends Pick<OpenHistory, "totals" | "timelines" | "memos"> {
  name: string;
  conversations: ListedConversation[];
}

/** Visits each person in turn, and all of them again if the file fails meanwhile. Returns what could not be read. */
export function visitPeople(
  { history }: Pick<LogScope, "history">,
  source: HistorySource,
  visit: (person: PersonsTelemetry) => Promise<void>,
): Promise<SkippedRows> {
  const { off = false, warn = () => {} } = history ?? {};
  const found = findLogs(source);
  for (const path of found.unlisted) warn(`${path} cannot be read, so any new telemetry in it is left out`);
  const path = join(dirname(historyPath(source.env)), "telemetry.sqlite");
  return withDatabase(off || found.logs.length === 0 ? undefined : path, warn, async (database) => {
    const tasks = found.logs.map((log) => ({ log, levers: [] }));
    const unreadable = await updateHistory(database, tasks, found, source);
    // Files that were rotated away count too, as long as the command names their folder.
    const logs = listStoredLogs(database).filter((log) => findFolder(found.folders, log));
    const totals = new StoredTotals(database);
    for (const [name, list] of groupByPerson(database, new Set(logs.map(({ id }) => id)))) {
      const conversations = list();
      if (conversations.length === 0) continue;
      const timelines = new StoredTimelines(database, totals);
      await visit({ name, conversations, totals, timelines, memos: new Memos(database) });
      timelines.save();
    }
    totals.save();
    return countSkipped(logs, found, unreadable);
  });
}
