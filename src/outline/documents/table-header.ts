/** Words, with a number at most at a word's end. */
const COLUMN_NAME = /^(?:[\p{L}_#][\p{L} _.,:()[\]/%$#?'-]{0,79}(?:\d{1,4}(?:[ _)][\p{L} _()]{0,40})?)?)?$/u;
const USUAL_WORD =
  /^(?:id|name|title|type|date|time|status|email|description|value|key|code|url|path|text|label|category|city|country|user|username|address|message|comment|note|source|target|question|answer|first|last|full|file|phone|company|product|customer|role|language)s?$/i;
/** Matches what people write in a column of numbers or dates when they have no value. */
const PLACEHOLDER =
  /^(?:n\.?\/?a\.?|nan|nat|null|none|nil|unknown|undefined|missing|empty|tb[acd]|pending|never|unlimited|inf|infinity|true|false|#n\/a)$/i;
/** A number, an amount, a date, a time or an email address. */
const TYPED = /^[-+($€£]?\d[\d.,:/ TZe+%)-]*$|^[^\s@]+@[^\s@]+$/;
const MIN_TOKEN_LENGTH = 12;

/**
 * Whether a row names the columns of the rows below it. A file need not have a header, and a first row of data must
 * not be shown, so this takes evidence from several columns, or from half of them: words above numbers or dates, or
 * a name made only of usual words.
 */
export function isHeader(cells: string[], below: string[][]): boolean {
  const columns = cells.map((name, index) => ({ name, values: below.flatMap((row) => row[index] || []) }));
  const named = columns.filter(({ name }) => name);
  if (!named.every(({ name, values }) => COLUMN_NAME.test(name) && !resemblesValues(name, values))) return false;
  const typed = named.filter(({ values }) => values.length > 0 && values.every((value) => TYPED.test(value)));
  if (typed.some(({ name }) => PLACEHOLDER.test(name))) return false;
  const evident = named.filter(
    (one) => typed.includes(one) || (isUsualName(one.name) && !one.values.some(isUsualName)),
  );
  const isHalf = evident.length >= named.length / 2;
  return typed.length > 0 ? isHalf || evident.length > 1 : isHalf && evident.length > 1;
}

function isUsualName(name: string): boolean {
  return name.split(/[ _.-]+|(?<=[a-z])(?=[A-Z])/).every((word) => USUAL_WORD.test(word));
}

/** Whether the cell is one of the values, or as long as each of them, as keys and tokens of one kind are. */
function resemblesValues(cell: string, values: string[]): boolean {
  const isAlike = (value: string): boolean => value.length === cell.length && !TYPED.test(value);
  return values.includes(cell) || (cell.length >= MIN_TOKEN_LENGTH && values.length > 0 && values.every(isAlike));
}
