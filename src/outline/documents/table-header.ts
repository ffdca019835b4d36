/** Words, with a number at most at a word's end. */
const COLUMN_NAME = /^(?:[\p{L}_#][\p{L} _.,:()[\]/%$#?'-]{0,79}(?:\d{1,4}(?:[ _)][\p{L} _()]{0,40})?)?)?$/u;
const USUAL_WORD =
  /(?:^|[^a-z])(?:id|name|title|type|date|time|status|email|description|value|key|code|url|path|text|label|category|city|country|username|address|message|comment|note|source|target|question|answer)s?(?:$|[^a-z])/i;
/** A number, an amount, a date, a time or an email address. */
const TYPED = /^[-+($€£]?\d[\d.,:/ TZe+%)-]*$|^[^\s@]+@[^\s@]+$/;

/**
 * Whether a row names the columns of the rows below it. A file need not have a header, and a first row of data must
 * not be shown, so this takes evidence: words above a column of numbers or dates, or mostly the usual names.
 */
export function isHeader(cells: string[], below: string[][]): boolean {
  const columns = cells.map((name, index) => ({ name, values: below.flatMap((row) => row[index] || []) }));
  const named = columns.filter(({ name }) => name);
  if (!named.every(({ name, values }) => COLUMN_NAME.test(name) && !values.includes(name))) return false;
  const typed = named.filter(({ values }) => values.length > 0 && values.every((value) => TYPED.test(value)));
  if (typed.some(({ name }) => /^(?:n\/?a|nan|null|none|nil|unknown)$/i.test(name))) return false;
  const usual = named.filter(({ name }) => USUAL_WORD.test(name.replace(/(?<=[a-z])(?=[A-Z])/g, " ")));
  return typed.length > 0 || (usual.length > 1 && usual.length >= named.length / 2);
}
