/** A word, a sign, or a whole bracketed group. */
export interface Token {
  text: string;
  start: number;
  end: number;
}

const TOKEN = /\boperator\b\s*(?:\(\s*\))?[^()]{0,80}|~?[\w$\u0080-\uffff]+|::|->|[<>=!]=(?!>)|\S/g;
const WORD = /^~?[A-Za-z_$\u0080-\uffff]/;
const MACRO =
  /^(?:_*[A-Z][A-Z\d_]+|_[A-Z][a-z]\w*_|__(?:\w+__|nonnull|printf|section|aligned|init\w+|attr\w+|declspec|asm)|alignas|_Alignas|_Pragma)$/;
const KEYWORD =
  /^(?:decltype|noexcept|throw|sizeof|typeof|requires|explicit|final|void|int|char|long|short|unsigned|double|float|bool|const|static_assert|if|for|while|switch|return|else|do|class|struct|union|enum|namespace|template|typedef|using|friend)$/;
const ACCESS = /^(?:public|private|protected|signals|slots|Q_SIGNALS|Q_SLOTS)$/;

/** The tokens of a declaration's head, after any access label and any macro that is a statement of its own. */
export function listHeadTokens(head: string): Token[] {
  const tokens = tokenise(head);
  let first = 0;
  let onlyMacros = true;
  for (const [index, token] of tokens.entries()) {
    onlyMacros &&= token.text[0] === "(" || isMacro(token) || isCalled(tokens, index);
    const next = tokens[index + 1];
    const isApart = onlyMacros && next && WORD.test(next.text) && /\n[ \t]*\n/.test(head.slice(token.end, next.start));
    const isLabel = token.text === ":" && ACCESS.test(tokens[index - 1]?.text ?? "");
    if (isLabel || isApart) [first, onlyMacros] = [index + 1, true];
  }
  return tokens.slice(first);
}

export function isName({ text }: Token): boolean {
  return WORD.test(text) && !KEYWORD.test(text);
}

/**
 * Whether a token looks like a macro. Only its spelling can tell, since the headers that define it are not available.
 */
export function isMacro(token: Token | undefined): boolean {
  return MACRO.test(token?.text ?? "");
}

export function isCalled(tokens: Token[], index: number): boolean {
  return tokens[index + 1]?.text[0] === "(";
}

/** The tokens before the first of some signs. */
export function takeBefore(tokens: Token[], ...signs: string[]): Token[] {
  const index = tokens.findIndex(({ text }) => signs.includes(text));
  return index < 0 ? tokens : tokens.slice(0, index);
}

function tokenise(head: string): Token[] {
  const tokens: Token[] = [];
  const open: string[] = [];
  for (const { 0: text, index } of head.matchAll(TOKEN)) {
    const last = tokens.at(-1);
    const end = index + text.length;
    if (open.length > 0 && last) {
      last.text = head.slice(last.start, end);
      last.end = end;
    } else tokens.push({ text, start: index, end });
    // Inside round brackets, `<` may be a comparison.
    const opensAngle = text === "<" && open.at(-1) !== ")" && head[index + 1] !== "<" && head[index - 1] !== "<";
    if (text === "(" || text === "[" || opensAngle) open.push(")]>"["([<".indexOf(text)] as string);
    else if (text === open.at(-1)) open.pop();
  }
  return tokens;
}
