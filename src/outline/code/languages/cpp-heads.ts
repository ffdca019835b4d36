import { newlinesOf } from "../skeleton.ts";

/** A word, a sign, or a whole bracketed group. */
interface Token {
  text: string;
  start: number;
  end: number;
}

const TOKEN = /\boperator\b\s*(?:\(\s*\))?[^()]{0,80}|~?[\p{L}_$][\p{L}\d_$]*|::|->|[<>=!]=|\S/gu;
const WORD = /^~?[\p{L}_$]/u;
const MACRO =
  /^(?:_*[A-Z][A-Z\d_]+|_[A-Z]\w*_|__(?:\w+__|nonnull|printf|section|aligned|attr_\w+|attribute\w*|declspec|asm)|alignas|_Alignas|_Pragma)$/;
const TYPE_WORD = /^(?:class|struct|union|enum|namespace)$/;
const KEYWORD =
  /^(?:decltype|noexcept|throw|sizeof|typeof|requires|explicit|final|void|int|char|long|short|unsigned|double|float|bool|const|static_assert|if|for|while|switch|return)$/;
const ACCESS = /^(?:public|private|protected|signals|slots|Q_SIGNALS|Q_SLOTS)$/;

/** Whether the braces after a head hold declarations. */
export function hasMembers(head: string): boolean {
  if (/\bextern\s*""\s*$/.test(head)) return true;
  if (!/\b(?:class|struct|union|namespace)\b/.test(head)) return false;
  const tokens = ownTokens(head);
  const keyword = typeKeyword(tokens);
  return keyword >= 0 && tokens[keyword]?.text !== "enum";
}

/** Rewrites the text before a `{`, `}` or `;` without macros. What is kept stays on its line. */
export function plainHead(head: string, end: string): string {
  const tokens = end === "}" ? [] : ownTokens(head);
  const edits = tokens.length > 0 ? (typeHead(tokens, end) ?? functionHead(tokens) ?? otherHead(tokens)) : [];
  let out = "";
  let copied = 0;
  for (const { text, start, end } of edits) {
    out += gap(head, copied, start) + (text.includes("\n") ? text.replace(/\s+/g, " ") + newlinesOf(text) : text);
    // A replacement may have fewer lines than what it stands for.
    out += newlinesOf(head.slice(start, end)).slice(newlinesOf(text).length);
    copied = end;
  }
  return out + gap(head, copied, head.length);
}

/** White space in place of dropped text, with the last line's indentation. */
function gap(head: string, from: number, to: number): string {
  const text = head.slice(from, to);
  if (!text.includes("\n")) return text && " ";
  return newlinesOf(text) + /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n") + 1))?.[0];
}

/** `template <class T> class API Name final : Base` becomes `class Name`. */
function typeHead(tokens: Token[], end: string): Token[] | undefined {
  const keyword = end === "{" ? typeKeyword(tokens) : -1;
  if (keyword < 0) return undefined;
  const colon = tokens.findIndex((token, index) => index > keyword && token.text === ":");
  const rest = tokens.slice(keyword + 1, colon < 0 ? undefined : colon);
  const words = rest.filter(({ text }, index) => isName(text) && !TYPE_WORD.test(text) && !isCalled(rest, index));
  const type = (tokens[keyword] as Token).text;
  const name = words.findLast(({ text }) => !MACRO.test(text)) ?? words.at(-1);
  const path =
    type === "namespace" ? rest.filter((token, index) => rest[index + 1]?.text === "::" || token.text === "::") : [];
  const prefix = tokens.some(({ text }) => text === "typedef") ? "typedef " : "";
  return [{ ...(tokens[0] as Token), text: prefix + type }, ...path, ...(name ? [name] : [])];
}

/** `API Result CALL name(int a) NOTHROW : base(a)` becomes `int name()`. */
function functionHead(tokens: Token[]): Token[] | undefined {
  const index = functionName(tokens);
  const name = tokens[index];
  const first = tokens[0] as Token;
  if (!name || tokens.some(({ text }) => text === "typedef" || text === "using")) return undefined;
  const isConversion = /^operator\s+(?!new|delete)\w/.test(name.text);
  const text = `${isConversion ? `operator ${/\w+/.exec(name.text.slice(8))?.[0]}` : name.text.trimEnd()}()`;
  const type = name.text.startsWith("~") || isConversion ? "inline" : "int";
  return index === 0
    ? [{ ...name, text: `${type} ${text}` }]
    : [
        { ...first, text: `${type} ` },
        { ...name, text },
      ];
}

/** Variables, aliases and typedefs lose their attributes, their values, and macros that stand beside a real type. */
function otherHead(tokens: Token[]): Token[] {
  const equals = tokens.findIndex(({ text }) => text === "=");
  const declared = equals < 0 ? tokens : tokens.slice(0, equals);
  const isTypedef = declared.some(({ text }) => text === "typedef");
  if (!isTypedef && equals < 0 && !declared.some(({ text }) => text === "extern" || text.startsWith("("))) {
    // Fields and forward declarations are not listed, but one word may be the name after a struct's closing brace.
    return declared.filter(({ text }) => isName(text) && !text.startsWith("__")).slice(0, 1);
  }
  if (declared.at(-1)?.text === '"') return declared.slice(-3);
  const name = declaredName(declared);
  if (!name) return [];
  const keyword = declared.find(({ text }) => /^(?:typedef|using|concept)$/.test(text))?.text;
  const prefix =
    { typedef: "typedef int", using: "using", concept: "template<class T> concept" }[keyword ?? ""] ?? "int";
  const value = equals < 0 ? [] : [{ ...(tokens[equals] as Token), text: tokens.length > equals + 1 ? "= T" : "=" }];
  const first = tokens[0] as Token;
  const isPrototype = !keyword && /^\(\s*\w+\s*\)$/.test(name.text);
  const text = (/(\w+)\W*$/.exec(name.text.replace(/\[.*|(?<=.)\(.*/s, ""))?.[1] ?? "_") + (isPrototype ? "()" : "");
  return name === first
    ? [{ ...name, text }, ...value]
    : [{ ...first, text: `${prefix} ` }, { ...name, text }, ...value];
}

/** The last word, or the first of two groups, as in `(*name)(int)`. */
function declaredName(tokens: Token[]): Token | undefined {
  const group = tokens.find(
    (token, index) => token.text[0] === "(" && (isCalled(tokens, index) || token.text[1] === "*"),
  );
  const words = tokens.filter(({ text }, index) => isName(text) && !(MACRO.test(text) && isCalled(tokens, index)));
  return group ?? words.findLast(({ text }) => !/^(?:__[A-Z]\w+|__\w+__|__initdata|__initconst|PROGMEM)$/.test(text));
}

function typeKeyword(tokens: Token[]): number {
  const keyword = tokens.findIndex(({ text }) => TYPE_WORD.test(text));
  const colon = tokens.findIndex(({ text }) => text === ":");
  const head = tokens.slice(keyword, colon < 0 ? undefined : colon);
  const isOther = ({ text }: Token, index: number): boolean =>
    text === "=" || text === "*" || (isCalled(head, index) && !MACRO.test(text));
  return keyword >= 0 && !head.some(isOther) && (colon < 0 || colon > keyword) ? keyword : -1;
}

/** The first word with parameters that is no macro. Failing that a macro, as in `TEST(suite, name)`. */
function functionName(tokens: Token[]): number {
  const stop = tokens.findIndex(({ text }) => text === "=" || text === ":" || text === "->");
  const candidates = (stop < 0 ? tokens : tokens.slice(0, stop)).flatMap(({ text }, index) => {
    const at = tokens[index + 1]?.text[0] === "<" ? index + 1 : index;
    const isPointer = isCalled(tokens, at + 1) || /^\(\s*[*&^]/.test(tokens[at + 1]?.text ?? "");
    return isName(text) && isCalled(tokens, at) && !isPointer ? [index] : [];
  });
  const plain = candidates.findLast(
    (index, place) => !MACRO.test(tokens[index]?.text ?? "") && !follows(candidates, place, tokens),
  );
  const macro = candidates.find((index) => !tokens[index]?.text.startsWith("_")) ?? -1;
  if (plain !== undefined || tokens[stop]?.text === "=") return plain ?? -1;
  // Old headers wrap the parameters: `int name OF((int a))`.
  return tokens[macro + 1]?.text.startsWith("((") && macro > 1 ? macro - 1 : macro;
}

/** A call that comes straight after a function's parameters is an annotation, as in `f(int a) __acquires(lock)`. */
function follows(candidates: number[], place: number, tokens: Token[]): boolean {
  return candidates.slice(0, place).some((index) => index > 0 && !MACRO.test(tokens[index]?.text ?? ""));
}

/** The tokens of a head, after any access label and any macro that stands as a statement of its own. */
function ownTokens(head: string): Token[] {
  const tokens = tokensOf(head);
  let first = 0;
  let onlyMacros = true;
  for (const [index, token] of tokens.entries()) {
    const isGroup = token.text[0] === "(";
    onlyMacros &&= isGroup || MACRO.test(token.text) || isCalled(tokens, index);
    const next = tokens[index + 1];
    const isApart = next && WORD.test(next.text) && /\n[ \t]*\n/.test(head.slice(token.end, next.start));
    const isLabel = token.text === ":" && ACCESS.test(tokens[index - 1]?.text ?? "");
    if (isLabel || (onlyMacros && isApart)) [first, onlyMacros] = [index + 1, true];
  }
  return tokens.slice(first);
}

function tokensOf(head: string): Token[] {
  const tokens: Token[] = [];
  const open: string[] = [];
  for (const { 0: text, index } of head.matchAll(TOKEN)) {
    const last = tokens.at(-1);
    const end = index + text.length;
    if (open.length > 0 && last) Object.assign(last, { text: head.slice(last.start, end), end });
    else tokens.push({ text, start: index, end });
    // Inside round brackets, `<` may be a comparison.
    const opensAngle = text === "<" && open.at(-1) !== ")" && head[index + 1] !== "<" && head[index - 1] !== "<";
    if (text === "(" || text === "[" || opensAngle) open.push(")]>"["([<".indexOf(text)] as string);
    else if (text === open.at(-1)) open.pop();
  }
  return tokens;
}

function isName(text: string): boolean {
  return WORD.test(text) && !KEYWORD.test(text);
}

function isCalled(tokens: Token[], index: number): boolean {
  return tokens[index + 1]?.text[0] === "(";
}
