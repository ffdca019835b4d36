import wasm from "@tree-sitter-grammars/tree-sitter-hcl/tree-sitter-hcl.wasm" with { type: "file" };
import type { Node } from "web-tree-sitter";
import type { OutlineSource } from "../../source.ts";
import { findChildOfType, type Grammar, type Match, matchNamed, unquote } from "../grammar.ts";
import { measureMargin } from "../layout.ts";

/** A shorter block is read whole, so what it holds is not listed. */
const LONG_BLOCK = 40;
const HEREDOC = /^[^#]*<<-?(\w{1,80})$/;
const ONE_LINE_ATTRIBUTE = /^\s+[\w-]+\s*=.*[^\s{[(,?:]$/;

export const hcl: Grammar = {
  wasm,
  comment: /^(?:#|\/[/*]|\*)/,
  prepare: blankUnlistedLines,
  groups: ["body"],
  rules: { block: matchBlock, attribute: (node) => matchNamed("attribute", node.firstNamedChild) },
};

/** `resource "aws_s3_bucket" "logs"` is of kind `resource` and has the name `aws_s3_bucket.logs`. */
function matchBlock(node: Node): Match[] {
  const [type, ...labels] = node.namedChildren.filter((child) => ["identifier", "string_lit"].includes(child.type));
  if (!type) return [];
  const name = labels.map(unquote).join(".") || type.text;
  const kind = /^\w{1,40}$/.test(type.text) ? type.text : "block";
  return [{ kind, name, head: node.startPosition.row, body: findChildOfType(node, "body") }];
}

/** Blanks the lines that would not be listed, since this grammar is slow for each token. */
function blankUnlistedLines(source: OutlineSource): string {
  const lines = withoutHeredocs(source);
  let inLocals = false;
  for (const [row, line] of lines.entries()) {
    source.checkTime();
    const margin = measureMargin(line);
    if (margin === 0) inLocals = line.startsWith("locals");
    // The last line stays, to show how far a block that a window cuts off reaches.
    if (margin < 0 || row === lines.length - 1) continue;
    let next = row + 1;
    while (next < lines.length && (!lines[next]?.trim() || measureMargin(lines[next]) > margin)) next++;
    const isBracketed = /[{[]$/.test(line.trimEnd()) && /^\s*[}\]]/.test(lines[next] ?? "");
    if (isBracketed && (margin > 0 || (!inLocals && next - row < LONG_BLOCK))) lines.fill("", row + 1, next);
    else if (
      !inLocals &&
      ONE_LINE_ATTRIBUTE.test(line) &&
      !HEREDOC.test(line) &&
      !lines.slice(row + 1, next).join("")
    ) {
      lines[row] = "";
    }
  }
  return lines.join("\n");
}

function withoutHeredocs(source: OutlineSource): string[] {
  let marker: string | undefined;
  return source.lines.map((line) => {
    const isInside = marker !== undefined && line.trim() !== marker;
    if (!isInside) marker = HEREDOC.exec(line.trimEnd())?.[1];
    return isInside ? "" : line;
  });
}
