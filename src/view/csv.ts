import { printable } from "../lib/text.ts";

type Field = string | number | null | undefined;

/** Costs are sums of floating-point numbers, whose last digits are noise. */
const DECIMAL_PLACES = 8;

/** Renders one line for each row. An unknown value is an empty field. */
export function renderCsv(rows: Field[][]): string[] {
  return rows.map((fields) => fields.map(renderField).join(","));
}

/** A spreadsheet would run text that starts like a formula, so such text gets an apostrophe in front. */
function renderField(field: Field): string {
  if (typeof field === "number") return `${Number(field.toFixed(DECIMAL_PLACES))}`;
  // Where a semicolon is the list separator, a spreadsheet starts a new cell after each one.
  const text = printable(field ?? "").replace(/(^|;)(?=[\s"]*[=+\-@])/g, "$1'");
  return /[",;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
