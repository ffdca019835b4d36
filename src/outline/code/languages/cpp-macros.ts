import type { OutlineSource } from "../../source.ts";
import type { Definition } from "../grammar.ts";
import { keepNewlines, makeSkeleton } from "../skeleton.ts";
import { hasMembers, simplifyHead } from "./cpp-heads.ts";

/** Comments, then raw, plain and character literals. */
const NOISE =
  /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|\bR"(\w{0,16})\([\s\S]*?(?:\)\1"|$)|"[^"\\\n]*(?:\\[\s\S][^"\\\n]*)*"?|(?<!\d)'(?:\\.\w{0,8}|[^'\\\n])'/g;
/** Braces in the middle of a head, as in `Point() : x{0}, y{0} {` or a default argument. */
const INNER_BRACES = /\{(\s*)\}(?=\s*(?:[,){<>|&+?.]|:[^:]))/g;
/** The parameter declarations of a K&R function. */
const OLD_PARAMETERS = /(?<=\))(?:\s{1,200}\w[\w\s*,[\]]{0,200};){1,30}(?=\s*\{)/g;
const MAX_HEAD = 20_000;

/** A skeleton in which each declaration is cut down to what names it, because no grammar knows a project's macros. */
export function withoutMacros(source: OutlineSource): string {
  const skeleton = makeSkeleton(source, NOISE, hasMembers);
  // The statements are counted first, because a replacement holds all of its matches in memory at once.
  for (const _statement of skeleton.matchAll(/;/g)) source.countPart();
  return skeleton
    .replace(INNER_BRACES, "($1)")
    .replace(OLD_PARAMETERS, keepNewlines)
    .replace(/([^{};]*)([{};]|$)/g, (_, head: string, next: string, at: number, whole: string) => {
      source.checkTime();
      return head.length > MAX_HEAD ? keepNewlines(head) + next : simplifyHead(head, whole[at - 1], next);
    });
}

/** Each `#include`, and each `#define` apart from include guards and other bare flags. */
export function listDirectives(lines: string[]): Definition[] {
  const directives: Definition[] = [];
  for (let row = 0; row < lines.length; row++) {
    const header = /^\s*#\s*(?:include|import)\s*[<"]([^>"]+)/.exec(lines[row] as string)?.[1];
    if (header) directives.push({ kind: "imports", name: header, head: row, first: row, last: row, damaged: false });
    const name = /^\s*#\s*define\s+(\w+)\b\s*\S/.exec(lines[row] as string)?.[1];
    if (!name) continue;
    const first = row;
    while (lines[row]?.trimEnd().endsWith("\\")) row++;
    directives.push({ kind: "macro", name, head: first, first, last: row, damaged: false });
  }
  return directives;
}
