import { measureIndent, type RowSpan } from "../source.ts";
import type { Definition } from "./grammar.ts";

export interface Layout {
  lines: string[];
  comment: RegExp;
  continuation?: RegExp;
}

/** A closing bracket that is off by one column counts as a typo, and not as another level. */
export const COLUMN_SLACK = 1;
/** Matches lines that continue the statement above, although they are indented no further. */
const CONTINUATION =
  /^(?:[)\]{}<>.,:|&?]|(?:end|else|elif|elsif|except|finally|catch|rescue|ensure|fi|done|esac|where)\b)/;
const CLOSER = /^\s*(?:\}|end\b)/;
const FINISHED = /(?:[;}]|[}\])],|^\s*end)$/;
const HEREDOC = /<<[-~<]?["']?([A-Z_]{2,40})\b|[=(,] ?\w{0,2}(""")[^"]*$/;
const LABEL = /^(?:(?!(?:try|else|except|finally)\b)\w+:|private|protected|public)$/;
const MAX_HEREDOC = 300;
/** Blocks whose contents are often not indented. */
const FLAT_BLOCK = /^\s*(?:(?:inline )?namespace\b[^;]*|extern "C?"\s*\{?\s*)$/;

/** Divides rows into statements by their indentation, without ever cutting one of the `whole` definitions. */
export function divideIntoStatements(span: RowSpan, whole: Definition[], layout: Layout): RowSpan[] {
  const { lines, continuation = CONTINUATION } = layout;
  const ends = new Map(whole.map(({ first, last }) => [first, last]));
  const statements: RowSpan[] = [];
  let indent = Infinity;
  let isFinished = true;
  for (let row = span.first; row <= span.last; row++) {
    const line = lines[row] ?? "";
    const column = measureMargin(line);
    const text = line.trimStart().slice(0, 200);
    if (column < 0 && !lines[row - 1]?.trimEnd().endsWith("(")) isFinished = true;
    if (column < 0 || layout.comment.test(text) || LABEL.test(text)) continue;
    const current = statements.at(-1);
    const last = Math.min(span.last, ends.get(row) ?? skipFlatBlock(row, span.last, lines));
    // In a window, a closer may belong to something that began before it.
    const isOuterCloser = column + COLUMN_SLACK < indent && CLOSER.test(text);
    const isNew = column <= indent && (isFinished || ends.has(row)) && !continuation.test(text);
    if (!current || isNew || isOuterCloser) {
      statements.push({ first: row, last });
      indent = column;
    } else current.last = last;
    isFinished = last > row || ends.has(row) || FINISHED.test(line.slice(-200).trimEnd());
    row = last;
  }
  return statements;
}

/**
 * Whether a definition overruns. One that lacks its closing bracket takes its parent's, and so swallows its neighbours.
 */
export function overruns({ first, last }: RowSpan, lines: string[]): boolean {
  return CLOSER.test(lines[last] ?? "") && measureMargin(lines[last]) + COLUMN_SLACK < measureMargin(lines[first]);
}

/** How far a line is indented, with tabs expanded, or -1 for a blank line. */
export function measureMargin(line: string | undefined): number {
  const indent = measureIndent(line);
  return indent > 0 ? (line as string).slice(0, indent).replace(/ {0,7}\t/g, " ".repeat(8)).length : indent;
}

/** The brackets that would close a text's open ones. */
export function listClosers(text: string): string {
  const closers: string[] = [];
  for (const [token] of text.matchAll(/"[^"\n]*"|'[^'\n]*'|[()[\]{}]/g)) {
    if ("([{".includes(token)) closers.push(")]}"["([{".indexOf(token)] as string);
    else if (token.length === 1) closers.pop();
  }
  return closers.reverse().join("");
}

/**
 * Returns the last row of a construct whose indentation is meaningless, if one starts on this row, or else the row
 * itself.
 */
function skipFlatBlock(first: number, last: number, lines: string[]): number {
  const line = (lines[first] ?? "").slice(0, 200);
  if (FLAT_BLOCK.test(line)) return findClosingRow(lines, first, last);
  const [, word, quotes] = HEREDOC.exec(line) ?? [];
  const marker = word ?? quotes;
  if (!marker) return first;
  const ahead = lines.slice(first + 1, first + MAX_HEREDOC);
  return first + 1 + ahead.findIndex((each) => (word ? each.trimStart().startsWith(word) : each.includes(marker)));
}

function findClosingRow(lines: string[], first: number, last: number): number {
  let open = 0;
  for (let row = first; row < last; row++) {
    for (const [brace] of (lines[row] ?? "").matchAll(/[{}]/g)) {
      open += brace === "{" ? 1 : -1;
      if (open <= 0) return row;
    }
  }
  return last;
}
