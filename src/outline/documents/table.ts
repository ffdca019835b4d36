import { plural } from "../../text.ts";
import { countNewlines, type Section, type Source, type Structure } from "../source.ts";

interface Row {
  first: number;
  last: number;
  cells: string[];
}

const DELIMITERS: Record<string, string> = { ",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars" };
const SAMPLE_LINES = 50;
const MAX_HEADER = 600;

/** The header and the range of the rows. A window that starts below the header shows no cell at all. */
export function readTable(source: Source, usual = ","): Structure {
  const { delimiter, columns } = dialectOf(source, usual);
  const rows = rowsOf(source, source.lines, delimiter);
  const sections: Section[] = [];
  if (source.firstLine === 1) {
    // A title above the header has fewer cells, or is padded with empty ones.
    const isHeader = ({ cells }: Row): boolean => cells.filter(Boolean).length > columns / 2 && cells[0] !== "sep=";
    const header = rows.splice(0, Math.max(0, rows.slice(0, SAMPLE_LINES).findIndex(isHeader)) + 1).at(-1);
    if (header) {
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
  return { sections, summary: `${count} of ${plural(columns, "column")}${separated}` };
}

/** The delimiter that gives the most rows the same number of cells. */
function dialectOf(source: Source, usual: string): { delimiter: string; columns: number } {
  let best = { delimiter: usual, columns: 1, rows: 0 };
  for (const delimiter of new Set([usual, ...Object.keys(DELIMITERS)])) {
    const sample = rowsOf(source, source.lines.slice(0, SAMPLE_LINES), delimiter);
    for (const [columns, { length }] of Map.groupBy(sample, (row) => row.cells.length)) {
      const isBetter = length > best.rows || (length === best.rows && columns > best.columns);
      if (columns > 1 && length > sample.length / 4 && isBetter) best = { delimiter, columns, rows: length };
    }
  }
  return best;
}

/** Rows that hold something. A quoted cell may run over several lines; a quote that never closes is plain text. */
function rowsOf(source: Source, lines: string[], delimiter: string): Row[] {
  const cell = new RegExp(` ?"([^"]*(?:""[^"]*)*)" ?(?=[${delimiter}\n])|[^${delimiter}\n]*`, "y");
  const text = `${lines.join("\n")}\n`;
  const rows: Row[] = [];
  let row: Row = { first: 0, last: 0, cells: [] };
  for (let match = cell.exec(text); match && cell.lastIndex < text.length; match = cell.exec(text)) {
    const [raw, quoted] = match;
    row.cells.push((quoted?.replaceAll('""', '"') ?? raw).trim());
    if (quoted) row.last += countNewlines(quoted);
    if (text[cell.lastIndex++] !== "\n") continue;
    source.checkTime();
    if (row.cells.some(Boolean)) rows.push(row);
    row = { first: row.last + 1, last: row.last + 1, cells: [] };
  }
  return rows;
}
