import wasm from "tree-sitter-scala/tree-sitter-scala.wasm" with { type: "file" };
import type { Node } from "web-tree-sitter";
import { container, type Grammar, leaf, type Match, SLASH_COMMENT, variable } from "../grammar.ts";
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
    package_clause: (node) => (node.childForFieldName("body") ? container("namespace")(node) : []),
    package_object: container("object"),
    object_definition: container("object"),
    class_definition: container("class"),
    trait_definition: container("trait"),
    enum_definition: container("enum"),
    given_definition: given,
    extension_definition: (node) => [
      { kind: "extension", name: "extension", head: node.startPosition.row, body: node },
    ],
    function_definition: leaf("function"),
    function_declaration: leaf("function"),
    type_definition: leaf("type"),
    val_definition: value,
    var_definition: value,
  },
};

function given(node: Node): Match[] {
  const name = node.childForFieldName("name")?.text ?? "given";
  return [{ kind: "given", name, head: node.startPosition.row }];
}

function value(node: Node): Match[] {
  const name = node.childForFieldName("pattern");
  return name?.type === "identifier" ? variable(node, name) : [];
}
