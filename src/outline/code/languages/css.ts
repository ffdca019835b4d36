import wasm from "@vscode/tree-sitter-wasm/wasm/tree-sitter-css.wasm" with { type: "file" };
import type { Node } from "web-tree-sitter";
import { findChildOfType, type Grammar, type Match } from "../grammar.ts";
import { importRule } from "../imports.ts";

const STRING_OR_COMMENT = /\/\*[\s\S]*?(?:\*\/|$)|\\.|"[^"\n]*"|'[^'\n]*'/g;
/** What can hold a value in a selector or a condition: strings, addresses and an attribute's value. */
const HIDDEN = /"(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])*'?|(?<=url\()[^)]+|(?<=[^<>\s]=)[^\]]+/g;

export const css: Grammar = {
  wasm,
  comment: /^\/\*/,
  continuation: /^[){}]/,
  prepare: ({ text }) =>
    text.replace(STRING_OR_COMMENT, (found) => (found[0] === "/" ? found.replace(/[^\n]+/g, "") : found)),
  rules: {
    import_statement: importRule(/^@import\s*(?:url\(\s*)?["']?([^"')\s;]+)/),
    rule_set: (node) => matchBlock("rule", node),
    ...Object.fromEntries(
      ["media_statement", "supports_statement", "scope_statement", "keyframes_statement", "at_rule"].map((type) => [
        type,
        (node: Node) => matchBlock("at-rule", node),
      ]),
    ),
  },
};

/** Matches a block, and names it by the text before its brace. */
function matchBlock(kind: string, node: Node): Match[] {
  const body = findChildOfType(node, "block", "keyframe_block_list");
  if (!body) return [];
  const name = node.text.slice(0, Math.min(body.startIndex - node.startIndex, 1000)).replace(HIDDEN, "…");
  return [{ kind, name, label: name, head: node.startPosition.row, body }];
}
