import { countNewlines } from "../../lib/text.ts";
import type { OutlineSource } from "../source.ts";
import { type BraceBlock, pairBraces } from "./braces.ts";

/**
 * Function bodies take most of a parse, and a preprocessor hides the syntax. So the grammars of the C family are
 * given a skeleton: no comments, strings, directives or function bodies, and every line still in its place.
 */
export function makeSkeleton(source: OutlineSource, noise: RegExp, hasMembers: (head: string) => boolean): string {
  const quiet = source.text.replace(noise, (match) => `${match[0] === "/" ? "" : '""'}${keepNewlines(match)}`);
  return emptyBodies(withoutDirectives(quiet), source, hasMembers);
}

/** Empties the braces that hold no members, in code that has no comments or strings left. */
export function emptyBodies(code: string, source: OutlineSource, hasMembers: (head: string) => boolean): string {
  return emptyBlocks(code, pairBraces(code, source, hasMembers));
}

export function keepNewlines(text: string): string {
  return "\n".repeat(countNewlines(text));
}

/** A line such as `U_NAMESPACE_END`, which needs no semicolon and so leaves no statement unfinished. */
const LONE_MACRO = /^\s*_*[A-Z][A-Z\d_]+(?:\s*\([^()]*\))?\s*$/;

interface Conditional {
  /** How many brackets the current branch has left open. */
  open: number;
  /** The branch ends in the middle of a statement, or an earlier one did. */
  isPartial: boolean;
  isSkipped: boolean;
}

/** Keeps every branch of an `#if`, except alternatives to a branch that holds only part of a statement. */
function withoutDirectives(text: string): string {
  const conditionals: Conditional[] = [];
  let continued = false;
  let skipped = 0;
  const lines = text.split("\n").map((line) => {
    const directive = continued ? "" : /^\s*#\s*(\w*)/.exec(line)?.[1];
    const current = conditionals.at(-1);
    continued = directive !== undefined && line.trimEnd().endsWith("\\");
    if (directive === undefined) {
      if (skipped > 0) return "";
      if (current && line.trim() && !LONE_MACRO.test(line)) {
        current.open += line.split(/[{(]/).length - line.split(/[})]/).length;
        current.isPartial = current.open !== 0 || !/(?:[;}]|\b(?:public|protected|private) ?:)$/.test(line.trimEnd());
      }
      return line;
    }
    if (directive.startsWith("if")) {
      const isSkipped = /\bif 0\s*$/.test(line);
      conditionals.push({ open: 0, isPartial: false, isSkipped });
      skipped += Number(isSkipped);
    } else if (current && /^(?:el|endif)/.test(directive)) {
      skipped -= Number(current.isSkipped);
      current.isSkipped = directive !== "endif" && current.isPartial;
      skipped += Number(current.isSkipped);
      if (directive === "endif") {
        conditionals.pop();
        const outer = conditionals.at(-1);
        if (outer) outer.open += current.open;
      }
    }
    return "";
  });
  return lines.join("\n");
}

function emptyBlocks(text: string, blocks: BraceBlock[]): string {
  let out = "";
  let copied = 0;
  for (const { open, close, isClosed, hasMembers } of blocks) {
    if (open < copied || hasMembers) continue;
    const inside = text.slice(open + 1, close);
    const lastLine = inside.slice(inside.lastIndexOf("\n") + 1);
    out +=
      text.slice(copied, open + 1) + keepNewlines(inside) + (/^\s*/.exec(lastLine)?.[0] ?? "") + (isClosed ? "" : "}");
    copied = close;
  }
  return out + text.slice(copied);
}
