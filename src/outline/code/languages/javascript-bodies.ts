import { measureIndent, type OutlineSource } from "../../source.ts";

/** A function this long is usually a module or a component, so the functions inside it are listed too. */
export const LONG_FUNCTION = 100;

const WHOLE_HEAD = /^(?:export )?(?:default )?(?:async )?function\b.*\)(?::.*[^:|&<,(\s])? \{$/;

const METHOD_HEAD =
  /^\s+(?!(?:if|for|while|switch|catch|with|else)\b|.*\bfunction\b)(?:[a-z]+ )*[\w$#]+\(.*\)(?::.*[^:|&<,(\s])? \{$/;
/** Matches an import's names, and a comment on a line of its own. Neither holds a sign that could end a template. */
const UNNEEDED = /(?<=^import )[\w$ ,{}*]+ from (?=["'])|^[ \t]*(?:\/\/[^`*\n]*|\/\*\*[^`*\n]*\*\/)$/gm;

/**
 * Blanks what no entry needs, and each function body whose indentation clearly shows its end, so that parsing is
 * quicker.
 */
export function blankBodies(source: OutlineSource): string {
  const lines = [...source.lines];
  for (const [row, line] of lines.entries()) {
    if (line.length > 300 || !line.endsWith("{") || !(WHOLE_HEAD.test(line) || METHOD_HEAD.test(line))) continue;
    source.checkTime();
    const indent = measureIndent(line);
    const following = lines.slice(row + 1, row + LONG_FUNCTION);
    const length = following.findIndex((next) => next !== "" && measureIndent(next) <= indent);
    if (following[length] === `${line.slice(0, indent)}}` && isClosed(following.slice(0, length).join("\n")))
      lines.fill("", row + 1, row + 1 + length);
  }
  return lines.join("\n").replace(UNNEEDED, "");
}

/** Whether a body leaves no template or comment open. If it does, the brace after it could be inside that. */
function isClosed(body: string): boolean {
  return body.split("`").length % 2 === 1 && body.lastIndexOf("/*") <= body.lastIndexOf("*/");
}
