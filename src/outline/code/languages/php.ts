import wasm from "@vscode/tree-sitter-wasm/wasm/tree-sitter-php.wasm" with { type: "file" };
import { childOfType, container, type Grammar, isLong, leaf, named, SLASH_COMMENT } from "../grammar.ts";
import { importRule } from "../imports.ts";

export const php: Grammar = {
  wasm,
  comment: SLASH_COMMENT,
  classOpener: "class _ {",
  // Without an opening tag, a window that starts in code would be read as HTML.
  prologue: (fragment) => (/<\?(?:php|=)|\?>/.exec(fragment)?.[0].startsWith("<") ? "" : "<?php "),
  groups: [
    "compound_statement",
    "colon_block",
    "if_statement",
    "else_clause",
    "else_if_clause",
    "try_statement",
    "declare_statement",
  ],
  rules: {
    namespace_use_declaration: importRule(/^use\s+(?:function\s+|const\s+)?\\?(?:\w+\\)*(\w+)/),
    namespace_definition: (node) => {
      const body = node.childForFieldName("body");
      if (!body) return [];
      return node.childForFieldName("name") ? container("namespace")(node) : [body];
    },
    class_declaration: container("class"),
    interface_declaration: container("interface"),
    trait_declaration: container("trait"),
    enum_declaration: container("enum"),
    function_definition: leaf("function"),
    method_declaration: leaf("method"),
    const_declaration: (node) => named("constant", childOfType(node, "const_element")?.firstNamedChild),
    property_declaration: (node) =>
      isLong(node) ? named("property", childOfType(node, "property_element")?.firstNamedChild?.firstNamedChild) : [],
    expression_statement: (node) => {
      const name = node.firstNamedChild?.childForFieldName("left");
      return name?.type === "variable_name" && isLong(node) ? named("variable", name.firstNamedChild) : [];
    },
  },
};
