import { measureIndent, type OutlineSource } from "../source.ts";
import { COLUMN_SLACK, measureMargin } from "./layout.ts";

export interface BraceBlock {
  open: number;
  /** Where the block's closing brace is, or where a missing one belongs. */
  close: number;
  isClosed: boolean;
  hasMembers: boolean;
  /** The least and the most that the block's closing brace would be indented. */
  indents: [number, number];
}

/** Only this many characters of a head are examined. */
const MAX_HEAD = 2000;
/** The memory that each brace and semicolon takes, as a share of a part. */
const SIGN_WEIGHT = 0.2;

/** Pairs braces. When some are missing, as in a window or a broken file, indentation decides which. */
export function pairBraces(text: string, source: OutlineSource, hasMembers: (head: string) => boolean): BraceBlock[] {
  const isBalanced = hasBalancedBraces(text);
  const textEnd = text.trimEnd().length;
  const blocks: BraceBlock[] = [];
  const open: BraceBlock[] = [];
  let statement = 0;
  let statementIndent: number | undefined;
  let offset = 0;
  const abandonWhile = (isOver: (block: BraceBlock) => boolean): void => {
    while (open.length > 0 && isOver(open.at(-1) as BraceBlock)) (open.pop() as BraceBlock).close = statement;
  };
  for (const line of text.split("\n")) {
    const indent = measureMargin(line);
    if (indent >= 0 && !line.endsWith(":")) statementIndent ??= indent;
    for (const { 0: token, index } of line.matchAll(/[{};]/g)) {
      source.checkTime();
      source.countPart(SIGN_WEIGHT);
      const at = offset + index;
      const least = Math.min(statementIndent ?? indent, indent);
      const byLayout = !isBalanced && (token === "}" ? index === measureIndent(line) : statementIndent !== undefined);
      if (token === "}") {
        if (byLayout) abandonWhile((block) => block.indents[0] > indent + COLUMN_SLACK);
        const isStray = byLayout && indent > (open.at(-1)?.indents[1] ?? 0) + COLUMN_SLACK;
        if (!isStray) Object.assign(open.pop() ?? {}, { close: at, isClosed: true });
      } else if (byLayout) abandonWhile((block) => !block.hasMembers && block.indents[0] >= least);
      const head = text.slice(Math.max(statement, at - MAX_HEAD), at);
      // A brace at the very start of a window may open anything.
      if (token === "{" && (statement > 0 || head.trim())) {
        source.countPart();
        blocks.push({
          open: at,
          close: textEnd,
          isClosed: false,
          hasMembers: hasMembers(head),
          indents: [least, indent],
        });
        open.push(blocks.at(-1) as BraceBlock);
      }
      statement = at + 1;
      statementIndent = undefined;
    }
    offset += line.length + 1;
  }
  return blocks;
}

function hasBalancedBraces(text: string): boolean {
  let open = 0;
  for (const [brace] of text.matchAll(/[{}]/g)) {
    open += brace === "{" ? 1 : -1;
    if (open < 0) return false;
  }
  return open === 0;
}
