import wasm from "@vscode/tree-sitter-wasm/wasm/tree-sitter-c-sharp.wasm" with { type: "file" };
import type { Node } from "web-tree-sitter";
import { childOfType, container, type Grammar, isLong, leaf, type Match, named, SLASH_COMMENT } from "../grammar.ts";
import { importRule } from "../imports.ts";
import { skeletonOf } from "../skeleton.ts";

/** Comments, then raw, verbatim, plain and character literals. */
const NOISE =
  /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|\${0,4}"""[\s\S]*?(?:"{3,}|$)|(?:\$?@|@\$)"[^"]*(?:""[^"]*)*"?|\$?"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|'(?:\\.\w{0,8}|[^'\\\n])'/g;
const TYPE_HEAD = /\b(?:namespace|class|struct|interface|record)\s+(?!where\b)[\p{L}_@]/u;

export const csharp: Grammar = {
  wasm,
  comment: SLASH_COMMENT,
  colon: "body",
  classOpener: "class _ {",
  prepare: (source) => skeletonOf(source, NOISE, (head) => TYPE_HEAD.test(head)),
  wrappers: ["global_statement"],
  rules: {
    using_directive: importRule(/using\s+(?:static\s+)?([\w.]+)/),
    namespace_declaration: container("namespace"),
    class_declaration: container("class"),
    struct_declaration: container("struct"),
    interface_declaration: container("interface"),
    record_declaration: container("record"),
    enum_declaration: leaf("enum"),
    delegate_declaration: leaf("delegate"),
    method_declaration: leaf("method"),
    local_function_statement: leaf("function"),
    constructor_declaration: leaf("constructor"),
    destructor_declaration: leaf("destructor"),
    property_declaration: leaf("property"),
    event_declaration: leaf("event"),
    indexer_declaration: (node) => unnamed("this", node),
    operator_declaration: (node) => unnamed(`operator ${node.childForFieldName("operator")?.text}`, node),
    conversion_operator_declaration: (node) => unnamed(`operator ${node.childForFieldName("type")?.text}`, node),
    field_declaration: field,
  },
};

function unnamed(name: string, node: Node): Match[] {
  return [{ kind: "operator", name, head: (node.childForFieldName("type") ?? node).startPosition.row }];
}

function field(node: Node): Match[] {
  const declarator = childOfType(childOfType(node, "variable_declaration"), "variable_declarator");
  return declarator && isLong(declarator) ? named("field", declarator.childForFieldName("name")) : [];
}
