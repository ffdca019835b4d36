import type { Source } from "../../source.ts";

/** A function this long is usually a module or a component, so the functions inside it are listed too. */
export const LONG_FUNCTION = 100;

const WHOLE_HEAD = /^(?:export )?(?:default )?(?:async )?function\b.*\)(?::.*[^:|&<,(\s])? \{$/;

/** Bodies take most of a parse, so the grammar is spared each top-level one whose layout leaves no doubt. */
export function hollow(source: Source): string {
  const lines = [...source.lines];
  for (const [row, line] of lines.entries()) {
    if (line.length > 300 || !WHOLE_HEAD.test(line)) continue;
    const following = lines.slice(row + 1, row + LONG_FUNCTION);
    const length = following.findIndex((next) => /^\S/.test(next));
    if (following[length] === "}" && isClosed(following.slice(0, length).join("\n")))
      lines.fill("", row + 1, row + 1 + length);
  }
  return lines.join("\n");
}

/** Otherwise the brace that follows it could be inside a template or a comment. */
function isClosed(body: string): boolean {
  return body.split("`").length % 2 === 1 && body.lastIndexOf("/*") <= body.lastIndexOf("*/");
}
