/** Brings the history up to date with the clients' logs. */
import type { Database } from "bun:sqlite";
import { version } from "../../../package.json";
import type { Logs } from "../../core/logs.ts";
import { memoized } from "../../lib/memoize.ts";
import { digestSources } from "../../lib/source-digest.ts" with { type: "macro" };
import { sum } from "../../lib/statistics.ts";
import { findPlace } from "../places.ts";
import { readLog } from "../reading.ts";
import { type ClientLog, type FoundLogs, findFolder, type LogSource } from "../sources.ts";
import { type Readers, type ReadingTask, readInParallel, type SummedReading } from "./parallel.ts";
import { listStoredLogs, type NewReading, type StoredLog, saveReadings, withEarlierReading } from "./store.ts";

export interface HistorySource extends LogSource, Readers {
  /** The script that other threads run. */
  threadEntry?: string;
}

/** This many bytes of logs are saved at a time, which is the most work that a kill can lose. */
const BATCH_BYTES = 50e6;
/** The batches shrink to this towards the end, since the other threads have nothing to do during the last one. */
const LEAST_BATCH_BYTES = 4e6;
/** A batch is also saved at this many parts, since compressed telemetry gives far more parts per byte than a log. */
const BATCH_PARTS = 1000;
const WRITER = digestSources("ledger/reading.ts");

/** Reads what is new in the tasks' logs, and all of a log that lacks the notes. Returns how many could not be read. */
export async function updateHistory(
  database: Database,
  tasks: ReadingTask[],
  found: FoundLogs,
  source: HistorySource,
): Promise<number> {
  const findClient = (log: ClientLog) =>
    source.clients.find(({ id }) => id === log.client) as HistorySource["clients"][number];
  const findLogs = (log: ClientLog): Logs => findClient(log).logs;
  const nameReader = (log: ClientLog): string => `${WRITER} ${findLogs(log).identifyReader()}`;
  const stored = new Map(listStoredLogs(database).flatMap((log) => (log.reader ? [[log.path, log]] : [])));
  const changed = tasks.filter((task) => !isUpToDate(stored.get(task.log.path), task, nameReader(task.log)));
  if (changed.length === 0) return 0;

  const present = new Set(found.logs.map(({ path }) => path));
  const checks = {
    isGone: (log: StoredLog) => !present.has(log.path) && findFolder(found.folders, log) !== undefined,
    hasOnlyGrown: (log: ClientLog, position: string) => findLogs(log).hasOnlyGrown(log, position),
  };
  const place = memoized(findPlace);
  const total = sum(changed.map(({ log }) => log.size));
  const batch: NewReading[] = [];
  let [done, saved, unreadable] = [0, 0, 0];
  const receive = ({ log, levers }: ReadingTask, reading: SummedReading | undefined, isContinued = false): void => {
    for (const { facts } of reading?.parts ?? []) if (facts.cwd) facts.place ??= place(facts.cwd);
    if (reading)
      batch.push({ ...reading, log, reader: nameReader(log), notes: levers.map(nameNotes).join(" "), isContinued });
    else unreadable++;
    done += log.size;
    source.progress?.(done / (total || 1));
    const batchBytes = Math.max(LEAST_BATCH_BYTES, Math.min(BATCH_BYTES, total - done));
    if (done - saved < batchBytes && sum(batch.map(({ parts }) => parts.length)) < BATCH_PARTS) return;
    saveReadings(database, batch.splice(0), checks);
    saved = done;
  };

  const fromStart: ReadingTask[] = [];
  for (const { log, levers } of changed) {
    const before = stored.get(log.path);
    const hasGrown =
      before?.reader === nameReader(log) && before.size < log.size && checks.hasOnlyGrown(log, before.position);
    const continued =
      hasGrown &&
      levers.length === 0 &&
      withEarlierReading(database, before.id, (earlier) => readLog(log, findClient(log), {}, earlier));
    if (continued) receive({ log, levers }, continued, true);
    // The earlier notes are taken again, or two commands that want different notes would undo each other's reading.
    else fromStart.push({ log, levers: levers.length > 0 ? [...new Set([...levers, ...listNoted(before)])] : levers });
  }
  if (fromStart.length > 0) await readInParallel(fromStart, source, source.threadEntry, receive);
  saveReadings(database, batch, checks);
  return unreadable;
}

function isUpToDate(stored: StoredLog | undefined, { log, levers }: ReadingTask, reader: string): boolean {
  const isSame = stored?.reader === reader && stored.size === log.size && stored.written === log.written;
  return isSame && levers.every((lever) => listNoted(stored).includes(lever));
}

/** The name includes our version, since a release can change what a lever notes. */
function nameNotes(lever: string): string {
  return `${lever}@${version}`;
}

function listNoted(stored: StoredLog | undefined): string[] {
  const names = stored?.notes.split(" ") ?? [];
  return names.flatMap((name) => (name.endsWith(nameNotes("")) ? name.slice(0, -nameNotes("").length) : []));
}
