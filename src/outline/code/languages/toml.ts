import wasm from "@tree-sitter-grammars/tree-sitter-toml/tree-sitter-toml.wasm" with { type: "file" };
import type { Node } from "web-tree-sitter";
import { type Grammar, HASH_COMMENT, isLong, type Match } from "../grammar.ts";

export const toml: Grammar = {
  wasm,
  comment: HASH_COMMENT,
  continuation: /^(?!\[\[?[\w"'][^=,]*\]\s*(?:#|$))/,
  block: { head: /^/, closer: "" },
  hasLooseEnds: true,
  rules: {
    table: (node) => matchTable(node, (name) => `[${name}]`),
    table_array_element: (node) => matchTable(node, (name) => `[[${name}]]${findItemName(node)}`),
    pair: matchPair,
  },
};

function matchTable(node: Node, toLabel: (name: string) => string): Match[] {
  const name = readKey(node);
  return [{ kind: "table", name, label: toLabel(name), head: node.startPosition.row, body: node }];
}

/** The keys above the first table are all listed. Within a table only those with a long value are. */
function matchPair(node: Node): Match[] {
  const name = readKey(node);
  const isListed = isLong(node) || node.parent?.type === "document";
  return isListed ? [{ kind: "key", name, label: name, head: node.startPosition.row }] : [];
}

/** Reads a key, and hides any address in it, since an address can hold a password. */
function readKey(node: Node): string {
  return (node.firstNamedChild?.text ?? "").replace(/(?<=:\/\/)[^"']+/g, "…");
}

/** The items of an array of tables all have one header, so their `name` tells them apart. */
function findItemName(node: Node): string {
  const item = node.namedChildren.find((child) => child.type === "pair" && child.firstNamedChild?.text === "name");
  return /^["']([\w .@/-]+)["']$/.exec(item?.namedChild(1)?.text ?? "")?.[1]?.replace(/^/, " ") ?? "";
}
