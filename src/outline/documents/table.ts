import { countNewlines, plural } from "../../lib/text.ts";
import { type OutlineSection, type OutlineSource, type Structure, TooLarge } from "../source.ts";
import { isHeader } from "./table-header.ts";

interface TableRow {
  first: number;
  last: number;
  width: number;
  /** The cells are kept only for the first rows, from which the header is found. */
  cells: string[];
}

const DELIMITERS: Record<string, string> = { ",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars" };
const SAMPLE_LINES = 50;
const MAX_HEADER = 600;
const MAX_COLUMNS = 5000;

/** The header and the range of the rows. Where no row is plainly a header, no cell is shown at all. */
export function readTable(source: OutlineSource, usual = ","): Structure {
  const { delimiter, columns } = detectDialect(source, usual);
  const rows = parseRows(source, source.lines, delimiter);
  const sections: OutlineSection[] = [];
  if (source.firstLine === 1) {
    // A title above the header has fewer cells, or is padded with empty ones.
    const isFull = ({ cells }: TableRow): boolean => cells.filter(Boolean).length > columns / 2 && cells[0] !== "sep=";
    const index = Math.max(0, rows.slice(0, SAMPLE_LINES).findIndex(isFull));
    const [header, ...below] = rows.slice(index, SAMPLE_LINES);
    if (
      header &&
      isHeader(
        header.cells,
        below.map(({ cells }) => cells),
      )
    ) {
      rows.splice(0, index + 1);
      const label = `header: ${header.cells.join(", ")}`;
      const { first, last } = header;
      sections.push({ name: "header", kind: "header", first, last, label, labelLimit: MAX_HEADER });
    }
  }
  const [first, last] = [rows[0]?.first, rows.at(-1)?.last];
  const count = plural(rows.length, "row");
  if (first === undefined || last === undefined) return { sections: [] };
  sections.push({ name: "rows", kind: "rows", first, last, label: count });
  const separated = columns > 1 ? `, separated by ${DELIMITERS[delimiter]}` : "";
  const others = rows.filter(({ width }) => width !== columns).length;
  const uneven = others > 0 ? `; ${others} of them with another number of columns` : "";
  const doubt = source.firstLine === 1 && sections.length === 1 ? "; the first may be a header" : "";
  return { sections, summary: `${count} of ${plural(columns, "column")}${separated}${uneven}${doubt}` };
}

/** The delimiter that gives the most rows the same number of cells. */
function detectDialect(source: OutlineSource, usual: string): { delimiter: string; columns: number } {
  let best = { delimiter: usual, columns: 1, rows: 0 };
  for (const delimiter of new Set([usual, ...Object.keys(DELIMITERS)])) {
    const sample = parseRows(source, source.lines.slice(0, SAMPLE_LINES), delimiter);
    for (const [columns, { length }] of Map.groupBy(sample, (row) => row.width)) {
      const isBetter = length > best.rows || (length === best.rows && columns > best.columns);
      if (columns > 1 && length > sample.length / 4 && isBetter) best = { delimiter, columns, rows: length };
    }
  }
  return best;
}

/** Rows that hold something. A quoted cell may run over several lines; a quote that never closes is plain text. */
function parseRows(source: OutlineSource, lines: string[], delimiter: string): TableRow[] {
  const cell = new RegExp(` ?"([^"]*(?:""[^"]*)*)" ?(?=[${delimiter}\n])|[^${delimiter}\n]*`, "y");
  const text = `${lines.join("\n")}\n`;
  const rows: TableRow[] = [];
  let row: TableRow = { first: 0, last: 0, width: 0, cells: [] };
  for (let match = cell.exec(text); match && cell.lastIndex < text.length; match = cell.exec(text)) {
    const [raw, quoted] = match;
    if (++row.width > MAX_COLUMNS) throw new TooLarge();
    row.cells.push((quoted?.replaceAll('""', '"') ?? raw).trim());
    if (quoted) row.last += countNewlines(quoted);
    if (text[cell.lastIndex++] !== "\n") continue;
    source.checkTime();
    if (row.cells.some(Boolean)) rows.push(rows.length < SAMPLE_LINES ? row : { ...row, cells: [] });
    row = { first: row.last + 1, last: row.last + 1, width: 0, cells: [] };
  }
  return rows;
}
