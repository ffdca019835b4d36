import { indentOf } from "../source.ts";
import type { Definition } from "./grammar.ts";

/** Rows, both ends included. */
export interface Span {
  first: number;
  last: number;
}

export interface Layout {
  lines: string[];
  comment: RegExp;
}

/** Lines that carry on the statement above, although they are indented no further. */
const CONTINUATION =
  /^(?:[)\]{}>.,:|&?]|(?:end|else|elif|elsif|except|finally|catch|rescue|ensure|fi|done|esac|where)\b)/;
const FINISHED = /(?:[;}]|^\s*end)\s?$/;
const LABEL = /^(?!(?:try|else|except|finally)\b)\w+(?: slots)?:$/;
/** Blocks whose contents are often not indented. */
const FLAT_BLOCK = /^\s*(?:(?:inline )?namespace\b[^;]*|extern "C?"\s*\{?\s*)$/;

/** Divides rows into statements by their indentation, without ever cutting one of the `whole` definitions. */
export function statementsIn(span: Span, whole: Definition[], layout: Layout): Span[] {
  const { lines } = layout;
  const ends = new Map(whole.map(({ first, last }) => [first, last]));
  const statements: Span[] = [];
  let indent = Infinity;
  let isFinished = true;
  for (let row = span.first; row <= span.last; row++) {
    const line = lines[row] ?? "";
    const column = indentOf(line);
    const text = line.slice(Math.max(0, column), column + 200);
    if (column < 0 && !lines[row - 1]?.trimEnd().endsWith(",")) isFinished = true;
    if (column < 0 || layout.comment.test(text) || LABEL.test(text)) continue;
    const current = statements.at(-1);
    const starts = CONTINUATION.test(text) ? column < indent && column === 0 : column <= indent && isFinished;
    const flatEnd = FLAT_BLOCK.test(text) ? closingRow(lines, row, span.last) : undefined;
    const last = Math.min(span.last, Math.max(row, flatEnd ?? ends.get(row) ?? row));
    if (!current || starts || (column < indent && !text.startsWith("{"))) {
      statements.push({ first: row, last });
      indent = column;
    } else current.last = last;
    isFinished = last > row || ends.has(row) || column > indent || FINISHED.test(line.slice(-200));
    row = last;
  }
  return statements;
}

/** A definition that lacks its closer takes its parent's, and with it the neighbours in between. */
export function overruns({ kind, first, head, last }: Definition, lines: string[]): boolean {
  const indent = indentOf(lines[first]);
  const lastLine = lines[last] ?? "";
  if (/^\s*(?:\}|end\b)/.test(lastLine) && indentOf(lastLine) < indent) return true;
  if (kind === "namespace") return false;
  for (let row = head + 2; row < last; row++) {
    const line = lines[row] as string;
    const isNeighbour = lines[row - 1] === "" && indentOf(line) === indent && /^\s*\w.*[({]/.test(line.slice(0, 200));
    if (isNeighbour && !CONTINUATION.test(line.trimStart())) return true;
  }
  return false;
}

/** The brackets that would close a text's open ones. */
export function closersOf(text: string): string {
  const closers: string[] = [];
  for (const [token] of text.matchAll(/"[^"\n]*"|'[^'\n]*'|[()[\]{}]/g)) {
    if ("([{".includes(token)) closers.push(")]}"["([{".indexOf(token)] as string);
    else if (token.length === 1) closers.pop();
  }
  return closers.reverse().join("");
}

function closingRow(lines: string[], first: number, last: number): number {
  let open = 0;
  for (let row = first; row < last; row++) {
    for (const [brace] of (lines[row] ?? "").matchAll(/[{}]/g)) {
      open += brace === "{" ? 1 : -1;
      if (open <= 0) return row;
    }
  }
  return last;
}
