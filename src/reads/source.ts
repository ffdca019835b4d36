import { closeSync, constants, openSync, readSync, realpathSync, statSync } from "node:fs";
import { normalize } from "node:path";
import { attempt } from "../errors.ts";
import { type Budget, Unsizable } from "./budget.ts";
import { CHUNK_BYTES, type Stream } from "./stream.ts";

/** A regular file that a call reads. */
export interface Source {
  /** As the call names it, made absolute. */
  path: string;
  /** With links resolved: the file's identity. */
  real: string;
  bytes: number;
}

/** Looks at the file without opening it: opening a FIFO or a device can block or have effects. */
export function findSource(path: string): Source | "missing_file" | "directory" | "not_regular_file" {
  const stats = attempt(() => statSync(path, { throwIfNoEntry: false }));
  if (!stats) return "missing_file";
  if (!stats.isFile()) return stats.isDirectory() ? "directory" : "not_regular_file";
  return { path: normalize(path), real: realpathSync.native(path), bytes: stats.size };
}

export function streamOf(source: Source, budget: Budget): Stream {
  return budget.meter({
    bytes: source.bytes,
    chunks: () => readChunks(source, false),
    backward: () => readChunks(source, true),
  });
}

function* readChunks({ real, bytes }: Source, backward: boolean): Iterable<string> {
  const fd = attempt(() => openSync(real, constants.O_RDONLY | constants.O_NONBLOCK));
  if (fd === undefined) throw new Unsizable("unreadable_file");
  try {
    const buffer = Buffer.allocUnsafe(Math.min(bytes, CHUNK_BYTES));
    const count = Math.ceil(bytes / CHUNK_BYTES);
    for (let index = 0; index < count; index++) {
      const position = (backward ? count - 1 - index : index) * CHUNK_BYTES;
      const length = readSync(fd, buffer, 0, Math.min(buffer.length, bytes - position), position);
      const chunk = buffer.toString("latin1", 0, length);
      if (index === 0 && chunk.includes("\0")) throw new Unsizable("binary_file");
      yield chunk;
    }
  } finally {
    closeSync(fd);
  }
}

/** Each file once. The first is the one that the log and the denial are about. */
export function largestFirst(sources: Source[]): Source[] {
  return [...new Map(sources.map((source) => [source.real, source])).values()].sort((a, b) => b.bytes - a.bytes);
}
