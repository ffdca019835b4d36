/** Reads log files on several threads. Each takes the next file from a shared counter, so none waits for another. */
import { availableParallelism } from "node:os";
import type { Worker } from "node:worker_threads";
import { sum } from "../../lib/statistics.ts";
import type { LogFile, LogReaders } from "../files.ts";
import { type Snapshot, takeSnapshot } from "./snapshot.ts";

interface Job {
  files: LogFile[];
  /** Holds the index of the next file that no thread has taken. */
  counter: Int32Array;
}

/** A file's size, and its snapshot if it could be read. */
type Result = [size: number, snapshot: Snapshot | undefined];

/** Less than this is read before another thread would have started. */
const BYTES_PER_THREAD = 16e6;
/** Each thread takes about 60 MB. */
const MAX_THREADS = 3;
/** A parser's WebAssembly memory makes the collector wait for hundreds of megabytes, so it is run after this much. */
const BYTES_PER_COLLECTION = 4e6;
const FULL_COLLECTION_EVERY = 8;

let uncollectedBytes = 0;
let collections = 0;

/** `entry` is a script that calls `serveSnapshots` with the same readers. Without one, only this thread reads. */
export async function takeSnapshots(
  files: LogFile[],
  readers: LogReaders,
  entry: string | undefined,
  receive: (...result: Result) => void,
): Promise<void> {
  const job = { files: files.toSorted((a, b) => b.size - a.size), counter: new Int32Array(new SharedArrayBuffer(4)) };
  const worthwhile = Math.floor(sum(files.map(({ size }) => size)) / BYTES_PER_THREAD);
  const length = Math.min(MAX_THREADS, availableParallelism(), worthwhile, files.length) - 1;
  const workers = entry && length > 0 ? await startWorkers(entry, length, job) : [];
  const results: Result[] = [];
  let failure: unknown;
  for (const worker of workers) {
    worker.on("message", (result) => results.push(result)).on("error", (error) => (failure = error));
  }
  try {
    for (let left = files.length; left > 0; ) {
      const own = readNext(job, readers);
      if (own) results.push(own);
      else if (failure) throw failure;
      // The other threads' messages arrive only while this one waits.
      if (workers.length > 0) await (own ? new Promise(setImmediate) : Bun.sleep(1));
      left -= results.length;
      for (const result of results.splice(0)) receive(...result);
    }
  } finally {
    await Promise.all(workers.map((worker) => worker.terminate()));
  }
}

/** The other threads' side. */
export async function serveSnapshots(readers: LogReaders): Promise<void> {
  const { parentPort, workerData } = await import("node:worker_threads");
  const job: Job = workerData;
  for (let result = readNext(job, readers); result; result = readNext(job, readers)) parentPort?.postMessage(result);
}

/** The module takes longer to load than a repeated run takes to read what is new. */
async function startWorkers(entry: string, length: number, workerData: Job): Promise<Worker[]> {
  const threads = await import("node:worker_threads");
  return Array.from({ length }, () => new threads.Worker(entry, { workerData }));
}

function readNext({ files, counter }: Job, readers: LogReaders): Result | undefined {
  const file = files[Atomics.add(counter, 0, 1)];
  if (uncollectedBytes > BYTES_PER_COLLECTION) {
    Bun.gc(++collections % FULL_COLLECTION_EVERY === 0);
    uncollectedBytes = 0;
  }
  uncollectedBytes += file?.size ?? 0;
  return file && [file.size, takeSnapshot(file, readers)];
}
