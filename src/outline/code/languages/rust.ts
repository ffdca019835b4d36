import wasm from "@vscode/tree-sitter-wasm/wasm/tree-sitter-rust.wasm" with { type: "file" };
import type { Node } from "web-tree-sitter";
import { type Grammar, isLong, type Match, makeContainerRule, makeLeafRule, SLASH_COMMENT } from "../grammar.ts";
import { importRule } from "../imports.ts";

export const rust: Grammar = {
  wasm,
  comment: SLASH_COMMENT,
  hasLifetimes: true,
  leads: ["attribute_item"],
  wrappers: ["expression_statement"],
  groups: ["foreign_mod_item", "declaration_list"],
  rules: {
    use_declaration: importRule(/\buse\s+(?:\{\s*)?(?:::)?(\w+(?:::\w+)?)/),
    extern_crate_declaration: importRule(/crate\s+(\w+)/),
    function_item: makeLeafRule("function"),
    function_signature_item: makeLeafRule("function"),
    struct_item: makeLeafRule("struct"),
    enum_item: makeLeafRule("enum"),
    union_item: makeLeafRule("union"),
    type_item: makeLeafRule("type"),
    const_item: makeLeafRule("constant"),
    static_item: makeLeafRule("variable"),
    macro_definition: makeLeafRule("macro"),
    trait_item: makeContainerRule("trait"),
    mod_item: makeContainerRule("module"),
    impl_item: matchImplementation,
    macro_invocation: matchInvocation,
  },
};

/** Matches an `impl`, and names it by its type's plain name. The signature shows the trait. */
function matchImplementation(node: Node): Match[] {
  const type = node.childForFieldName("type");
  const name = (type?.descendantsOfType("type_identifier")[0] ?? type)?.text;
  return name ? [{ kind: "impl", name, head: node.startPosition.row, body: node.childForFieldName("body") }] : [];
}

function matchInvocation(node: Node): Match[] {
  const name = node.childForFieldName("macro")?.text;
  return name && isLong(node) ? [{ kind: "call", name: `${name}!`, head: node.startPosition.row }] : [];
}
