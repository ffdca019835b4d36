import { SLASH_COMMENT } from "../grammar.ts";
import type { Head, KeywordLanguage } from "../keywords.ts";

const MODIFIERS =
  /^(?:(?:public|private|fileprivate|internal|package|open|final|static|override|required|convenience|dynamic|lazy|weak|unowned|optional|indirect|(?:non)?mutating|nonisolated|isolated|distributed|consuming|borrowing|prefix|postfix|infix|@\w+|class(?= +(?:func|var|let|subscript|override|final|public|private|open)\b))(?:\([^()]*\))?\s+)*/;
const NAMED =
  /^(class|struct|enum|protocol|actor|extension|func|macro|typealias|associatedtype|var|let|import)\s+(?:`([^`]+)`|([\p{L}_][\p{L}\p{N}_.]*|[-+*/%<>=!&|^~?.]+?(?=[\s(]|<\w)))/u;
const UNNAMED = /^(?:init|deinit|subscript)\b/;
const KINDS: Record<string, string> = {
  func: "function",
  protocol: "interface",
  actor: "class",
  typealias: "type",
  associatedtype: "type",
  var: "variable",
  let: "constant",
};

export const swift: KeywordLanguage = {
  comment: SLASH_COMMENT,
  strings: { quote: /#{0,9}"(?:"")?/, rawQuote: /^#/, interpolation: "\\(" },
  readHead,
};

function readHead(line: string): Head | undefined {
  const head = line.replace(MODIFIERS, "");
  const unnamed = UNNAMED.exec(head)?.[0];
  if (unnamed) return { kind: unnamed === "init" ? "constructor" : "method", name: unnamed };
  const [, keyword, quoted, plain] = NAMED.exec(head) ?? [];
  const name = quoted ?? plain;
  if (!keyword || !name) return undefined;
  if (keyword === "import") return { kind: "imports", name: /([\w.]+);?$/.exec(head)?.[1] ?? name };
  const hasMembers = /^(?:class|struct|enum|protocol|actor|extension)$/.test(keyword);
  return { kind: KINDS[keyword] ?? keyword, name, hasMembers, isMinor: keyword === "var" || keyword === "let" };
}
