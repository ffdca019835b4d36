import wasm from "@vscode/tree-sitter-wasm/wasm/tree-sitter-go.wasm" with { type: "file" };
import type { Node } from "web-tree-sitter";
import { type Grammar, type Match, makeLeafRule, matchNamed, SLASH_COMMENT } from "../grammar.ts";
import { matchImports } from "../imports.ts";

const KINDS: Record<string, string> = { struct_type: "struct", interface_type: "interface" };

export const go: Grammar = {
  wasm,
  comment: SLASH_COMMENT,
  wrappers: ["type_declaration"],
  rules: {
    import_declaration: matchImportGroup,
    function_declaration: makeLeafRule("function"),
    method_declaration: makeLeafRule("method"),
    type_spec: (node) => makeLeafRule(KINDS[node.childForFieldName("type")?.type ?? ""] ?? "type")(node),
    type_alias: makeLeafRule("type"),
    const_declaration: (node) => matchValues("constant", node),
    var_declaration: (node) =>
      matchValues("variable", node.firstNamedChild?.type === "var_spec_list" ? node.firstNamedChild : node),
    const_spec: makeLeafRule("constant"),
    var_spec: makeLeafRule("variable"),
  },
};

/**
 * Matches imports. A package from outside the standard library is named by the last part of its path, as in the code.
 */
function matchImportGroup(node: Node): Match[] {
  const specs = node.text
    .replace(/\/\/.*|\/\*[\s\S]*?\*\//g, "")
    .slice("import".length)
    .matchAll(/(?:\b(\w+) +)?["`](.*?)["`]/g);
  const names = [...specs].map(([, alias, path = ""]) =>
    alias && alias !== "_" ? alias : path.replace(/^[^/]*\..*?\/(?=[^/]+(?:\/v\d+)?$)/, ""),
  );
  return matchImports(node, names);
}

/** Matches a group of values, which holds them as members and is named by the first and the last. */
function matchValues(kind: string, group: Node): Match[] {
  const specs = group.namedChildren.filter((child) => child.type.endsWith("_spec"));
  const [first, last] = [specs[0], specs.at(-1)].map((spec) => spec?.childForFieldName("name"));
  if (specs.length < 2) return matchNamed(kind, first);
  const name = `${first?.text}…${last?.text}`;
  const label = `${specs.length} ${kind}s, ${name}`;
  return [{ kind: "group", name, label, head: group.startPosition.row, body: group }];
}
