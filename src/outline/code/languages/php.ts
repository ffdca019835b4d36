import wasm from "@vscode/tree-sitter-wasm/wasm/tree-sitter-php.wasm" with { type: "file" };
import {
  findChildOfType,
  type Grammar,
  isLong,
  makeContainerRule,
  makeLeafRule,
  matchNamed,
  SLASH_COMMENT,
} from "../grammar.ts";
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
      return node.childForFieldName("name") ? makeContainerRule("namespace")(node) : [body];
    },
    class_declaration: makeContainerRule("class"),
    interface_declaration: makeContainerRule("interface"),
    trait_declaration: makeContainerRule("trait"),
    enum_declaration: makeContainerRule("enum"),
    function_definition: makeLeafRule("function"),
    method_declaration: makeLeafRule("method"),
    const_declaration: (node) => matchNamed("constant", findChildOfType(node, "const_element")?.firstNamedChild),
    property_declaration: (node) =>
      isLong(node)
        ? matchNamed("property", findChildOfType(node, "property_element")?.firstNamedChild?.firstNamedChild)
        : [],
    expression_statement: (node) => {
      const name = node.firstNamedChild?.childForFieldName("left");
      return name?.type === "variable_name" && isLong(node) ? matchNamed("variable", name.firstNamedChild) : [];
    },
  },
};
