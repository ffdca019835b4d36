import wasm from "@tree-sitter-grammars/tree-sitter-hcl/tree-sitter-hcl.wasm" with { type: "file" };
import type { Node } from "web-tree-sitter";
import { childOfType, type Grammar, isLong, type Match, named, unquoted } from "../grammar.ts";

export const hcl: Grammar = {
  wasm,
  comment: /^(?:#|\/[/*]|\*)/,
  groups: ["body"],
  rules: { block, attribute },
};

/** `resource "aws_s3_bucket" "logs"` is of kind `resource` and has the name `aws_s3_bucket.logs`. */
function block(node: Node): Match[] {
  const [type, ...labels] = node.namedChildren.filter((child) => ["identifier", "string_lit"].includes(child.type));
  if (!type) return [];
  const name = labels.map(unquoted).join(".") || type.text;
  const kind = /^\w{1,40}$/.test(type.text) ? type.text : "block";
  return [{ kind, name, head: node.startPosition.row, body: childOfType(node, "body") }];
}

/** Locals and a variables file's settings are definitions. Other attributes are listed only when they are long. */
function attribute(node: Node): Match[] {
  const owner = isLong(node) ? undefined : node.parent?.parent;
  const isListed = owner?.type !== "block" || owner.firstNamedChild?.text === "locals";
  return isListed ? named("attribute", node.firstNamedChild) : [];
}
