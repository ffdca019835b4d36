/** Our marked block in a user's text file. Its opening line carries a hash of its body, which reveals any edit. */
import type { Comment } from "../core/desired.ts";
import { lineEnding } from "../lib/text.ts";
import { hashText } from "./ownership.ts";

export const HASH_COMMENT: Comment = ["# ", ""];
export const HTML_COMMENT: Comment = ["<!-- ", " -->"];

const BLOCK =
  /(?:# |<!-- )token-optimizer:begin (\w+)(?: -->)?\r?\n([\s\S]*?)(?:# |<!-- )token-optimizer:end(?: -->)?(?:\r?\n)?/;

/** A byte-order mark and frontmatter count only at the very start of a file. */
const FILE_HEAD = /^\uFEFF?(?:---\r?\n[\s\S]{0,8192}?\n---\r?\n(?!$))?/;

export function inspectBlock(text: string): "absent" | "pristine" | "modified" {
  const [, hash, body = ""] = text.match(BLOCK) ?? [];
  if (!hash) return text.includes("token-optimizer:begin") ? "modified" : "absent";
  return hash === hashBody(body) ? "pristine" : "modified";
}

/** Replaces the block, or appends it. `body` is whole lines, or empty for a block that is switched off. */
export function withBlock(text: string, [open, close]: Comment, body: string): string {
  const eol = lineEnding(text);
  const block = `${open}token-optimizer:begin ${hashBody(body)}${close}\n${body}${open}token-optimizer:end${close}\n`;
  const written = block.replaceAll("\n", eol);
  if (BLOCK.test(text)) return text.replace(BLOCK, (old, hash) => (hash === hashBody(body) ? old : written));
  return text === "" ? written : text + eol + written;
}

export function withoutBlock(text: string): string {
  const match = text.match(BLOCK);
  if (match?.index === undefined) return text;
  const before = text.slice(0, match.index);
  const after = text.slice(match.index + match[0].length);
  const trimmed = before.replace(/\r?\n$/, "");
  // The newline that was added before the block must stay if it is all that now separates two lines.
  return after && trimmed && !trimmed.endsWith("\n") ? before + after : trimmed + after;
}

/** Moves the block as near to the start of the file as it can go. The text outside the block stays the same. */
export function withBlockFirst(text: string): string {
  const block = (text.match(BLOCK)?.[0] ?? "").replace(/(?<!\n)$/, lineEnding(text));
  return withoutBlock(text).replace(FILE_HEAD, (head) => head + block);
}

/** The number of bytes up to the end of the block, or 0 without one. */
export function findBlockEnd(text: string): number {
  const match = BLOCK.exec(text);
  return match ? Buffer.byteLength(text.slice(0, match.index) + match[0]) : 0;
}

function hashBody(body: string): string {
  return hashText(body).slice(0, 8);
}
