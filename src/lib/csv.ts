/** Tables as spreadsheets save them. */
import { attempt, UserError } from "./errors.ts";
import { readBytes } from "./files.ts";

export interface CsvRow {
  /** The line on which the row starts, counted from 1. */
  line: number;
  cells: string[];
}

export const DELIMITERS = [",", ";", "\t", "|"];

/** Excel writes UTF-16 with a byte-order mark for "Unicode Text", and Windows-1252 for its plain "CSV". */
export function readSpreadsheetText(path: string, maxBytes: number): string {
  const bytes = readBytes(path, maxBytes);
  if (!bytes) throw new UserError(`${path} does not exist`);
  const encoding = { fffe: "utf-16le", feff: "utf-16be" }[bytes.toString("hex", 0, 2)] ?? "utf-8";
  const text =
    attempt(() => new TextDecoder(encoding as Bun.Encoding, { fatal: true }).decode(bytes)) ??
    new TextDecoder("windows-1252").decode(bytes);
  if (text.includes("\0")) throw new UserError(`${path} is not text. Save it from your spreadsheet as CSV UTF-8`);
  return text;
}

/** Cells are trimmed, and rows with nothing in them are dropped. A quote that does not enclose a cell is plain text. */
export function parseCsv(text: string, delimiter: string): CsvRow[] {
  const cell = new RegExp(`(?: *"([^"]*(?:""[^"]*)*)" *|([^${delimiter}\n]*))([${delimiter}\n])`, "gy");
  const rows: CsvRow[] = [];
  let [line, row]: [number, CsvRow] = [1, { line: 1, cells: [] }];
  for (const [whole, quoted, plain = "", end] of `${text}\n`.replace(/\r\n?/g, "\n").matchAll(cell)) {
    row.cells.push((quoted?.replaceAll('""', '"') ?? plain).trim());
    line += whole.split("\n").length - 1;
    if (end !== "\n") continue;
    if (row.cells.some(Boolean)) rows.push(row);
    row = { line, cells: [] };
  }
  return rows;
}
