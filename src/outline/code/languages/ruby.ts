import wasm from "@vscode/tree-sitter-wasm/wasm/tree-sitter-ruby.wasm" with { type: "file" };
import type { Node } from "web-tree-sitter";
import { measureIndent, type OutlineSource } from "../../source.ts";
import { type Grammar, HASH_COMMENT, isLong, type Match, makeLeafRule, matchNamed, unquote } from "../grammar.ts";
import { matchImports } from "../imports.ts";

const WHOLE_HEAD = /^\s*def [\w.]+[?!=]?(?:\([^()]*\))?(?: +#.*)?$/;
const CLAUSE = /^\s*(?:rescue|ensure)\b/;
const SUITE = /^(?:describe|context|feature|shared_examples|shared_examples_for|shared_context)$/;
const TEST = /^(?:it|specify|test|scenario)$/;
/** Calls whose first argument names their block. In any other call it is a value. */
const DECLARATION =
  /^(?:task|namespace|group|resources?|scope|get|post|put|patch|delete|lane|platform|target|factory|trait|let!?|subject|define\w*|create_table|on|command)$/;
const TITLES = ["string", "simple_symbol", "hash_key_symbol", "constant", "scope_resolution"];

export const ruby: Grammar = {
  wasm,
  comment: HASH_COMMENT,
  colon: "default",
  block: { head: /^\s*(?:def|class|module|if|unless|begin)\b|\bdo(?: \|.*\|)?$|[{[]$/, closer: "end" },
  prepare: blankBodies,
  groups: [
    "body_statement",
    "if",
    "unless",
    "elsif",
    "else",
    "then",
    "begin",
    "rescue",
    "if_modifier",
    "unless_modifier",
  ],
  rules: {
    module: (node) => matchScope("module", node),
    class: (node) => matchScope("class", node),
    singleton_class: (node) => [{ kind: "class", name: "self", head: node.startPosition.row, body: node }],
    method: makeLeafRule("method"),
    singleton_method: makeLeafRule("method"),
    assignment: matchAssignment,
    call: matchCall,
  },
};

/** Blanks comments, and each method body whose indentation clearly shows its end, since this grammar is slow. */
function blankBodies(source: OutlineSource): string {
  const lines = source.lines.map((line) => (/^\s*#(?:\s|$)/.test(line) && !line.includes("}") ? "" : line));
  for (const [row, line] of lines.entries()) {
    if (!WHOLE_HEAD.test(line)) continue;
    source.checkTime();
    const indent = measureIndent(line);
    const isInside = (text: string): boolean => !text.trim() || measureIndent(text) > indent || CLAUSE.test(text);
    let end = row + 1;
    while (end < lines.length && isInside(lines[end] as string)) end++;
    if (lines[end]?.trim() === "end" && measureIndent(lines[end]) === indent) lines.fill("", row + 1, end);
  }
  return lines.join("\n");
}

function matchScope(kind: string, node: Node): Match[] {
  const name = node.childForFieldName("name");
  return matchNamed(kind, name?.childForFieldName("name") ?? name, node);
}

function matchAssignment(node: Node): Match[] {
  const name = node.childForFieldName("left");
  if (name?.type !== "constant") return [];
  return matchNamed("constant", name, node.childForFieldName("right")?.childForFieldName("block"));
}

/** Blocks given to a DSL, such as specs and Rake tasks, and definitions passed to `private`. */
function matchCall(node: Node): (Match | Node)[] {
  const body = node.childForFieldName("block");
  const subject = node.childForFieldName("arguments")?.firstNamedChild;
  if (subject?.type.endsWith("method")) return [subject];
  const method = node.childForFieldName("method")?.text;
  if (subject?.type === "string" && /^require(?:_relative)?$/.test(method ?? ""))
    return matchImports(node, [unquote(subject)]);
  if (!body || !method) return [];
  const head = node.startPosition.row;
  const first = subject?.childForFieldName("key") ?? subject;
  const title = first && (TITLES.includes(first.type) ? unquote(first) : "(untitled)");
  if (title && SUITE.test(method)) return [{ kind: "suite", name: title, head, body }];
  if (title && TEST.test(method)) return [{ kind: "test", name: title, head }];
  const name = DECLARATION.test(method) ? title : undefined;
  const label = name ? `${method} ${name}` : method;
  return isLong(node) ? [{ kind: "block", name: name ?? method, label, head, body }] : [];
}
