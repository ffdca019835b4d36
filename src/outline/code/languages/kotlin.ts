import wasm from "@tree-sitter-grammars/tree-sitter-kotlin/tree-sitter-kotlin.wasm" with { type: "file" };
import type { Node } from "web-tree-sitter";
import { childOfType, type Grammar, isLong, type Match, named, SLASH_COMMENT, variable } from "../grammar.ts";
import { importRule } from "../imports.ts";
import { blankLiterals } from "../literals.ts";
import { hollowBodies } from "../skeleton.ts";

const TYPE_HEAD =
  /(?<![:.\w])(?:class|interface|object)\b(?![\s\S]*\b(?:fun|init|get|set)\b(?! interface)\s*[\w(<`{]?[^:])/;

export const kotlin: Grammar = {
  wasm,
  comment: SLASH_COMMENT,
  classOpener: "class _ {",
  prepare: (source) =>
    hollowBodies(
      blankLiterals(source, { quote: /"""|"|'(?=\\|.')/, interpolation: "${", rawQuote: /^"""/ }),
      source,
      (head) => TYPE_HEAD.test(head),
    ),
  rules: {
    import: importRule(/(\w+(?:\.\*)?)`?[\s;]*$/),
    class_declaration: (node) =>
      type(node.children.some((each) => each.type === "interface") ? "interface" : "class", node),
    object_declaration: (node) => type("object", node),
    companion_object: (node) => [
      {
        kind: "object",
        name: node.childForFieldName("name")?.text ?? "Companion",
        head: node.startPosition.row,
        body: bodyOf(node),
      },
    ],
    function_declaration: (node) =>
      named("function", node.childForFieldName("name")).map((match) => ({
        ...match,
        name: match.name.replaceAll("`", ""),
      })),
    secondary_constructor: (node) => [
      {
        kind: "constructor",
        name: "constructor",
        head: (childOfType(node, "function_value_parameters") ?? node).startPosition.row,
      },
    ],
    anonymous_initializer: (node) => [{ kind: "initializer", name: "init", head: node.startPosition.row }],
    type_alias: (node) => named("type", node.childForFieldName("type")),
    property_declaration: (node) => variable(node, childOfType(node, "variable_declaration")?.firstNamedChild),
    call_expression: block,
  },
};

function type(kind: string, node: Node): Match[] {
  return named(kind, node.childForFieldName("name"), bodyOf(node));
}

function bodyOf(node: Node): Node | undefined {
  return childOfType(node, "class_body", "enum_class_body");
}

/** A script's blocks, such as Gradle's `dependencies { … }`. */
function block(node: Node): Match[] {
  const name = /^[\w.]+/.exec(node.text)?.[0];
  const isListed = name && isLong(node) && node.startPosition.column === 0;
  return isListed ? [{ kind: "block", name, label: name, head: node.startPosition.row }] : [];
}
