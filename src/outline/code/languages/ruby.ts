import wasm from "@vscode/tree-sitter-wasm/wasm/tree-sitter-ruby.wasm" with { type: "file" };
import type { Node } from "web-tree-sitter";
import { type Grammar, HASH_COMMENT, isLong, leaf, type Match, named, unquoted } from "../grammar.ts";

const SUITE = /^(?:describe|context|feature|shared_examples|shared_examples_for|shared_context)$/;
const TEST = /^(?:it|specify|test|scenario)$/;

export const ruby: Grammar = {
  wasm,
  comment: HASH_COMMENT,
  block: { head: /^\s*(?:def|class|module|if|unless|begin)\b|\bdo(?: \|.*\|)?$|[{[]$/, closer: "end" },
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
    module: (node) => scope("module", node),
    class: (node) => scope("class", node),
    singleton_class: (node) => [{ kind: "class", name: "self", head: node.startPosition.row, body: node }],
    method: leaf("method"),
    singleton_method: leaf("method"),
    assignment,
    call,
  },
};

function scope(kind: string, node: Node): Match[] {
  const name = node.childForFieldName("name");
  return named(kind, name?.childForFieldName("name") ?? name, node);
}

function assignment(node: Node): Match[] {
  const name = node.childForFieldName("left");
  if (name?.type !== "constant") return [];
  return named("constant", name, node.childForFieldName("right")?.childForFieldName("block"));
}

/** Blocks given to a DSL, such as specs and Rake tasks, and definitions passed to `private`. */
function call(node: Node): (Match | Node)[] {
  const body = node.childForFieldName("block");
  const subject = node.childForFieldName("arguments")?.firstNamedChild;
  if (subject?.type.endsWith("method")) return [subject];
  const method = node.childForFieldName("method")?.text;
  if (!body || !method) return [];
  const head = node.startPosition.row;
  const title = subject && unquoted(subject.childForFieldName("key") ?? subject);
  if (title && SUITE.test(method)) return [{ kind: "suite", name: title, head, body }];
  if (title && TEST.test(method)) return [{ kind: "test", name: title, head }];
  return isLong(node) ? [{ kind: "block", name: title ?? method, head, body }] : [];
}
