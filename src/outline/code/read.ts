import { parserFor } from "../../lib/parsers.ts";
import { type Section, type Source, type Structure, TooLarge } from "../source.ts";
import { type Definition, type Grammar, TYPE_KINDS } from "./grammar.ts";
import { IMPORTS_LABEL_LIMIT, joinImports } from "./imports.ts";
import { mend, type Parse } from "./mend.ts";
import { withTree } from "./parser.ts";
import { signatureOf } from "./signature.ts";
import { definitionsIn } from "./walk.ts";

/** Code whose lines are this wide on average is minified, and line ranges would not divide it. */
const MINIFIED_WIDTH = 1000;
/** Code is copied several times before it is parsed. */
const MAX_CODE_CHARACTERS = 2_000_000;

export async function readCode(grammar: Grammar, source: Source): Promise<Structure> {
  if (source.text.length / source.lines.length > MINIFIED_WIDTH) return { sections: [] };
  if (source.text.length > MAX_CODE_CHARACTERS) throw new TooLarge();
  const prepare = async (): Promise<string> => grammar.prepare?.(source) ?? source.text;
  const [parser, text] = await Promise.all([parserFor(grammar.wasm), prepare()]);
  const parse: Parse = (fragment, firstRow) =>
    withTree(parser, `${grammar.prologue?.(fragment) ?? ""}${fragment}\n`, source, (root) => ({
      definitions: definitionsIn(root, grammar, source, firstRow),
      damaged: root.hasError,
    }));

  const { definitions, damaged } = parse(text, 0);
  const lines = text.split("\n").slice(0, source.lines.length);
  const found = damaged ? mend(definitions, { grammar, lines, parse }) : definitions;
  return { sections: sectionsOf(withExtras(found, grammar.extras?.(source.lines) ?? []), undefined, grammar, source) };
}

/** Puts each extra among the members of whatever holds it. Those inside a function are dropped. */
function withExtras(definitions: Definition[], extras: Definition[]): Definition[] {
  if (extras.length === 0) return definitions;
  const isExtra = new Set(extras);
  const placed: Definition[] = [];
  const held = new Map<Definition, Definition[]>();
  for (const definition of [...definitions, ...extras].sort((a, b) => a.first - b.first)) {
    const holder = placed.at(-1);
    if (holder && isExtra.has(definition) && definition.last < holder.last) {
      held.get(holder)?.push(definition);
    } else {
      placed.push(definition);
      held.set(definition, []);
    }
  }
  return placed.map((each) => ({ ...each, members: each.members && withExtras(each.members, held.get(each) ?? []) }));
}

function sectionsOf(found: Definition[], parent: Definition | undefined, grammar: Grammar, source: Source): Section[] {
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
      first: kind === "imports" ? first : commentStart(source.lines, first, taken, grammar.comment),
      last,
      label: signatureOf(definition, source.lines, grammar),
      labelLimit: kind === "imports" ? IMPORTS_LABEL_LIMIT : undefined,
      children: sectionsOf(members, definition, grammar, source),
    };
  });
}

/** The first row of the comment that stands right above a row. Rows up to `taken` belong to something else. */
function commentStart(lines: string[], row: number, taken: number, comment: RegExp): number {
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
