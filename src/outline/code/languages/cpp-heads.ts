import { keepNewlines } from "../skeleton.ts";
import { isCalled, isMacro, isName, listHeadTokens, type Token, takeBefore } from "./cpp-tokens.ts";

const TYPE_WORD = /^(?:class|struct|union|enum|namespace)$/;
const PREFIXES = new Map([
  ["typedef", "typedef int"],
  ["using", "using"],
  ["concept", "template <class T> concept"],
]);

/** Whether the braces after a head hold declarations. */
export function hasMembers(head: string): boolean {
  if (/\bextern\s*""\s*$/.test(head)) return true;
  if (!/\b(?:class|struct|union|namespace)\b/.test(head)) return false;
  const tokens = listHeadTokens(head);
  const keyword = findTypeKeyword(tokens);
  return keyword >= 0 && tokens[keyword]?.text !== "enum";
}

/**
 * Rewrites a head without its macros. `next` is the `{`, `}` or `;` that ends it. Its start and its name stay on their
 * lines.
 */
export function simplifyHead(head: string, previous: string | undefined, next: string): string {
  const tokens = next === "}" || next === "" ? [] : listHeadTokens(head);
  if (tokens.length === 0 || isStatement(tokens)) return toWhitespace(head) + next;
  const kept =
    (previous === "}" && next === ";" ? findNamesAfterBody(tokens) : undefined) ??
    (next === "{" ? (simplifyLinkage(tokens) ?? simplifyType(tokens)) : undefined) ??
    simplifyFunction(tokens, next) ??
    simplifyValue(tokens, next);
  let out = "";
  let copied = 0;
  for (const { text, start } of kept) {
    // A later line is indented further, so that it clearly belongs to the same statement.
    out += toWhitespace(head.slice(copied, start)) + (out ? "  " : "") + text;
    copied = start;
  }
  out += toWhitespace(head.slice(copied));
  // With an empty body, `int f() {};` would be a variable and its initializer.
  if (next === "{" && kept.at(-1)?.text.endsWith(")")) return `${out}{;`;
  return next === ";" && kept.length === 0 && previous !== "}" ? out : out + next;
}

/** White space in place of a text, with its last line's indentation. */
function toWhitespace(text: string): string {
  if (!text.includes("\n")) return /^[ \t]*/.exec(text)?.[0] ?? "";
  return keepNewlines(text) + /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n") + 1))?.[0];
}

/** Whether the tokens are a statement in a function whose start is outside the window. */
function isStatement(tokens: Token[]): boolean {
  return /^(?:if|else|for|while|do|switch|case|return|throw)$/.test(tokens[0]?.text ?? "") || tokens[1]?.text === ".";
}

/** The `Name, *Pointer` after a struct's closing brace. */
function findNamesAfterBody(tokens: Token[]): Token[] | undefined {
  const parts = splitParts(tokens);
  const isOther = (token: Token): boolean => !isMacro(token) && !/^[*([]/.test(token.text);
  const isPlain = parts.every((part) => part.filter(isOther).length <= 1) && findFunctionName(tokens) < 0;
  return isPlain ? listNames(parts) : undefined;
}

function simplifyLinkage(tokens: Token[]): Token[] | undefined {
  const keyword = tokens.at(-3);
  return keyword?.text === "extern" && tokens.at(-1)?.text === '"' ? [{ ...keyword, text: 'extern "C"' }] : undefined;
}

/** `template <class T> class API Name final : Base` becomes `class Name`. */
function simplifyType(tokens: Token[]): Token[] | undefined {
  const keyword = findTypeKeyword(tokens);
  const type = tokens[keyword]?.text;
  if (!type) return undefined;
  const rest = takeBefore(tokens.slice(keyword + 1), ":");
  const words = rest.filter((token, index) => isName(token) && !isCalled(rest, index));
  const plain = words.filter((word) => !isMacro(word));
  const name = plain.at(-1) ?? words.at(-1);
  const path = type === "namespace" && plain.length > 1 ? plain.map(({ text }) => text).join("::") : name?.text;
  const start = { ...(tokens[0] as Token), text: has(tokens, "typedef") ? `typedef ${type}` : type };
  return name && path ? [start, { ...name, text: path }] : [start];
}

/** `API Result CALL name(int a) NOTHROW : base(a)` becomes `int name()`. */
function simplifyFunction(tokens: Token[], next: string): Token[] | undefined {
  const index = findFunctionName(tokens);
  const name = tokens[index];
  if (!name || has(tokens, "typedef") || has(tokens, "using")) return undefined;
  // A macro that is used as a statement declares nothing that can be named.
  if (next === ";" && index === 0 && isMacro(name)) return [];
  const target = /^operator\s+(?!new\b|delete\b)(?:const\s+)?(?:\w+::)*(\w+)/.exec(name.text)?.[1];
  const text = target ? `operator ${target}` : name.text.trim().replace(/\s+/g, " ");
  // A call with no type before it is a constructor inside a class, and an ordinary call anywhere else.
  if (next === ";" && index === 0) return [{ ...name, text: `${text}()` }];
  const type = target || text.startsWith("~") ? "inline" : "int";
  return [
    { ...(tokens[0] as Token), text: type },
    { ...name, text: `${text}()` },
  ];
}

/** Typedefs, aliases and variables with a value keep only their names. Fields and the like are not listed at all. */
function simplifyValue(tokens: Token[], next: string): Token[] {
  const declared = takeBefore(tokens, "=");
  const hasValue = declared.length < tokens.length || next === "{";
  const prefix = declared.map(({ text }) => PREFIXES.get(text)).find(Boolean);
  const names = listNames(splitParts(declared));
  const [first, name] = [tokens[0], names[0]];
  if (!first || !name || has(declared, "namespace")) return [];
  if (has(declared, "typedef")) return [{ ...first, text: "typedef int" }, ...names];
  const isWrapped = declared.some((token, index) => /^\(\s*\w+\s*\)$/.test(token.text) && isCalled(declared, index));
  if (!hasValue && !isWrapped) return [];
  const plain = { ...name, text: isWrapped ? `${name.text}()` : `${name.text} = T` };
  // With nothing before the name, its type is the struct that has just closed.
  return name.start === first.start ? [plain] : [{ ...first, text: prefix ?? "int" }, plain];
}

function splitParts(tokens: Token[]): Token[][] {
  const parts: Token[][] = [[]];
  for (const token of tokens) {
    if (token.text === ",") parts.push([]);
    else parts.at(-1)?.push(token);
  }
  return parts;
}

/** Each part's last word, or the word in the first of two groups, as in `(*name)(int)`. */
function listNames(parts: Token[][]): Token[] {
  const names = parts.flatMap((part) => {
    const group = part.find(({ text }, index) => text[0] === "(" && (isCalled(part, index) || text[1] === "*"));
    const inGroup = group?.text.slice(1).split(/[([)]/)[0]?.match(/\w+/g)?.at(-1);
    if (group && inGroup) return { ...group, text: inGroup };
    const words = part.filter((token, index) => isName(token) && !(isMacro(token) && isCalled(part, index)));
    return words.findLast((word) => !(isMacro(word) && word.text.startsWith("__"))) ?? words.at(-1) ?? [];
  });
  return names.map((name, index) => (index > 0 ? { ...name, text: `, ${name.text}` } : name));
}

function findTypeKeyword(tokens: Token[]): number {
  const head = takeBefore(tokens, ":");
  const keyword = head.findIndex(({ text }) => TYPE_WORD.test(text));
  const isOther = (token: Token, index: number): boolean =>
    index > keyword && (token.text === "=" || token.text === "*" || (isCalled(head, index) && !isMacro(token)));
  return head.some(isOther) ? -1 : keyword;
}

/**
 * Finds a function's name: the first word with parameters that is not a macro, or else a macro, as in
 * `TEST(suite, name)`.
 */
function findFunctionName(tokens: Token[]): number {
  const head = takeBefore(tokens, "=", ":", "->");
  const called = head.flatMap((token, index) => {
    const at = head[index + 1]?.text[0] === "<" ? index + 1 : index;
    const isPointer = isCalled(head, at + 1) || /^\(\s*[*&^]/.test(head[at + 1]?.text ?? "");
    return isCalled(head, at) && isName(token) && !isPointer ? [index] : [];
  });
  // A call at the very start may be a macro in lower case, as in `weak_alias(a, b) int name(void)`.
  const [first, second] = called.filter((index) => !isMacro(head[index]));
  if (first === 0 && second !== undefined && second > 2 && !head[second]?.text.startsWith("__")) return second;
  if (first !== undefined || tokens[head.length]?.text === "=") return first ?? -1;
  const macro = called.findLast((index) => !/^_(?:_?[a-z]|\w*_$)/.test(head[index]?.text ?? "")) ?? -1;
  // Old headers wrap the parameters: `int name OF((int a))`.
  return macro > 1 && head[macro + 1]?.text.startsWith("((") ? macro - 1 : macro;
}

function has(tokens: Token[], word: string): boolean {
  return tokens.some(({ text }) => text === word);
}
