import wasm from "@vscode/tree-sitter-wasm/wasm/tree-sitter-bash.wasm" with { type: "file" };
import { type Grammar, HASH_COMMENT, leaf, variable } from "../grammar.ts";

export const shell: Grammar = {
  wasm,
  comment: HASH_COMMENT,
  wrappers: ["declaration_command", "redirected_statement"],
  groups: [
    "list",
    "compound_statement",
    "subshell",
    "if_statement",
    "elif_clause",
    "else_clause",
    "case_statement",
    "case_item",
  ],
  rules: {
    function_definition: leaf("function"),
    variable_assignment: (node) =>
      node.startPosition.column === 0 ||
      (node.parent?.startPosition.column === 0 && node.parent.type === "declaration_command")
        ? variable(node, node.childForFieldName("name"))
        : [],
  },
};
