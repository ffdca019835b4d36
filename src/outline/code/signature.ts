import type { Definition } from "./grammar.ts";

const MAX_ROWS = 12;
const MAX_WIDTH = 240;
/** Kinds whose `=` is followed by a value, which an outline leaves out. */
const VALUES = ["constant", "variable", "field", "property", "attribute", "export"];

/** A default or a one-line body may be a secret, and is never needed to find one's way. */
const TEXT_VALUE = /((?:=>?|\breturn) ?[a-z@]{0,2})(["'`])(?:\\.|(?!\2)[^\\\n]){4,}\2/g;

/** A definition's head as the file spells it, on one line, up to where its body or value starts. */
export function signatureOf({ kind, name, head, last }: Definition, lines: string[]): string {
  if (kind === "test" || kind === "suite" || kind === "macro") return `${kind} ${name}`;
  const text = lines
    .slice(head, Math.min(last + 1, head + MAX_ROWS))
    .map((line) => line.trim().slice(0, MAX_WIDTH))
    .join("\n");
  const signature = text
    .slice(0, headLength(text, VALUES.includes(kind)))
    .replace(/\s(?:\/\/|#) .*|\/\*.*?\*\//g, "")
    .replace(TEXT_VALUE, '$1"…"')
    .replace(/([([])\n/g, "$1")
    .replace(/,?\n(?=[)\]])/g, "")
    .trimEnd()
    .replace(/ ?(?::|=>?|\bdo)$/, "");
  // Several definitions may share a line, and then it names only the first.
  return signature.includes(name.split(/[.:]/).at(-1) ?? name) ? signature : `${kind} ${name}`;
}

function headLength(text: string, isValue: boolean): number {
  let open = 0;
  for (const { 0: token, index } of text.matchAll(/=> \(?\{\n|\) \{\n|[()[\]{;\n]|=(?!>)/g)) {
    // A function that is passed to a call opens its body while the call's bracket is still open.
    if (token.length > 1) return index + Number(token[0] === ")");
    if (token === "(" || token === "[") open++;
    else if (token === ")" || token === "]") open--;
    else if (open <= 0 && (token !== "=" || isValue)) return index;
  }
  return text.length;
}
