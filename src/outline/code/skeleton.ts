import { countNewlines, indentOf } from "../source.ts";

/**
 * The grammars of C, C++ and C# are the slowest to load and to run, and the preprocessor hides their syntax. So they
 * are given a skeleton: no comments, strings, directives or function bodies, and every line still in its place.
 */
export function skeletonOf(text: string, noise: RegExp, hasMembers: (head: string) => boolean): string {
  const quiet = text.replace(noise, (match) => `${match[0] === "/" ? "" : '""'}${newlinesOf(match)}`);
  const code = withoutDirectives(quiet);
  return hollow(code, blocksOf(code, hasMembers));
}

export function newlinesOf(text: string): string {
  return "\n".repeat(countNewlines(text));
}

interface Conditional {
  /** Brackets that the current branch has left open. */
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
      if (current && line.trim()) {
        current.open += line.split(/[{(]/).length - line.split(/[})]/).length;
        current.isPartial = current.open !== 0 || !/[;}]$/.test(line.trimEnd());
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

interface Block {
  open: number;
  close?: number;
  hasMembers: boolean;
  /** The least and the most that its closing brace would be indented. */
  indents: [number, number];
}

function hollow(text: string, blocks: Block[]): string {
  let out = "";
  let copied = 0;
  for (const { open, close, hasMembers } of blocks) {
    if (open < copied || close === undefined || hasMembers) continue;
    const inside = text.slice(open + 1, close);
    const lastLine = inside.slice(inside.lastIndexOf("\n") + 1);
    out += text.slice(copied, open + 1) + newlinesOf(inside) + (lastLine.trim() ? " " : lastLine);
    copied = close;
  }
  return out + text.slice(copied);
}

/** Pairs braces. When some are missing, as in a window or a broken file, indentation decides which. */
function blocksOf(text: string, hasMembers: (head: string) => boolean): Block[] {
  const isBalanced = text.split("{").length === text.split("}").length;
  const blocks: Block[] = [];
  const open: Block[] = [];
  let statement = 0;
  let statementIndent: number | undefined;
  let offset = 0;
  for (const line of text.split("\n")) {
    const indent = indentOf(line);
    if (indent >= 0 && !line.endsWith(":")) statementIndent ??= indent;
    for (const { 0: token, index } of line.matchAll(/[{};]/g)) {
      const at = offset + index;
      if (token === "{") {
        const head = text.slice(Math.max(statement, at - 2000), at);
        const block: Block = {
          open: at,
          hasMembers: hasMembers(head),
          indents: [Math.min(statementIndent ?? indent, indent), indent],
        };
        // Code that is indented no further than the function above is not part of it.
        const outer = open.at(-1);
        if (!isBalanced && outer && !outer.hasMembers && block.indents[0] <= outer.indents[0]) open.pop();
        blocks.push(block);
        open.push(block);
      } else if (token === "}") {
        const byLayout = !isBalanced && index === indent;
        while (byLayout && (open.at(-1)?.indents[0] ?? 0) > indent) open.pop();
        const block = open.at(-1);
        if (block && !(byLayout && indent > block.indents[1])) (open.pop() as Block).close = at;
      }
      statement = at + 1;
      statementIndent = undefined;
    }
    offset += line.length + 1;
  }
  return blocks;
}
