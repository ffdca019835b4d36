/** The files that a Collector's file exporter writes: one JSON message a line, or compressed in one of three ways. */
import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { attempt } from "../../../lib/errors.ts";
import { forEachBlock, parseLine } from "../../../lib/json-lines.ts";
import type { Fields } from "../../../lib/values.ts";

/** `frames` is the exporter's own compression: each message is a Zstandard frame, after its length in four bytes. */
export type Packing = "lines" | "frames" | "zstd" | "gzip";

export interface Opening {
  packing: Packing;
  /** A hash of the file's first bytes, which stays the same when the file is rotated or copied. */
  digest: string;
}

/** Receives each message, or undefined for a broken one. It returns false to end the reading. */
type Visitor = (message: Fields | undefined) => boolean;

const OPENING_BYTES = 4096;
const ZSTD_MAGIC = 0xfd2fb528;
const GZIP_MAGIC = 0x8b1f;
const NEWLINE = 10;
const MAX_MESSAGE_BYTES = 64 * 1024 * 1024;

export function readFileOpening(path: string): Opening {
  const bytes = Buffer.alloc(OPENING_BYTES);
  withFile(path, (fd) => readSync(fd, bytes));
  let packing: Packing = "lines";
  if (bytes.readUInt32LE(0) === ZSTD_MAGIC) packing = "zstd";
  else if (bytes.readUInt32LE(4) === ZSTD_MAGIC) packing = "frames";
  else if (bytes.readUInt16LE(0) === GZIP_MAGIC) packing = "gzip";
  return { packing, digest: Bun.hash.xxHash64(bytes).toString(36) };
}

/**
 * Visits the messages that start in a range of a file's bytes, and returns where the next one starts, or will once it
 * is whole. A file that is compressed as a whole can only be read as a whole.
 */
export function forEachMessage(path: string, packing: Packing, from: number, to: number, visit: Visitor): number {
  if (packing === "frames") return withFile(path, (fd) => forEachFrame(fd, from, to, visit));
  // Reading starts one byte early, so the first line is empty if a message starts at `from`, and is otherwise partial.
  let isPartial = from > 0;
  let next = from;
  const visitBlock = (block: Buffer, offset: number): boolean => {
    for (let start = 0, end = 0; start < block.length; start = end + 1) {
      const newline = block.indexOf(NEWLINE, start);
      end = newline < 0 ? block.length : newline;
      if (!isPartial && offset + start >= to) return false;
      const message = isPartial ? null : parseLine(block, start, end);
      if (newline < 0 && !message) return false;
      isPartial = false;
      next = offset + end + 1;
      if (message !== null && !visit(message)) return false;
    }
    return true;
  };
  forEachBlock(path, visitBlock, Math.max(0, from - 1), packing === "lines" ? "none" : packing);
  return next;
}

function forEachFrame(fd: number, from: number, to: number, visit: Visitor): number {
  const { size } = fstatSync(fd);
  const header = Buffer.alloc(4);
  let start = 0;
  while (start < to && readSync(fd, header, 0, 4, start) === 4) {
    const length = header.readUInt32BE();
    if (length > MAX_MESSAGE_BYTES) {
      // Nothing shows where the next message starts.
      if (start >= from) visit(undefined);
      return to;
    }
    if (start + 4 + length > size) break;
    if (start >= from) {
      const frame = Buffer.allocUnsafe(length);
      readSync(fd, frame, 0, length, start + 4);
      const bytes = attempt(() => Bun.zstdDecompressSync(frame));
      if (!visit((bytes && parseLine(bytes, 0, bytes.length)) ?? undefined)) break;
    }
    start += 4 + length;
  }
  return Math.max(from, start);
}

function withFile<T>(path: string, use: (fd: number) => T): T {
  const fd = openSync(path, "r");
  try {
    return use(fd);
  } finally {
    closeSync(fd);
  }
}
