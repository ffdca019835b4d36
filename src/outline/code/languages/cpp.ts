import wasm from "@vscode/tree-sitter-wasm/wasm/tree-sitter-cpp.wasm" with { type: "file" };
import type { Node } from "web-tree-sitter";
import { type Grammar, isLong, type Match, matchNamed, SLASH_COMMENT } from "../grammar.ts";
import { listDirectives, withoutMacros } from "./cpp-macros.ts";

const KINDS: Record<string, string> = {
  class_specifier: "class",
  struct_specifier: "struct",
  union_specifier: "union",
  enum_specifier: "enum",
};

/** This grammar is used for C too. A `.h` file may be either, and what only C allows is gone from the skeleton. */
export const cpp: Grammar = {
  wasm,
  comment: SLASH_COMMENT,
  colon: "body",
  classOpener: "struct _ {",
  prepare: withoutMacros,
  extras: listDirectives,
  wrappers: ["template_declaration", "linkage_specification"],
  groups: ["declaration_list"],
  rules: {
    namespace_definition: (node) => [
      {
        kind: "namespace",
        name: node.childForFieldName("name")?.text ?? "(anonymous)",
        head: node.startPosition.row,
        body: node.childForFieldName("body"),
      },
    ],
    ...Object.fromEntries(Object.keys(KINDS).map((type) => [type, (node: Node) => matchType(node)])),
    function_definition: (node) => matchRoutine("function", node),
    declaration: matchDeclaration,
    field_declaration: matchDeclaration,
    type_definition: matchTypedef,
    alias_declaration: (node) => matchNamed("type", node.childForFieldName("name")),
    concept_definition: (node) => matchNamed("concept", node.childForFieldName("name")),
  },
};

/** Matches a function or method. The name node of a conversion operator includes its brackets, which are removed. */
function matchRoutine(kind: string, node: Node): Match[] {
  return matchNamed(kind, findDeclared(node).name).map((match) => ({
    ...match,
    name: match.name.replace(/( \w+)\(\)$/, "$1"),
  }));
}

function matchDeclaration(node: Node): Match[] {
  const { name, isFunction } = findDeclared(node);
  const type = matchType(node.childForFieldName("type"), name);
  if (type.length > 0) return type;
  if (isFunction) return matchRoutine("prototype", node);
  return isLong(node) && node.text.includes("=") ? matchNamed("variable", name) : [];
}

/** A struct's tag and each name that the typedef gives it are all ways to look for it. */
function matchTypedef(node: Node): Match[] {
  const names = node.childrenForFieldName("declarator");
  const types = matchType(node.childForFieldName("type"), names[0]);
  const aliases = names.filter((name) => name.text !== types[0]?.name);
  return [...types, ...aliases.flatMap((name) => matchNamed("type", name))];
}

/** A class, struct, union or enum with a body. One without a tag takes the name that it declares. */
function matchType(node: Node | null, declaredName?: Node | null): Match[] {
  const kind = KINDS[node?.type ?? ""];
  const body = kind && node?.childForFieldName("body");
  if (!node || !kind || !body) return [];
  const name = (node.childForFieldName("name") ?? declaredName)?.text ?? "(anonymous)";
  return [{ kind, name, head: node.startPosition.row, body: kind === "enum" ? undefined : body }];
}

function findDeclared(node: Node): { name: Node | null | undefined; isFunction: boolean } {
  const declarator = node.childForFieldName("declarator");
  const isFunction = declarator?.type === "function_declarator" || declarator?.type === "operator_cast";
  return {
    name: declarator?.childForFieldName("type")
      ? declarator
      : (declarator?.childForFieldName("declarator") ?? declarator),
    isFunction,
  };
}
