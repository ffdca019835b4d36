/** Reads logs on several threads. Each takes the next group of logs from a shared counter, so none waits for another. */
import { availableParallelism } from "node:os";
import type { ClientWith } from "../../core/client.ts";
import { attempt } from "../../lib/errors.ts";
import { sum } from "../../lib/statistics.ts";
import type { PackedPart } from "../columns.ts";
import type { Part } from "../part.ts";
import { type LogReading, type NoteTakers, prepareNoteTakers, readLog, UnpreparedNoteTaker } from "../reading.ts";
import { type ClientLog, sortLogs } from "../sources.ts";
import { guessTotals, type TotalsRow } from "./stored-totals.ts";

/** A log to read from its start, and the ids of the levers whose notes are wanted. */
export interface ReadingTask {
  log: ClientLog;
  levers: string[];
}

/** How each thread gets the code that reads. */
export interface Readers {
  clients: ClientWith<"logs">[];
  loadNoteTakers(levers: string[]): Promise<NoteTakers>;
}

export interface SummedReading extends LogReading {
  totals?: TotalsRow[];
}

interface Job {
  groups: ReadingTask[][];
  /** Holds the index of the next group that no thread has taken. */
  counter: Int32Array;
}

/** A reading for each of a group's logs, or undefined for a log that could not be read. */
type GroupReadings = (SummedReading | undefined)[];
type GroupResult = [group: number, readings: GroupReadings];

/** One thread reads this many bytes in about the time that another takes to start. */
const BYTES_PER_THREAD = 16e6;
/** Notes need every row parsed whole, which takes about this many times as long as a scan. */
const NOTES_FACTOR = 4;
/** Each thread takes about 50 MB. */
const MAX_THREADS = 3;
/** Nothing of a group is saved, or shown as progress, until all of it is read. */
const MOST_GROUP_BYTES = 100e6;

/**
 * Reads the logs, and calls `receive` for each. `entry` is a worker script that calls `serveReadings` with the same
 * readers. This thread reads whatever the workers do not, including all that a failed worker had taken.
 */
export async function readInParallel(
  tasks: ReadingTask[],
  readers: Readers,
  entry: string | undefined,
  receive: (task: ReadingTask, reading: SummedReading | undefined) => void,
): Promise<void> {
  const worthwhile = Math.floor(
    sum(tasks.map(({ log, levers }) => log.size * (levers.length > 0 ? NOTES_FACTOR : 1))) / BYTES_PER_THREAD,
  );
  const threads = Math.max(1, Math.min(MAX_THREADS, availableParallelism(), worthwhile, tasks.length));
  const workers = entry
    ? Array.from({ length: threads - 1 }).flatMap(() => attempt(() => new Worker(entry)) ?? [])
    : [];
  const groups = groupTasks(tasks, readers, workers.length + 1);
  const job: Job = { groups, counter: new Int32Array(new SharedArrayBuffer(4)) };
  const waiting = new Set(groups.keys());
  const results: GroupResult[] = [];
  let hasFailed = false;
  for (const worker of workers) {
    worker.onmessage = ({ data }) => results.push(data);
    for (const event of ["error", "close"]) worker.addEventListener(event, () => (hasFailed = true));
    worker.postMessage(job);
  }
  try {
    let read: Awaited<ReturnType<typeof prepareReading>> | undefined;
    // The caller may have work to do meanwhile, and the other threads may finish before it does.
    await Promise.resolve();
    while (waiting.size > 0) {
      const next = Atomics.add(job.counter, 0, 1);
      const own = next < groups.length ? next : hasFailed ? waiting.values().next().value : undefined;
      if (own !== undefined) {
        read ??= await prepareReading(groups, readers);
        results.push([own, await read(own)]);
      }
      // The other threads' messages arrive only while this one waits.
      if (workers.length > 0) await (own === undefined ? Bun.sleep(1) : new Promise(setImmediate));
      for (const [index, readings] of results.splice(0)) {
        if (!waiting.delete(index)) continue;
        for (const [place, task] of (groups[index] as ReadingTask[]).entries()) receive(task, readings[place]);
      }
    }
  } finally {
    for (const worker of workers) worker.terminate();
  }
}

/** Runs in a worker thread, and posts each reading back. The job is the first message that the worker gets. */
export async function serveReadings({ groups, counter }: Job, readers: Readers): Promise<void> {
  const read = await prepareReading(groups, readers);
  for (let next = Atomics.add(counter, 0, 1); next < groups.length; next = Atomics.add(counter, 0, 1)) {
    postMessage([next, await read(next)] satisfies GroupResult);
  }
}

/**
 * Groups each conversation's logs, the largest group first. One that is too large, or would leave the other threads
 * waiting, is split.
 */
function groupTasks(tasks: ReadingTask[], { clients }: Readers, threads: number): ReadingTask[][] {
  const measure = (group: ReadingTask[]): number => sum(group.map(({ log }) => log.size));
  const findGroup = ({ log }: ReadingTask): string =>
    clients.find(({ id }) => id === log.client)?.logs.findGroup?.(log.path) ?? log.path;
  const mostBytes = Math.min(MOST_GROUP_BYTES, measure(tasks) / threads);
  const sorted = sortLogs(tasks.map((task) => ({ ...task.log, task }))).map(({ task }) => task);
  return [...Map.groupBy(sorted, findGroup).values()]
    .flatMap((group) => (measure(group) > mostBytes ? group.map((task) => [task]) : [group]))
    .map((group) => ({ group, bytes: measure(group) }))
    .sort((a, b) => b.bytes - a.bytes)
    .map(({ group }) => group);
}

async function prepareReading(
  groups: ReadingTask[][],
  readers: Readers,
): Promise<(group: number) => Promise<GroupReadings>> {
  const noteTakers = await readers.loadNoteTakers([...new Set(groups.flat().flatMap(({ levers }) => levers))]);
  const read = (group: ReadingTask[]): GroupReadings => {
    const parts: [Part, PackedPart][] = [];
    const readings: GroupReadings = group.map(({ log, levers }) => {
      const client = readers.clients.find(({ id }) => id === log.client);
      const wanted = Object.fromEntries(Object.entries(noteTakers).filter(([lever]) => levers.includes(lever)));
      return client && readLog(log, client, wanted, undefined, (part, packed) => parts.push([part, packed]));
    });
    const last = readings.findLast(Boolean);
    if (last) last.totals = guessTotals(parts, (group[0] as ReadingTask).log.client);
    return readings;
  };
  return async (index) => {
    const group = groups[index] as ReadingTask[];
    try {
      return read(group);
    } catch (error) {
      if (!(error instanceof UnpreparedNoteTaker)) throw error;
      await prepareNoteTakers(noteTakers);
      return read(group);
    }
  };
}
