/** How PowerShell turns a file into objects, and picks among them. */
import { literal, type Stream, slice } from "../../lib/stream/stream.ts";
import { UNKNOWN } from "../output.ts";
import { concat, dropLast, mapLines, takeLast, terminate } from "../transforms.ts";
import type { PipelineValue } from "./session.ts";

const BYTE_ORDER_MARK = /^\xEF\xBB\xBF/;

/** A carriage return ends a line too, and is not printed. */
export function splitIntoLines(file: Stream): Stream {
  return mapLines(terminate(dropByteOrderMark(file)), () => (line) => line.replace(/\r\n?/g, "\n"));
}

/** The whole file as one string. An empty file gives none. */
export function keepAsText(file: Stream): Stream {
  return file.bytes === 0 ? file : concat([dropByteOrderMark(file), literal("\n")]);
}

/** Selects some of a value's lines. The result is unknown unless the value is lines, and all of them are known. */
export function selectLines(
  { output, ok, isLines }: PipelineValue,
  select: (lines: Stream) => Stream | undefined,
): PipelineValue {
  const stream = isLines && !output.partial ? select(output.stream) : undefined;
  return stream ? { output: { ...output, stream }, ok, isLines } : UNKNOWN;
}

/** The lines at the indexes `from..to`, where -1 is the last. Undefined for a range that descends or wraps around. */
export function takeIndexRange(lines: Stream, from: number, to: number): Stream | undefined {
  if (!(from <= to) || from < 0 !== to < 0) return undefined;
  return from < 0
    ? dropLast(takeLast(lines, "lines", -from), "lines", -to - 1)
    : slice(lines, "lines", from, to - from + 1);
}

function dropByteOrderMark(file: Stream): Stream {
  return mapLines(file, () => (line, number) => (number === 1 ? line.replace(BYTE_ORDER_MARK, "") : line));
}
