import wasm from "tree-sitter-scala/tree-sitter-scala.wasm" with { type: "file" };
import type { Node } from "web-tree-sitter";
import { type Grammar, type Match, makeContainerRule, makeLeafRule, matchVariable, SLASH_COMMENT } from "../grammar.ts";
import { importRule } from "../imports.ts";
import { blankLiterals, type StringSyntax } from "../literals.ts";

const STRINGS: StringSyntax = { quote: /"""|"|'(?=\\|.')/, rawQuote: /^"""/, interpolation: "${", needsPrefix: true };

export const scala: Grammar = {
  wasm,
  comment: SLASH_COMMENT,
  continuation: /^(?:[)\]{}.,:=|&]|(?:extends|with|derives|else|catch|finally|yield|end)\b)/,
  prepare: (source) => blankLiterals(source, STRINGS),
  hasLooseEnds: true,
  block: { head: /(?:[{:=]|\bwith|\{ *\w+(?::.*)? =>)\s*(?:\/\/.*)?$/, closer: "  ???" },
  rules: {
    import_declaration: importRule(/^import\s+(?:\w+\.)*?((?:\w+\.)?\w+)(?:\.[{_*]|\s|,|$)/),
    package_clause: (node) => (node.childForFieldName("body") ? makeContainerRule("namespace")(node) : []),
    package_object: makeContainerRule("object"),
    object_definition: makeContainerRule("object"),
    class_definition: makeContainerRule("class"),
    trait_definition: makeContainerRule("trait"),
    enum_definition: makeContainerRule("enum"),
    given_definition: matchGiven,
    extension_definition: (node) => [
      { kind: "extension", name: "extension", head: node.startPosition.row, body: node },
    ],
    function_definition: makeLeafRule("function"),
    function_declaration: makeLeafRule("function"),
    type_definition: makeLeafRule("type"),
    val_definition: matchValue,
    var_definition: matchValue,
  },
};

function matchGiven(node: Node): Match[] {
  const name = node.childForFieldName("name")?.text ?? "given";
  return [{ kind: "given", name, head: node.startPosition.row }];
}

function matchValue(node: Node): Match[] {
  const name = node.childForFieldName("pattern");
  return name?.type === "identifier" ? matchVariable(node, name) : [];
}
