/** Finds rare rows near the ends of a log, in a time that does not grow with the log. */
import type { Log } from "../../../core/logs.ts";
import { forEachBlock, parseLine } from "../../../lib/json-lines.ts";
import type { Fields } from "../../../lib/values.ts";

const END_BYTES = 512 * 1024;
const NEWLINE = 10;

/** The rows that hold `mark`, in order. Of a compressed log, only the start is searched. */
export function findRowsNearEnds({ path, size }: Log, mark: string): Fields[] {
  const isShort = size <= 2 * END_BYTES;
  if (path.endsWith(".zst")) return findRows(path, mark, 0, END_BYTES);
  return isShort
    ? findRows(path, mark)
    : [...findRows(path, mark, 0, END_BYTES), ...findRows(path, mark, size - END_BYTES)];
}

/** The rows that hold `mark`, from one offset to about another. */
export function findRows(path: string, mark: string, from = 0, to = Infinity): Fields[] {
  const rows: Fields[] = [];
  const search = (block: Buffer, offset: number): boolean => {
    for (let at = block.indexOf(mark); at >= 0; ) {
      const newline = block.indexOf(NEWLINE, at);
      const end = newline < 0 ? block.length : newline;
      const row = parseLine(block, block.lastIndexOf(NEWLINE, at) + 1, end);
      if (row) rows.push(row);
      at = block.indexOf(mark, end);
    }
    return offset + block.length < to;
  };
  forEachBlock(path, search, from);
  return rows;
}
