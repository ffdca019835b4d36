/** Logs that are files of JSON Lines, which a client only appends to. */
import { closeSync, openSync, readSync, realpathSync, statSync } from "node:fs";
import { sep } from "node:path";
import type { Log, LogEvent, Logs, ReadingEnd, ReadingOptions } from "../../../core/logs.ts";
import { attempt } from "../../../lib/errors.ts";
import { listFolder } from "../../../lib/folders.ts";
import { forEachBlock, parseLine } from "../../../lib/json-lines.ts";
import { createScanner, type Shape } from "../../../lib/json-scanner.ts";
import type { Fields } from "../../../lib/values.ts";

/** Turns one file's rows, in order, into events. */
export interface RowReader<State = unknown> {
  /** Returns a row's events, or undefined for a row of an unknown kind. */
  read(row: Fields): LogEvent[] | undefined;
  /** Rows are parsed in full until this is true, so the shape can omit the fields that only the first rows need. */
  readonly hasStarted: boolean;
  /** Returns the state that the reader needs for the next row. It must hold no text. */
  save(): State;
}

export interface JsonLogFormat<State> extends Omit<Logs, "hasOnlyGrown" | "read"> {
  /** The fields of a row that the reader uses. Without a shape, every row is parsed in full. */
  shape?: Shape;
  /** If given, the shape is for the rows that have this near their start, and every other row is parsed whole. */
  shapeMark?: string;
  open(path: string, saved?: State): RowReader<State>;
}

interface SavedReading<State> {
  reader: State;
  brokenRows: number;
  unknownRows: number;
}

type RowParser = ReturnType<typeof createScanner>;

const NEWLINE = 10;
const MARK_BYTES = 128;
const DIGESTED_BYTES = 4096;
/** Rows are parsed in full up to this many bytes, since a small reading does not repay JIT-compiling the scanner. */
const BYTES_BEFORE_SCANNING = 1e6;

let bytesAsked = 0;

export function defineJsonLogs<State>(format: JsonLogFormat<State>): Logs & JsonLogFormat<State> {
  let scanner: RowParser | undefined;
  return {
    ...format,
    hasOnlyGrown({ path, size }, position) {
      const length = Number.parseInt(position, 10);
      return length <= size && position === attempt(() => markPosition(path, length));
    },
    read(log, options) {
      bytesAsked += log.size - Number.parseInt(options.after?.position ?? "0", 10);
      if (format.shape && bytesAsked > BYTES_BEFORE_SCANNING) scanner ??= createScanner(format.shape);
      return readRows(log, format, options, options.wantsText ? undefined : scanner);
    },
  };
}

/** The files under a folder whose paths from there match. Links are followed, and each real folder is entered once. */
export function findLogFiles(top: string, pattern: RegExp, skip: (path: string) => void, depth = Infinity): Log[] {
  const logs: Log[] = [];
  const entered = new Set([attempt(() => realpathSync.native(top))]);
  const visit = (folder: string, levels: number): void => {
    for (const entry of listFolder(folder, skip)) {
      const path = folder + sep + entry.name;
      const isWanted = pattern.test(path.slice(top.length + 1));
      const stats = isWanted || entry.isSymbolicLink() ? attempt(() => statSync(path)) : undefined;
      if (isWanted && stats?.isFile()) {
        logs.push({ path, size: stats.size, written: stats.mtimeMs, born: stats.birthtimeMs });
      } else if (levels > 1 && (stats ?? entry).isDirectory()) {
        const real = entry.isSymbolicLink() ? attempt(() => realpathSync.native(path)) : path;
        if (entered.has(real)) continue;
        entered.add(real);
        visit(path, levels - 1);
      } else if (isWanted && entry.isFile()) {
        skip(path);
      }
    }
  };
  visit(top, depth);
  return logs;
}

function readRows<State>(
  { path, size }: Log,
  format: JsonLogFormat<State>,
  { emit, after }: ReadingOptions,
  scanner: RowParser | undefined,
): ReadingEnd {
  const saved = after?.state as SavedReading<State> | undefined;
  const reader = format.open(path, saved?.reader);
  let { brokenRows = 0, unknownRows = 0 } = saved ?? {};
  let consumed = Number.parseInt(after?.position ?? "0", 10);
  let halfWritten = 0;
  const mark = scanner && format.shapeMark && Buffer.from(format.shapeMark);
  const readBlock = (block: Buffer, offset: number): boolean => {
    consumed = offset + block.length;
    let marked = -1;
    for (let start = 0, end = 0; start < block.length; start = end + 1) {
      end = block.indexOf(NEWLINE, start);
      // A scan can end before its line does, so it would not notice that the last line is still being written.
      const isLast = end < 0;
      if (isLast) end = block.length;
      // Where the rest of the block has no mark, the -1 becomes a position beyond its end.
      if (mark && marked < start) marked = block.indexOf(mark, start) >>> 0;
      const hasShape = !mark || marked < Math.min(end, start + MARK_BYTES);
      const scanned = scanner && hasShape && reader.hasStarted && !isLast ? scanner(block, start, end) : undefined;
      const row = scanned ?? parseLine(block, start, end);
      if (row) {
        const events = reader.read(row);
        if (events) for (let index = 0; index < events.length; index++) emit(events[index] as LogEvent);
        else unknownRows++;
      } else if (row === undefined && isLast) {
        [consumed, halfWritten] = [offset + start, 1];
      } else if (row === undefined) {
        brokenRows++;
      }
    }
    return true;
  };
  forEachBlock(path, readBlock, consumed);
  const counts = { brokenRows: brokenRows + halfWritten, unknownRows };
  if (path.endsWith(".zst")) return { ...counts, position: markPosition(path, size) };
  const state: SavedReading<State> = { reader: reader.save(), brokenRows, unknownRows };
  return { ...counts, position: markPosition(path, consumed), state };
}

/**
 * Marks a position by a length, and a hash of both ends of the file up to there. If the hash still matches, the file
 * has only grown.
 */
function markPosition(path: string, length: number): string {
  const digested = Math.min(length, DIGESTED_BYTES);
  const ends = Buffer.alloc(2 * digested);
  const fd = openSync(path, "r");
  try {
    readSync(fd, ends, 0, digested, 0);
    readSync(fd, ends, digested, digested, length - digested);
  } finally {
    closeSync(fd);
  }
  return `${length} ${Bun.hash.xxHash64(ends).toString(36)}`;
}
