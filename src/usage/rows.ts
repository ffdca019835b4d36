/** Reads JSON Lines in constant memory. Most of a transcript's bytes are tool results, which are never decoded. */
import { closeSync, openSync, readSync } from "node:fs";
import { attempt } from "../errors.ts";
import { type Fields, isFields } from "../values.ts";

const CHUNK_BYTES = 1024 * 1024;
/** A longer line is skipped as broken. */
const MAX_LINE_BYTES = 64 * 1024 * 1024;
/** A line this short is parsed whatever it holds, so that a row of an unknown kind is noticed. */
const SHORT_LINE_BYTES = 400;
const [NEWLINE, RETURN, OPEN, CLOSE] = [10, 13, 123, 125];

/** Files are read one at a time, so one buffer serves them all. */
const shared = Buffer.allocUnsafe(CHUNK_BYTES);

/**
 * Calls `visit` with each row that holds one of the marks, until it returns false. A line that is not a JSON object,
 * such as a half-written one, is passed as undefined.
 */
export function eachRow(path: string, marks: string[], visit: (row: Fields | undefined) => boolean): void {
  const needles = marks.map((mark) => Buffer.from(mark));
  eachLine(path, (line) => {
    const last = line.at(-1) === RETURN ? line.at(-2) : line.at(-1);
    const unwanted = line.length > SHORT_LINE_BYTES && !needles.some((needle) => line.includes(needle));
    if (unwanted && line[0] === OPEN && last === CLOSE) return true;
    const text = line.toString().trim();
    if (text === "") return true;
    const row: unknown = attempt(() => JSON.parse(text));
    return visit(isFields(row) ? row : undefined);
  });
}

/** A line is valid only during its visit. Of one that is too long, only the end is visited. */
function eachLine(path: string, visit: (line: Buffer) => boolean): void {
  const fd = openSync(path, "r");
  try {
    let buffer = shared;
    let kept = 0;
    for (;;) {
      const length = readSync(fd, buffer, kept, Math.min(CHUNK_BYTES, buffer.length - kept), null);
      const filled = buffer.subarray(0, kept + length);
      if (length === 0) return void visit(filled);
      let start = 0;
      for (let end = filled.indexOf(NEWLINE, kept); end >= 0; end = filled.indexOf(NEWLINE, start)) {
        if (!visit(filled.subarray(start, end))) return;
        start = end + 1;
      }
      kept = filled.length - start;
      if (kept >= MAX_LINE_BYTES) kept = 0;
      else if (kept === buffer.length) buffer = Buffer.concat([buffer], 2 * buffer.length);
      else if (start > 0) filled.copy(buffer, 0, start);
    }
  } finally {
    closeSync(fd);
  }
}
