import wasm from "@tree-sitter-grammars/tree-sitter-kotlin/tree-sitter-kotlin.wasm" with { type: "file" };
import type { Node } from "web-tree-sitter";
import {
  findChildOfType,
  type Grammar,
  isLong,
  type Match,
  matchNamed,
  matchVariable,
  SLASH_COMMENT,
} from "../grammar.ts";
import { importRule } from "../imports.ts";
import { blankLiterals } from "../literals.ts";
import { emptyBodies } from "../skeleton.ts";

const TYPE_HEAD =
  /(?<![:.\w])(?:class|interface|object)\b(?![\s\S]*\b(?:fun|init|get|set)\b(?! interface)\s*[\w(<`{]?[^:])/;

export const kotlin: Grammar = {
  wasm,
  comment: SLASH_COMMENT,
  classOpener: "class _ {",
  prepare: (source) =>
    emptyBodies(
      blankLiterals(source, { quote: /"""|"|'(?=\\|.')/, interpolation: "${", rawQuote: /^"""/ }),
      source,
      (head) => TYPE_HEAD.test(head),
    ),
  rules: {
    import: importRule(/(\w+(?:\.\*)?)`?[\s;]*$/),
    class_declaration: (node) =>
      matchType(node.children.some((each) => each.type === "interface") ? "interface" : "class", node),
    object_declaration: (node) => matchType("object", node),
    companion_object: (node) => [
      {
        kind: "object",
        name: node.childForFieldName("name")?.text ?? "Companion",
        head: node.startPosition.row,
        body: findBody(node),
      },
    ],
    function_declaration: (node) =>
      matchNamed("function", node.childForFieldName("name")).map((match) => ({
        ...match,
        name: match.name.replaceAll("`", ""),
      })),
    secondary_constructor: (node) => [
      {
        kind: "constructor",
        name: "constructor",
        head: (findChildOfType(node, "function_value_parameters") ?? node).startPosition.row,
      },
    ],
    anonymous_initializer: (node) => [{ kind: "initializer", name: "init", head: node.startPosition.row }],
    type_alias: (node) => matchNamed("type", node.childForFieldName("type")),
    property_declaration: (node) => matchVariable(node, findChildOfType(node, "variable_declaration")?.firstNamedChild),
    call_expression: matchBlock,
  },
};

function matchType(kind: string, node: Node): Match[] {
  return matchNamed(kind, node.childForFieldName("name"), findBody(node));
}

function findBody(node: Node): Node | undefined {
  return findChildOfType(node, "class_body", "enum_class_body");
}

/** A script's blocks, such as Gradle's `dependencies { … }`. */
function matchBlock(node: Node): Match[] {
  const name = /^[\w.]+/.exec(node.text)?.[0];
  const isListed = name && isLong(node) && node.startPosition.column === 0;
  return isListed ? [{ kind: "block", name, label: name, head: node.startPosition.row }] : [];
}
