/** Reads a log file into the form in which it is passed between threads and stored. */
import { closeSync, openSync, readSync } from "node:fs";
import type { LogFile } from "../files.ts";
import { type LogReaders, tryReading } from "../files.ts";
import { type PartFacts, readPart } from "../part.ts";
import { type PackedThreads, packThreads } from "./packing.ts";

export interface Snapshot extends Omit<LogFile, "client"> {
  digest: string;
  facts: PartFacts;
  threads: PackedThreads;
}

const DIGESTED_BYTES = 4096;

/** Undefined if the file cannot be read. */
export function takeSnapshot({ client: id, ...file }: LogFile, readers: LogReaders): Snapshot | undefined {
  const client = readers.clients.find((one) => one.id === id);
  return (
    client &&
    tryReading(() => {
      const digest = digestFile(file.path, file.size);
      const { threads, ...facts } = readPart(file.path, client, readers.noteTakers ?? {});
      return { ...file, digest, facts, threads: packThreads(threads) };
    })
  );
}

/** A hash of both ends of a file's first `size` bytes. While it stays the same, the file has only been added to. */
export function digestFile(path: string, size: number): string {
  const length = Math.min(size, DIGESTED_BYTES);
  const ends = Buffer.alloc(2 * length);
  const fd = openSync(path, "r");
  try {
    readSync(fd, ends, 0, length, 0);
    readSync(fd, ends, length, length, size - length);
  } finally {
    closeSync(fd);
  }
  return Bun.hash.xxHash64(ends).toString(36);
}
