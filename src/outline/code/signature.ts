import type { Definition, Notation } from "./grammar.ts";

const MAX_ROWS = 12;
const MAX_LENGTH = 1000;
/** Kinds whose name is followed by a value, which an outline leaves out. */
const VALUES = ["constant", "variable", "field", "property", "attribute", "export"];
const NAME_ONLY = ["test", "suite", "macro"];

/** A string whose end is the same in every language: on one line, and not raw, triple-quoted or interpolated. */
const PLAIN_STRING = /(?<![#R?])(["'`])(?!\1\1)(?:\\[^\n"'`]|(?!\1)[^\\\n{])*\1/y;
/** Most of a head is words and spaces, which need none of the checks that signs do. */
const WORDS = /(?:[A-Za-z_$][\w$]*| )+/y;
const TOKEN = /[\p{L}_$][\p{L}\p{N}_$]*|\.?\d(?:[\w.]|'(?=\w))*|::|[=-]>|<=>|[=!<>]==?|[\s\S]/uy;
const OPERATOR_NAME = /(?<=\boperator ?|\bdef (?:self\.)?)(?:\[\]=?|[-+*/%<>=!&|^]+)|(?<=\bdef [\w.]{1,80})=(?=\()/y;
const LIFETIME = /'[A-Za-z_]\w*\b(?!')/y;
/** A quote that opens no plain string, or a regular expression, a heredoc, markup or one of Ruby's `%` literals. */
const OTHER_LITERAL = /["'`]|(?<=(?:[(,=:[{?|&]|=>)\s{0,9})(?:\/(?![,)])|%|<<)|(?<=(?:=>|[(,])\s{0,9})<(?!\w+>\()/y;
const FUNCTION_VALUE = /\s*(?:(?:async|function|class|lambda)\b|[(<]|[\w$]+\s*=>|[\w$.]+ = )/y;
/** A function that is passed to a call opens its body while the call's bracket is still open. */
const INNER_BODY = /(?<=\) )\{\n|=> \(?\{\n/y;

/**
 * A definition's head as the file spells it, on one line, up to where its body or value starts. Names, types and
 * punctuation are kept. Strings, numbers and defaults become `…`, since any of them can be a secret.
 */
export function renderSignature(definition: Definition, lines: string[], notation: Notation): string {
  const { kind, name, label, head, last } = definition;
  if (label) return label;
  if (NAME_ONLY.includes(kind)) return `${kind} ${name}`;
  const text = lines
    .slice(head, Math.min(last + 1, head + MAX_ROWS))
    .map((line) => line.trim().slice(0, MAX_LENGTH))
    .join("\n")
    .slice(0, MAX_LENGTH);
  const signature = readHead(text, definition, notation)
    .replace(/([([])\s*\n/g, "$1")
    .replace(/,?\s*\n(?=[)\]])/g, "")
    .trimEnd()
    .replace(/ ?(?::|\bdo)$/, "");
  // Several definitions may share a line, and then it names only the first.
  return signature.includes(name.split(/[.:]/).at(-1) ?? name) ? signature : `${kind} ${name}`;
}

function readHead(text: string, { kind, name }: Definition, notation: Notation): string {
  const isValue = VALUES.includes(kind);
  const comment = notation.comment.test("#") ? /#.*/y : /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|(?<!\S)# .*/y;
  const open: string[] = [];
  /** The number of brackets around a parameter while its default is being skipped. */
  let defaultDepth: number | undefined;
  let head = "";
  let at = 0;
  const peek = (pattern: RegExp): string | undefined => {
    pattern.lastIndex = at;
    return pattern.exec(text)?.[0];
  };
  const take = (pattern: RegExp): string | undefined => {
    const token = peek(pattern);
    at += token?.length ?? 0;
    return token;
  };
  const keep = (token: string): void => {
    if (defaultDepth === undefined) head += token;
  };
  while (at < text.length) {
    const words = take(WORDS);
    if (words) keep(words);
    if (words || take(comment)) continue;
    const word = take(OPERATOR_NAME) ?? (notation.hasLifetimes ? take(LIFETIME) : undefined);
    const string = word ? undefined : take(PLAIN_STRING);
    if (word || string) {
      const isName = open.length === 0 && `.${name}.C.`.includes(`.${string?.slice(1, -1)}.`);
      keep(word ?? (isName ? (string as string) : '"…"'));
      continue;
    }
    // Where such a literal ends cannot be told without the language's own rules, so nothing after it is shown.
    if (peek(OTHER_LITERAL) || (defaultDepth !== undefined && peek(/(?<=[=:]\s?)</y))) {
      keep("…");
      break;
    }
    if (defaultDepth === undefined && peek(INNER_BODY)) break;
    const token = take(TOKEN) as string;
    const startsValue = token === "=" || (token === ":" && notation.colon === "default");
    if (open.length === 0) {
      const startsBody = token === ":" && (kind === "property" || (notation.colon === "body" && head.includes(")")));
      const bindsFunction = !isValue && notation.colon !== "default" && peek(FUNCTION_VALUE);
      if (["{", ";", "\n", "=>"].includes(token) || startsBody || (startsValue && !bindsFunction)) break;
      if (token === "(" && isValue && /[=:]|^export default|^\w+$/.test(head)) break;
    }
    const isCloser = ")]}".includes(token) || (token === ">" && open.at(-1) === "<");
    // A `<` that is still open at another closer was a comparison.
    if (isCloser && token !== ">") while (open.at(-1) === "<") open.pop();
    if ((isCloser || token === ",") && open.length <= (defaultDepth ?? -1)) defaultDepth = undefined;
    const isSize = /^\d{1,4}$/.test(token) && /[[<]/.test(open.at(-1) ?? "");
    keep(/^\.?\d/.test(token) && !isSize ? "…" : token);
    if (isCloser) open.pop();
    else if ("([{".includes(token) || (token === "<" && peek(/[^\s-]/y))) open.push(token);
    else if (startsValue && open.length > 0 && defaultDepth === undefined && !peek(/\s*[,)]/y)) {
      keep(peek(/ /y) ? " …" : "…");
      defaultDepth = open.length;
    }
  }
  return head;
}
