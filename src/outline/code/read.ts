import { loadParser } from "../../lib/parsers.ts";
import { type OutlineSource, type Structure, TooLarge } from "../source.ts";
import type { Definition, Grammar } from "./grammar.ts";
import { type Parse, recoverDefinitions } from "./mend.ts";
import { withTree } from "./parser.ts";
import { toSections } from "./sections.ts";
import { listDefinitions } from "./walk.ts";

/** Code whose lines are this wide on average is minified, and line ranges would not divide it. */
const MINIFIED_WIDTH = 1000;
/** The size limit for code, which is copied several times before it is parsed. */
const MAX_CODE_CHARACTERS = 2_000_000;

export async function readCode(grammar: Grammar, source: OutlineSource): Promise<Structure> {
  if (source.text.length / source.lines.length > MINIFIED_WIDTH) return { sections: [] };
  if (source.text.length > MAX_CODE_CHARACTERS) throw new TooLarge();
  const prepare = async (): Promise<string> => grammar.prepare?.(source) ?? source.text;
  const [parser, text] = await Promise.all([loadParser(grammar.wasm), prepare()]);
  const parse: Parse = (fragment, firstRow) =>
    withTree(parser, `${grammar.prologue?.(fragment) ?? ""}${fragment}\n`, source, (root) => ({
      definitions: listDefinitions(root, grammar, source, firstRow),
      damaged: root.hasError,
    }));

  const { definitions, damaged } = parse(text, 0);
  const lines = text.split("\n").slice(0, source.lines.length);
  const found = damaged ? recoverDefinitions(definitions, { grammar, lines, parse }) : definitions;
  return { sections: toSections(withExtras(found, grammar.extras?.(source.lines) ?? []), undefined, grammar, source) };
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
