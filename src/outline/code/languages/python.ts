import wasm from "@vscode/tree-sitter-wasm/wasm/tree-sitter-python.wasm" with { type: "file" };
import type { Node } from "web-tree-sitter";
import { type Grammar, HASH_COMMENT, type Match, makeContainerRule, matchNamed, matchVariable } from "../grammar.ts";
import { importRule, matchImports } from "../imports.ts";

export const python: Grammar = {
  wasm,
  comment: HASH_COMMENT,
  colon: "body",
  block: { head: /:\s*(?:#.*)?$|^\s*(?:async )?(?:def|class) .*\)$/, closer: "" },
  wrappers: ["decorated_definition", "expression_statement"],
  groups: [
    "block",
    "if_statement",
    "elif_clause",
    "else_clause",
    "try_statement",
    "except_clause",
    "finally_clause",
    "with_statement",
  ],
  rules: {
    import_statement: (node) =>
      matchImports(
        node,
        node.childrenForFieldName("name").map(({ text }) => text.split(/\s/)[0] as string),
      ),
    import_from_statement: importRule(/^from\s*([\w.]+)/),
    future_import_statement: importRule(/(__future__)/),
    class_definition: makeContainerRule("class"),
    function_definition: (node) => matchNamed("function", node.childForFieldName("name")),
    type_alias_statement: (node) => matchNamed("type", node.firstNamedChild?.descendantsOfType("identifier")[0]),
    assignment: matchAssignment,
  },
};

function matchAssignment(node: Node): Match[] {
  const name = node.childForFieldName("left");
  if (name?.type !== "identifier") return [];
  return node.childForFieldName("right")?.type === "lambda" ? matchNamed("function", name) : matchVariable(node, name);
}
