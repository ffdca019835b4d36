import { closeSync, constants, openSync, realpathSync, statSync } from "node:fs";
import { normalize } from "node:path";
import { attempt } from "../errors.ts";
import { readLatin1 } from "../files.ts";
import { type Budget, Unsizable } from "./budget.ts";
import { CHUNK_BYTES, type Sink, type Stream } from "./stream.ts";

/** A regular file that a call reads. */
export interface SourceFile {
  /** The path as the call names it, made absolute. */
  path: string;
  /** The path with its links resolved, which identifies the file. */
  real: string;
  bytes: number;
}

/** Looks at the file without opening it: opening a FIFO or a device can block or have effects. */
export function findSource(path: string): SourceFile | "missing_file" | "directory" | "not_regular_file" {
  const stats = attempt(() => statSync(path, { throwIfNoEntry: false }));
  if (!stats) return "missing_file";
  if (!stats.isFile()) return stats.isDirectory() ? "directory" : "not_regular_file";
  return { path: normalize(path), real: realpathSync.native(path), bytes: stats.size };
}

export function openStream(source: SourceFile, budget: Budget): Stream {
  return {
    bytes: source.bytes,
    read: (sink) => readChunks(source, budget, false, sink),
    readBackward: (sink) => readChunks(source, budget, true, sink),
  };
}

/** Lists each file once, largest first. The log and the denial are about the first. */
export function sortLargestFirst(sources: SourceFile[]): SourceFile[] {
  if (sources.length < 2) return sources;
  return [...new Map(sources.map((source) => [source.real, source])).values()].sort((a, b) => b.bytes - a.bytes);
}

function readChunks({ real, bytes }: SourceFile, budget: Budget, backward: boolean, sink: Sink): boolean {
  const fd = attempt(() => openSync(real, constants.O_RDONLY | constants.O_NONBLOCK));
  if (fd === undefined) throw new Unsizable("unreadable_file");
  try {
    const buffer = Buffer.allocUnsafe(Math.min(bytes, CHUNK_BYTES));
    for (let done = 0; done < bytes; done += CHUNK_BYTES) {
      const length = Math.min(bytes - done, CHUNK_BYTES);
      const chunk = readLatin1(fd, backward ? bytes - done - length : done, length, buffer);
      if (done === 0 && chunk.includes("\0")) throw new Unsizable("binary_file");
      budget.spend(0, length);
      if (!sink(chunk)) return false;
    }
    return true;
  } finally {
    closeSync(fd);
  }
}
