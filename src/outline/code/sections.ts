import type { OutlineSection, OutlineSource } from "../source.ts";
import { type Definition, type Notation, TYPE_KINDS } from "./grammar.ts";
import { IMPORTS_LABEL_LIMIT, joinImports } from "./imports.ts";
import { renderSignature } from "./signature.ts";

/** Gives each definition its label, and its range with the comment above it. */
export function toSections(
  found: Definition[],
  parent: Definition | undefined,
  notation: Notation,
  source: OutlineSource,
): OutlineSection[] {
  const definitions = joinImports(found);
  return definitions.map((definition, index) => {
    source.checkTime();
    const { name, kind, first, last, members = [] } = definition;
    const taken = definitions[index - 1]?.last ?? parent?.head ?? -1;
    const isMethod = kind === "function" && TYPE_KINDS.includes(parent?.kind ?? "");
    return {
      name,
      kind: isMethod ? "method" : kind,
      // The comment above the imports is about the file.
      first: kind === "imports" ? first : findCommentStart(source.lines, first, taken, notation.comment),
      last,
      label: renderSignature(definition, source.lines, notation),
      labelLimit: kind === "imports" ? IMPORTS_LABEL_LIMIT : undefined,
      children: toSections(members, definition, notation, source),
    };
  });
}

/** The first row of the comment that stands right above a row. Rows up to `taken` belong to something else. */
function findCommentStart(lines: string[], row: number, taken: number, comment: RegExp): number {
  const hasBlocks = comment.test("/*");
  let first = row;
  while (first - 1 > taken) {
    let above = first - 1;
    if (hasBlocks && lines[above]?.trimEnd().endsWith("*/")) {
      while (above - 1 > taken && !lines[above]?.includes("/*")) above--;
    }
    if (!comment.test(lines[above]?.trimStart() ?? "")) break;
    first = above;
  }
  return first;
}
