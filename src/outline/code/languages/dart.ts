import wasm from "tree-sitter-dart-orchard/tree-sitter-dart_orchard.wasm" with { type: "file" };
import type { Node } from "web-tree-sitter";
import {
  findChildOfType,
  type Grammar,
  type Match,
  makeContainerRule,
  makeLeafRule,
  matchNamed,
  matchVariable,
  SLASH_COMMENT,
} from "../grammar.ts";
import { importRule } from "../imports.ts";

const LIBRARY = /^(?:import|export|part)\s+["'](?:package:)?([^"']+)/m;

export const dart: Grammar = {
  wasm,
  comment: SLASH_COMMENT,
  colon: "body",
  classOpener: "class _ {",
  leads: ["annotation"],
  wrappers: [
    "function_declaration",
    "method_declaration",
    "method_signature",
    "declaration",
    "static_final_declaration_list",
    "initialized_identifier_list",
  ],
  rules: {
    import_or_export: importRule(LIBRARY),
    part_directive: importRule(LIBRARY),
    class_definition: (node) =>
      matchNamed(
        "class",
        node.childForFieldName("name") ??
          findChildOfType(findChildOfType(node, "mixin_application_class"), "identifier"),
        node.childForFieldName("body"),
      ),
    mixin_declaration: (node) =>
      matchNamed("trait", findChildOfType(node, "identifier"), findChildOfType(node, "class_body")),
    extension_declaration: matchExtension,
    extension_type_declaration: matchExtension,
    enum_declaration: makeContainerRule("enum"),
    type_alias: matchAlias,
    function_signature: makeLeafRule("function"),
    getter_signature: makeLeafRule("function"),
    setter_signature: makeLeafRule("function"),
    operator_signature: (node) => [
      { kind: "method", name: /operator\s*[^\s(]+/.exec(node.text)?.[0] ?? "operator", head: node.startPosition.row },
    ],
    constructor_signature: matchConstructor,
    constant_constructor_signature: matchConstructor,
    factory_constructor_signature: matchConstructor,
    redirecting_factory_constructor_signature: matchConstructor,
    static_final_declaration: (node) => (isDeclared(node) ? matchNamed("constant", node.firstNamedChild) : []),
    initialized_identifier: (node) => (isDeclared(node) ? matchVariable(node, node.firstNamedChild) : []),
  },
};

/** In a window, a constructor's `: a = 1, b = 2` reads as variables, but no type or keyword stands before them. */
function isDeclared(node: Node): boolean {
  const before = node.parent?.previousSibling;
  return before?.type !== "ERROR" && before?.endPosition.row === node.startPosition.row;
}

function matchExtension(node: Node): Match[] {
  const name = node.childForFieldName("name")?.text ?? "extension";
  return [{ kind: "extension", name, head: node.startPosition.row, body: node.childForFieldName("body") }];
}

/** The name comes last before the `=`, or in the older form before the parameters. */
function matchAlias(node: Node): Match[] {
  const end = node.children.find(({ type }) => type === "=" || type === "formal_parameter_list")?.startIndex ?? 0;
  return matchNamed(
    "type",
    node.namedChildren.findLast(({ type, startIndex }) => type === "type_identifier" && startIndex < end),
  );
}

function matchConstructor(node: Node): Match[] {
  const name = /([\w$.]+)\s*\(/.exec(node.text)?.[1];
  return name ? [{ kind: "constructor", name, head: node.startPosition.row }] : [];
}
