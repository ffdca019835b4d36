import wasm from "@vscode/tree-sitter-wasm/wasm/tree-sitter-java.wasm" with { type: "file" };
import type { Node } from "web-tree-sitter";
import {
  type Grammar,
  isLong,
  type Match,
  makeContainerRule,
  makeLeafRule,
  matchNamed,
  SLASH_COMMENT,
} from "../grammar.ts";
import { importRule } from "../imports.ts";
import { makeSkeleton } from "../skeleton.ts";

/** Comments, then text blocks, strings and characters. */
const NOISE =
  /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|"""[\s\S]*?(?:(?<!\\)"""|$)|"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|'(?:\\.\w{0,8}|[^'\\\n])'/g;
const TYPE_HEAD = /(?<![.\w])(?:class|interface|enum|record)\s+[\p{L}_$]/u;

export const java: Grammar = {
  wasm,
  comment: SLASH_COMMENT,
  classOpener: "class _ {",
  prepare: (source) => makeSkeleton(source, NOISE, (head) => TYPE_HEAD.test(head)),
  groups: ["enum_body_declarations"],
  rules: {
    import_declaration: importRule(/([\w$]+(?:\.\*)?)\s*;/),
    class_declaration: makeContainerRule("class"),
    interface_declaration: makeContainerRule("interface"),
    annotation_type_declaration: makeContainerRule("interface"),
    enum_declaration: makeContainerRule("enum"),
    record_declaration: makeContainerRule("record"),
    method_declaration: makeLeafRule("method"),
    annotation_type_element_declaration: makeLeafRule("method"),
    constructor_declaration: makeLeafRule("constructor"),
    compact_constructor_declaration: makeLeafRule("constructor"),
    static_initializer: (node) => [{ kind: "initializer", name: "static", head: node.startPosition.row }],
    enum_constant: (node) => (isLong(node) ? makeLeafRule("constant")(node) : []),
    field_declaration: matchField,
    constant_declaration: matchField,
  },
};

function matchField(node: Node): Match[] {
  const declarator = node.childForFieldName("declarator");
  return declarator && isLong(declarator) ? matchNamed("field", declarator.childForFieldName("name")) : [];
}
