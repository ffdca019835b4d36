import type { OutlineSource } from "../source.ts";
import { keepNewlines } from "./skeleton.ts";

/** How a language with the comments of C writes its strings. */
export interface StringSyntax {
  /** Matches what opens a string. The same signs close it, in reverse. */
  quote: RegExp;
  /** Matches an opening quote after which a backslash escapes nothing. */
  rawQuote?: RegExp;
  /** What starts code inside a string, ending in its bracket. */
  interpolation?: string;
  /** Only a string with a word before it holds code, as in `s"…"`. */
  needsPrefix?: boolean;
  hasFlatComments?: boolean;
}

const MAX_NESTING = 20;

/** The text without comments and with every string empty. Each line keeps its place. */
export function blankLiterals(source: OutlineSource, syntax: StringSyntax): string {
  const { text } = source;
  const opener = new RegExp(`//.*|/\\*|\`[^\`\\n]*\`|${syntax.quote.source}`, "g");
  const inCode = new RegExp(`[(){}]|${syntax.quote.source}`, "g");
  const findFrom = (pattern: RegExp, at: number): RegExpExecArray | null => {
    source.checkTime();
    pattern.lastIndex = at;
    return pattern.exec(text);
  };

  function skipComment(from: number): number {
    const marks = syntax.hasFlatComments ? /\*\//g : /\/\*|\*\//g;
    let depth = 1;
    for (let mark = findFrom(marks, from); mark; mark = findFrom(marks, marks.lastIndex)) {
      depth += mark[0] === "/*" ? 1 : -1;
      if (depth === 0) return marks.lastIndex;
    }
    return text.length;
  }

  function skipString(from: number, quote: string, nesting: number): number {
    const closer = [...quote].reverse().join("");
    const isMultiline = quote.includes('"""');
    const isPlain = syntax.needsPrefix && !/\w/.test(text[from - quote.length - 1] ?? "");
    const interpolation = isPlain ? undefined : syntax.interpolation;
    const isRaw = syntax.rawQuote?.test(quote);
    for (let at = from; at < text.length; at++) {
      if (text[at] === "\n" && !isMultiline) return at;
      // Of four quotes in a row, the last three close the string.
      if (text.startsWith(closer, at) && !(isMultiline && text[at + closer.length] === '"')) return at + closer.length;
      if (interpolation && quote[0] === '"' && nesting < MAX_NESTING && text.startsWith(interpolation, at))
        at = skipCode(at + interpolation.length, nesting + 1) - 1;
      else if (text[at] === "\\" && !isRaw) at++;
    }
    return text.length;
  }

  function skipCode(from: number, nesting: number): number {
    let at = from;
    for (let depth = 1; depth > 0; ) {
      const found = findFrom(inCode, at);
      if (!found) return text.length;
      const [token] = found;
      at = found.index + token.length;
      if ("(){}".includes(token)) depth += "({".includes(token) ? 1 : -1;
      else at = skipString(at, token, nesting);
    }
    return at;
  }

  let copied = findCodeStart(source);
  let out = keepNewlines(text.slice(0, copied));
  for (let found = findFrom(opener, copied); found; found = findFrom(opener, copied)) {
    source.countPart(0.5);
    const [token] = found;
    let end = found.index + token.length;
    let kept = token[0] === "`" ? token : "";
    if (token === "/*") end = skipComment(end);
    else if (!/^[/`]/.test(token)) [end, kept] = [skipString(end, token, 0), '""'];
    const newlines = keepNewlines(text.slice(found.index, end));
    // A string of several lines is put in brackets, so that it does not end its statement early.
    out += text.slice(copied, found.index) + (kept && newlines ? `(""${newlines})` : kept + newlines);
    copied = end;
  }
  return out + text.slice(copied);
}

/** A window may start inside a comment or a string, which shows when the first mark is one that closes. */
function findCodeStart({ text, firstLine }: OutlineSource): number {
  const mark = firstLine > 1 ? /\/\*|\*\/|"""/.exec(text) : null;
  if (!mark || mark[0] === "/*") return 0;
  const lineStart = text.lastIndexOf("\n", mark.index) + 1;
  const above = text.slice(0, lineStart).trimEnd();
  const isFirstOnLine = !text.slice(lineStart, mark.index).trim();
  return mark[0] === "*/" || (isFirstOnLine && !/[(=:]$/.test(above.slice(-1))) ? mark.index + mark[0].length : 0;
}
