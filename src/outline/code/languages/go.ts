import wasm from "@vscode/tree-sitter-wasm/wasm/tree-sitter-go.wasm" with { type: "file" };
import type { Node } from "web-tree-sitter";
import { type Grammar, leaf, type Match, named, SLASH_COMMENT } from "../grammar.ts";

const KINDS: Record<string, string> = { struct_type: "struct", interface_type: "interface" };

export const go: Grammar = {
  wasm,
  comment: SLASH_COMMENT,
  wrappers: ["type_declaration"],
  rules: {
    function_declaration: leaf("function"),
    method_declaration: leaf("method"),
    type_spec: (node) => leaf(KINDS[node.childForFieldName("type")?.type ?? ""] ?? "type")(node),
    type_alias: leaf("type"),
    const_declaration: (node) => values("constant", node),
    var_declaration: (node) =>
      values("variable", node.firstNamedChild?.type === "var_spec_list" ? node.firstNamedChild : node),
    const_spec: leaf("constant"),
    var_spec: leaf("variable"),
  },
};

/** A group of values goes by its first name, and holds them all as members. */
function values(kind: string, group: Node): Match[] {
  const specs = group.namedChildren.filter((child) => child.type.endsWith("_spec"));
  return named(kind, specs[0]?.childForFieldName("name"), specs.length > 1 ? group : undefined);
}
