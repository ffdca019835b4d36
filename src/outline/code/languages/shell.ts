import wasm from "@vscode/tree-sitter-wasm/wasm/tree-sitter-bash.wasm" with { type: "file" };
import { type Grammar, HASH_COMMENT, type Match, matchNamed, matchVariable } from "../grammar.ts";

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
    function_definition: (node) =>
      matchNamed("function", node.childForFieldName("name")).map((match) => withLabel(match, "()")),
    variable_assignment: (node) =>
      node.startPosition.column === 0 ||
      (node.parent?.startPosition.column === 0 && node.parent.type === "declaration_command")
        ? matchVariable(node, node.childForFieldName("name")).map((match) => withLabel(match, ""))
        : [],
  },
};

/** Any bare word on a shell line can be a value, so only the name is shown. */
function withLabel(match: Match, suffix: string): Match {
  return { ...match, label: match.name + suffix };
}
