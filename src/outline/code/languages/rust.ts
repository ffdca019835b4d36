import wasm from "@vscode/tree-sitter-wasm/wasm/tree-sitter-rust.wasm" with { type: "file" };
import type { Node } from "web-tree-sitter";
import { container, type Grammar, isLong, leaf, type Match, SLASH_COMMENT } from "../grammar.ts";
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
    function_item: leaf("function"),
    function_signature_item: leaf("function"),
    struct_item: leaf("struct"),
    enum_item: leaf("enum"),
    union_item: leaf("union"),
    type_item: leaf("type"),
    const_item: leaf("constant"),
    static_item: leaf("variable"),
    macro_definition: leaf("macro"),
    trait_item: container("trait"),
    mod_item: container("module"),
    impl_item: implementation,
    macro_invocation: invocation,
  },
};

/** Matches an `impl`, and names it by its type's plain name. The signature shows the trait. */
function implementation(node: Node): Match[] {
  const type = node.childForFieldName("type");
  const name = (type?.descendantsOfType("type_identifier")[0] ?? type)?.text;
  return name ? [{ kind: "impl", name, head: node.startPosition.row, body: node.childForFieldName("body") }] : [];
}

function invocation(node: Node): Match[] {
  const name = node.childForFieldName("macro")?.text;
  return name && isLong(node) ? [{ kind: "call", name: `${name}!`, head: node.startPosition.row }] : [];
}
