import wasm from "@vscode/tree-sitter-wasm/wasm/tree-sitter-cpp.wasm" with { type: "file" };
import type { Node } from "web-tree-sitter";
import { type Grammar, isLong, type Match, named, SLASH_COMMENT } from "../grammar.ts";
import { macrosIn, withoutMacros } from "./cpp-macros.ts";

const TYPE_KINDS: Record<string, string> = {
  class_specifier: "class",
  struct_specifier: "struct",
  union_specifier: "union",
  enum_specifier: "enum",
};

/** Serves C too: a `.h` file may be either, and what only C allows is gone from the skeleton. */
export const cpp: Grammar = {
  wasm,
  comment: SLASH_COMMENT,
  classOpener: "struct _ {",
  prepare: withoutMacros,
  extras: macrosIn,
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
    ...Object.fromEntries(Object.keys(TYPE_KINDS).map((type) => [type, (node: Node) => typeIn(node)])),
    function_definition: (node) => named("function", declared(node).name),
    declaration,
    field_declaration: declaration,
    type_definition: typedef,
    alias_declaration: (node) => named("type", node.childForFieldName("name")),
    concept_definition: (node) => named("concept", node.childForFieldName("name")),
  },
};

function declaration(node: Node): Match[] {
  const { name, isFunction } = declared(node);
  const type = typeIn(node.childForFieldName("type"), name);
  if (type.length > 0) return type;
  if (isFunction) return named("prototype", name);
  return isLong(node) && node.text.includes("=") ? named("variable", name) : [];
}

function typedef(node: Node): Match[] {
  const { name } = declared(node);
  const [type] = typeIn(node.childForFieldName("type"), name);
  // Code uses the typedef's name, and the signature still shows the tag.
  return type && name ? [{ ...type, name: name.text }] : named("type", name);
}

/** A class, struct, union or enum with a body. One without a tag takes the name that it declares. */
function typeIn(node: Node | null, declaredName?: Node): Match[] {
  const kind = TYPE_KINDS[node?.type ?? ""];
  const body = kind && node?.childForFieldName("body");
  if (!node || !kind || !body) return [];
  const tag = node.childForFieldName("name");
  const name = (tag ? plainName(tag) : declaredName)?.text ?? "(anonymous)";
  return [{ kind, name, head: node.startPosition.row, body: kind === "enum" ? undefined : body }];
}

/** The name at the centre of a declarator, and whether it is a function and not a pointer to one. */
function declared(node: Node): { name: Node | undefined; isFunction: boolean } {
  let inner = node.childForFieldName("declarator");
  let isFunction = false;
  while (inner?.type.endsWith("_declarator")) {
    if (inner.type === "function_declarator") isFunction = true;
    else if (inner.type === "pointer_declarator") isFunction = false;
    inner = inner.childForFieldName("declarator") ?? inner.lastNamedChild;
  }
  const name = inner ? plainName(inner) : undefined;
  return { name, isFunction: isFunction || name?.type === "operator_cast" };
}

function plainName(node: Node): Node {
  let name = node;
  for (let inner = name.childForFieldName("name"); inner; inner = name.childForFieldName("name")) name = inner;
  return name;
}
