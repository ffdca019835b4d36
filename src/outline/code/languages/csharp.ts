import wasm from "@vscode/tree-sitter-wasm/wasm/tree-sitter-c-sharp.wasm" with { type: "file" };
import type { Node } from "web-tree-sitter";
import {
  findChildOfType,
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

/** Comments, then raw, verbatim, plain and character literals. */
const NOISE =
  /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|\${0,4}"""[\s\S]*?(?:"{3,}|$)|(?:\$?@|@\$)"[^"]*(?:""[^"]*)*"?|\$?"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|'(?:\\.\w{0,8}|[^'\\\n])'/g;
const TYPE_HEAD = /\b(?:namespace|class|struct|interface|record)\s+(?!where\b)[\p{L}_@]/u;

export const csharp: Grammar = {
  wasm,
  comment: SLASH_COMMENT,
  colon: "body",
  classOpener: "class _ {",
  prepare: (source) => makeSkeleton(source, NOISE, (head) => TYPE_HEAD.test(head)),
  wrappers: ["global_statement"],
  rules: {
    using_directive: importRule(/using\s+(?:static\s+)?([\w.]+)/),
    namespace_declaration: makeContainerRule("namespace"),
    class_declaration: makeContainerRule("class"),
    struct_declaration: makeContainerRule("struct"),
    interface_declaration: makeContainerRule("interface"),
    record_declaration: makeContainerRule("record"),
    enum_declaration: makeLeafRule("enum"),
    delegate_declaration: makeLeafRule("delegate"),
    method_declaration: makeLeafRule("method"),
    local_function_statement: makeLeafRule("function"),
    constructor_declaration: makeLeafRule("constructor"),
    destructor_declaration: makeLeafRule("destructor"),
    property_declaration: makeLeafRule("property"),
    event_declaration: makeLeafRule("event"),
    indexer_declaration: (node) => matchUnnamed("this", node),
    operator_declaration: (node) => matchUnnamed(`operator ${node.childForFieldName("operator")?.text}`, node),
    conversion_operator_declaration: (node) => matchUnnamed(`operator ${node.childForFieldName("type")?.text}`, node),
    field_declaration: matchField,
  },
};

function matchUnnamed(name: string, node: Node): Match[] {
  return [{ kind: "operator", name, head: (node.childForFieldName("type") ?? node).startPosition.row }];
}

function matchField(node: Node): Match[] {
  const declarator = findChildOfType(findChildOfType(node, "variable_declaration"), "variable_declarator");
  return declarator && isLong(declarator) ? matchNamed("field", declarator.childForFieldName("name")) : [];
}
