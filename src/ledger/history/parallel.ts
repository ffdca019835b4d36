/** Reads logs on several threads. Each takes the next log from a shared counter, so none waits for another. */
import { availableParallelism } from "node:os";
import type { ClientWith } from "../../core/client.ts";
import { attempt } from "../../lib/errors.ts";
import { sum } from "../../lib/statistics.ts";
import type { PackedPart } from "../columns.ts";
import type { Part } from "../part.ts";
import { type LogReading, type NoteTakers, prepareNoteTakers, readLog, UnpreparedNoteTaker } from "../reading.ts";
import type { ClientLog } from "../sources.ts";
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
  tasks: ReadingTask[];
  /** Holds the index of the next task that no thread has taken. */
  counter: Int32Array;
}

/** A task's index, and its reading if the log could be read. */
type TaskResult = [task: number, reading: SummedReading | undefined];

/** One thread reads this many bytes in about the time that another takes to start. */
const BYTES_PER_THREAD = 16e6;
/** Notes need every row parsed whole, which takes about this many times as long as a scan. */
const NOTES_FACTOR = 4;
/** Each thread takes about 50 MB. */
const MAX_THREADS = 3;

/**
 * Reads the logs, and calls `receive` for each. `entry` is a worker script that calls `serveReadings` with the same
 * readers. This thread reads whatever the workers do not, including all that a failed worker had taken.
 */
export async function readInParallel(
  unsorted: ReadingTask[],
  readers: Readers,
  entry: string | undefined,
  receive: (task: ReadingTask, reading: SummedReading | undefined) => void,
): Promise<void> {
  const tasks = unsorted.toSorted((a, b) => b.log.size - a.log.size);
  const job = { tasks, counter: new Int32Array(new SharedArrayBuffer(4)) };
  const worthwhile = Math.floor(
    sum(tasks.map(({ log, levers }) => log.size * (levers.length > 0 ? NOTES_FACTOR : 1))) / BYTES_PER_THREAD,
  );
  const length = Math.min(MAX_THREADS, availableParallelism(), worthwhile, tasks.length) - 1;
  const workers = entry ? Array.from({ length }).flatMap(() => attempt(() => new Worker(entry)) ?? []) : [];
  const waiting = new Set(tasks.keys());
  const results: TaskResult[] = [];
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
      const own = next < tasks.length ? next : hasFailed ? waiting.values().next().value : undefined;
      if (own !== undefined) {
        read ??= await prepareReading(tasks, readers);
        results.push([own, await read(own)]);
      }
      // The other threads' messages arrive only while this one waits.
      if (workers.length > 0) await (own === undefined ? Bun.sleep(1) : new Promise(setImmediate));
      for (const [index, reading] of results.splice(0)) {
        if (waiting.delete(index)) receive(tasks[index] as ReadingTask, reading);
      }
    }
  } finally {
    for (const worker of workers) worker.terminate();
  }
}

/** Runs in a worker thread, and posts each reading back. The job is the first message that the worker gets. */
export async function serveReadings({ tasks, counter }: Job, readers: Readers): Promise<void> {
  const read = await prepareReading(tasks, readers);
  for (let next = Atomics.add(counter, 0, 1); next < tasks.length; next = Atomics.add(counter, 0, 1)) {
    postMessage([next, await read(next)] satisfies TaskResult);
  }
}

async function prepareReading(
  tasks: ReadingTask[],
  readers: Readers,
): Promise<(task: number) => Promise<SummedReading | undefined>> {
  const noteTakers = await readers.loadNoteTakers([...new Set(tasks.flatMap(({ levers }) => levers))]);
  const read = (index: number): SummedReading | undefined => {
    const { log, levers } = tasks[index] as ReadingTask;
    const client = readers.clients.find(({ id }) => id === log.client);
    const wanted = Object.entries(noteTakers).filter(([lever]) => levers.includes(lever));
    const totals: TotalsRow[] = [];
    const sumPart = (part: Part, packed: PackedPart): number => totals.push(...guessTotals(part, packed, log.client));
    const reading = client && readLog(log, client, Object.fromEntries(wanted), undefined, sumPart);
    return reading && { ...reading, totals };
  };
  return async (index) => {
    try {
      return read(index);
    } catch (error) {
      if (!(error instanceof UnpreparedNoteTaker)) throw error;
      await prepareNoteTakers(noteTakers);
      return read(index);
    }
  };
}
