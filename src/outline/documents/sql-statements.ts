import { countNewlines } from "../../lib/text.ts";
import type { OutlineSource } from "../source.ts";

export interface SqlStatement {
  first: number;
  last: number;
  /** The statement's first words and signs, without comments. Each string is reduced to `'`. */
  opening: string[];
  /** The queries that a `WITH` names. */
  queries: { name: string; first: number; last: number }[];
}

const OPENING_TOKENS = 40;
const TOKEN =
  /--.*|^[ \t]*(?:\\|#[ #!]).*|\/\*|\{[#%]|\$\w{0,40}\$|"[^"\n]*"|`[^`\n]*`|\[[\w .$#-]+\]|[\p{L}\p{N}_#@]+(?:\$\w+)*|\S/gmu;
const CLOSERS: Record<string, string> = { "/*": "*/", "{#": "#}", "{%": "%}" };
const ROUTINE = /^(?:FUNCTION|PROC|PROCEDURE|TRIGGER|PACKAGE|EVENT)$/i;
/** Matches a line that ends a batch in SQL Server or Oracle, or that sets MySQL's delimiter. */
const SEPARATOR = /^\s*(?:GO|\/|DELIMITER +(\S+))\s*$/i;
/** These start a statement even where the one above lacks its semicolon. */
const DEFINITION = /^(?:CREATE\s|ALTER\s+(?:TABLE|PROC)|INSERT\s+INTO\s)/i;

/** Divides a script by the rules that the common dialects share, since a file does not say which one it is in. */
export function* splitStatements(source: OutlineSource): Generator<SqlStatement> {
  const { text, lines } = source;
  const tokens = new RegExp(TOKEN);
  // MySQL, which quotes names in backticks, lets a backslash escape a quote.
  const isMySql = /^(?:CREATE TABLE|INSERT INTO) [A-Z ]*`/im.test(text);
  let statement: SqlStatement | undefined;
  let [row, counted, brackets, blocks] = [0, 0, 0, 0];
  let [delimiter, previous, beforePrevious] = [";", "", ""];
  let isRoutine = false;
  let mayBeInBody = source.firstLine > 1;
  const skipPast = (closer: string): void => {
    const at = text.indexOf(closer, tokens.lastIndex);
    tokens.lastIndex = at < 0 ? text.length : at + closer.length;
  };
  const moveTo = (index: number): void => {
    row += countNewlines(text.slice(counted, index));
    counted = index;
  };
  const peek = (): string => text.slice(tokens.lastIndex, tokens.lastIndex + 40);

  for (let found = tokens.exec(text); found; found = tokens.exec(text)) {
    source.checkTime();
    let [token] = found;
    const closer = CLOSERS[token[0] === "/" || token[0] === "{" ? token : ""];
    if (closer) skipPast(closer);
    if (closer || /^(?:--|\s*\\|\s*#[ #!])/.test(token)) continue;
    const rowAbove = row;
    moveTo(found.index);
    const line = row > rowAbove || !statement ? (lines[row] ?? "").slice(0, 200) : "";
    const separator = SEPARATOR.exec(line);
    const isInRoutine = isRoutine && (blocks > 0 || !/^CREATE/i.test(line));
    if (
      statement &&
      (separator || (DEFINITION.test(line) && !isInRoutine && statement.opening[0]?.toUpperCase() !== "WITH"))
    ) {
      yield statement;
      statement = undefined;
    }
    if (separator) {
      delimiter = separator[1] ?? delimiter;
      skipPast("\n");
      continue;
    }
    if (!statement) [brackets, blocks, isRoutine] = [0, 0, false];
    statement ??= { first: row, last: row, opening: [], queries: [] };
    const { opening, queries } = statement;
    const word = token.toUpperCase();
    const isEnd = text.startsWith(delimiter, found.index) && (delimiter !== ";" || blocks <= 0);
    if (isEnd) tokens.lastIndex = found.index + delimiter.length;
    else if (token === "'") tokens.lastIndex = findStringEnd(text, found.index + 1, isMySql || /^e$/i.test(previous));
    else if (/^\$.*\$$/.test(token)) {
      // In a window, the first dollar quote may close a body that began above the window.
      if (!(mayBeInBody && /^\s*(?:;|LANGUAGE\b)/i.test(peek()))) skipPast(token);
      mayBeInBody = false;
      token = "'";
    } else if (token === "(") {
      const isQuery = brackets++ === 0 && /^AS$/i.test(previous) && /^WITH$/i.test(opening[0] ?? "");
      if (isQuery && /^[\p{L}_"`[]/u.test(beforePrevious)) {
        source.countPart();
        queries.push({ name: beforePrevious, first: row, last: -1 });
      }
    } else if (token === ")") {
      const query = queries.at(-1);
      if (--brackets === 0 && query?.last === -1) query.last = row;
    } else if (isRoutine && previous !== ".") blocks += countOpenedBlocks(word, previous, peek());
    else if (brackets === 0 && ROUTINE.test(token) && /^(?:CREATE|ALTER)$/i.test(opening[0] ?? ""))
      isRoutine = opening.length < 12;
    moveTo(tokens.lastIndex);
    statement.last = row;
    if (opening.length < OPENING_TOKENS) opening.push(token);
    if (isEnd && /^stdin$/i.test(previous)) {
      skipPast("\n\\.");
      moveTo(tokens.lastIndex);
      statement.last = row;
    }
    [beforePrevious, previous] = [previous, token];
    if (isEnd) {
      yield statement;
      statement = undefined;
    }
  }
  if (statement) yield statement;
}

/** The semicolons between a routine's `BEGIN` and `END` do not end it. */
function countOpenedBlocks(word: string, previous: string, following: string): number {
  if (word === "BEGIN") return /^\s+(?:TRAN|DISTRIBUTED)/i.test(following) ? 0 : 1;
  if (word === "CASE") return /^END$/i.test(previous) ? 0 : 1;
  return word === "END" && !/^ +(?:IF|LOOP|WHILE|REPEAT)\b/i.test(following) ? -1 : 0;
}

function findStringEnd(text: string, from: number, hasEscapes: boolean): number {
  let at = from;
  while (at < text.length && text[at] !== "'") at += hasEscapes && text[at] === "\\" ? 2 : 1;
  return Math.min(at + 1, text.length);
}
