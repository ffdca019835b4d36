/** Reads JSON Lines in constant memory, without decoding the long rows that the caller has no use for. */
import { closeSync, openSync, readSync } from "node:fs";
import { type Compression, type ReadInto, withDecompressed } from "./decompress.ts";
import { type Fields, isFields } from "./values.ts";

const CHUNK_BYTES = 256 * 1024;
/** The buffer can be large, since its pages take up memory only once a line needs them. */
const BUFFER_BYTES = 2 * 1024 * 1024;
/** A longer line is skipped as broken. */
const MAX_LINE_BYTES = 64 * 1024 * 1024;
/** A line this short is parsed whatever it holds, so that a row of an unknown kind is noticed. */
const SHORT_LINE_BYTES = 400;
const [NEWLINE, RETURN, OPEN, CLOSE] = [10, 13, 123, 125];

/** Receives a block of whole lines. It returns false to end the reading. */
type BlockVisitor = (block: Buffer, offset: number) => boolean;

/** Buffers that no read is using. There is a second only if a visitor reads another file. */
const spareBuffers: Buffer[] = [];

/**
 * Calls `visit` with each row that holds one of the marks, until it returns false. A line that is not a JSON object,
 * such as a half-written one, is passed as undefined. Marks are tried in order, so the commonest should come first.
 */
export function forEachRow(path: string, marks: string[], visit: (row: Fields | undefined) => boolean): void {
  const needles = marks.map((mark) => Buffer.from(mark));
  forEachBlock(path, (block) => {
    for (let start = 0, end = 0; start < block.length; start = end + 1) {
      end = block.indexOf(NEWLINE, start);
      if (end < 0) end = block.length;
      const last = block[end - (block[end - 1] === RETURN ? 2 : 1)];
      const looksWhole = end - start > SHORT_LINE_BYTES && block[start] === OPEN && last === CLOSE;
      if (looksWhole && !hasMark(block.subarray(start, end), needles)) continue;
      const row = parseLine(block, start, end);
      if (row !== null && !visit(row)) return false;
    }
    return true;
  });
}

/** Parses a line. Returns null for a blank line, and undefined for one that is not a JSON object. */
export function parseLine(block: Buffer, start: number, end: number): Fields | undefined | null {
  const { values, done } = Bun.JSONL.parseChunk(block, start, end);
  if (done && values.length === 0) return null;
  return done && values.length === 1 && isFields(values[0]) ? values[0] : undefined;
}

function hasMark(line: Buffer, needles: Buffer[]): boolean {
  return needles.some((needle) => line.includes(needle));
}

/**
 * Visits runs of whole lines, each with its offset in the file and valid only during its visit. The last run is what
 * follows the last newline. A compressed file is decompressed as it is read, and always from its start.
 */
export function forEachBlock(
  path: string,
  visit: BlockVisitor,
  from = 0,
  compression: Compression | "none" = path.endsWith(".zst") ? "zstd" : "none",
): void {
  const fd = openSync(path, "r");
  const first = spareBuffers.pop() ?? Buffer.allocUnsafeSlow(BUFFER_BYTES);
  let position = from;
  const readPlain: ReadInto = (buffer, offset, length) => {
    const count = readSync(fd, buffer, offset, length, from > 0 ? position : null);
    position += count;
    return count;
  };
  try {
    if (compression === "none") splitBlocks(first, readPlain, visit, from);
    else withDecompressed(fd, compression, (read) => splitBlocks(first, read, visit, 0));
  } finally {
    spareBuffers.push(first);
    closeSync(fd);
  }
}

/** Of a line that is too long, only the end is kept. */
function splitBlocks(first: Buffer, read: ReadInto, visit: BlockVisitor, from: number): void {
  let buffer = first;
  let kept = 0;
  for (let position = from; ; ) {
    const offset = position - kept;
    const length = read(buffer, kept, Math.min(CHUNK_BYTES, buffer.length - kept));
    if (length === 0) return void visit(buffer.subarray(0, kept), offset);
    position += length;
    const newline = buffer.subarray(kept, kept + length).lastIndexOf(NEWLINE);
    const whole = newline < 0 ? 0 : kept + newline + 1;
    if (whole > 0 && !visit(buffer.subarray(0, whole), offset)) return;
    kept += length - whole;
    if (kept >= MAX_LINE_BYTES) kept = 0;
    else if (kept === buffer.length) buffer = Buffer.concat([buffer], 2 * buffer.length);
    else if (whole > 0) buffer.copy(buffer, 0, whole, whole + kept);
  }
}
