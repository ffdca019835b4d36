import { getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { UserError } from "./errors.ts";

/** `jsonc` allows comments and trailing commas. */
export type JsonDialect = "jsonc";

export function parseJson(name: string, text: string, dialect?: JsonDialect): unknown {
  return getNodeValue(jsonTree(name, text, dialect));
}

/** Without a dialect it is strict, as most clients are: one comment or trailing comma and they ignore the whole file. */
export function jsonTree(name: string, text: string, dialect?: JsonDialect): Node {
  const errors: ParseError[] = [];
  const tree = parseTree(text.replace(/^\uFEFF/, " "), errors, {
    disallowComments: !dialect,
    allowTrailingComma: Boolean(dialect),
  });
  const [error] = errors;
  if (tree && !error) return tree;
  const before = text.slice(0, error?.offset);
  const trailingComma = !dialect && /^[\]}]/.test(text.slice(error?.offset)) && before.trimEnd().endsWith(",");
  const code = error ? printParseErrorCode(error.error) : "ValueExpected";
  const other = code === "InvalidCommentToken" ? "a comment" : code.replace(/\B[A-Z]/g, " $&").toLowerCase();
  const line = (trailingComma ? before.trimEnd() : before).split("\n").length;
  throw new UserError(`${name}:${line}: not valid JSON: ${trailingComma ? "a trailing comma" : other}`);
}
