import wasm from "@vscode/tree-sitter-wasm/wasm/tree-sitter-java.wasm" with { type: "file" };
import type { Node } from "web-tree-sitter";
import { container, type Grammar, isLong, leaf, type Match, named, SLASH_COMMENT } from "../grammar.ts";
import { importRule } from "../imports.ts";
import { skeletonOf } from "../skeleton.ts";

/** Comments, then text blocks, strings and characters. */
const NOISE =
  /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|"""[\s\S]*?(?:(?<!\\)"""|$)|"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|'(?:\\.\w{0,8}|[^'\\\n])'/g;
const TYPE_HEAD = /(?<![.\w])(?:class|interface|enum|record)\s+[\p{L}_$]/u;

export const java: Grammar = {
  wasm,
  comment: SLASH_COMMENT,
  classOpener: "class _ {",
  prepare: (source) => skeletonOf(source, NOISE, (head) => TYPE_HEAD.test(head)),
  groups: ["enum_body_declarations"],
  rules: {
    import_declaration: importRule(/([\w$]+(?:\.\*)?)\s*;/),
    class_declaration: container("class"),
    interface_declaration: container("interface"),
    annotation_type_declaration: container("interface"),
    enum_declaration: container("enum"),
    record_declaration: container("record"),
    method_declaration: leaf("method"),
    annotation_type_element_declaration: leaf("method"),
    constructor_declaration: leaf("constructor"),
    compact_constructor_declaration: leaf("constructor"),
    static_initializer: (node) => [{ kind: "initializer", name: "static", head: node.startPosition.row }],
    enum_constant: (node) => (isLong(node) ? leaf("constant")(node) : []),
    field_declaration: field,
    constant_declaration: field,
  },
};

function field(node: Node): Match[] {
  const declarator = node.childForFieldName("declarator");
  return declarator && isLong(declarator) ? named("field", declarator.childForFieldName("name")) : [];
}
