import type { Node } from "web-tree-sitter";
import { countNewlines } from "../../lib/text.ts";
import { type OutlineSource, TooLarge } from "../source.ts";
import type { Definition, Grammar } from "./grammar.ts";

/** Nothing nested deeper than this is listed, which also bounds the stack. */
const MAX_NESTING = 40;
/** A limit on the nodes that are examined at one level, since each becomes an object in memory. */
const MAX_SIBLINGS = 30_000;
const DEFINITION_WEIGHT = 4;

/** The definitions in a tree. Function bodies are never entered, so few nodes cross from wasm. */
export function listDefinitions(root: Node, grammar: Grammar, source: OutlineSource, firstRow: number): Definition[] {
  const { rules, groups = [], wrappers = [], leads = [] } = grammar;
  const hasErrors = root.hasError;

  function inside(parent: Node, nesting: number): Definition[] {
    const definitions: Definition[] = [];
    let lead: number | undefined;
    if (parent.childCount > MAX_SIBLINGS) throw new TooLarge();
    for (const node of parent.namedChildren) {
      const { type } = node;
      if (type.endsWith("comment")) continue;
      const first = lead ?? node.startPosition.row;
      lead = leads.includes(type) ? first : undefined;
      if (type !== "ERROR" && !isKnown(type)) continue;
      for (const definition of at(node, type, node, first, nesting)) definitions.push(definition);
    }
    return definitions;
  }

  function at(node: Node, type: string, extent: Node, first: number, nesting: number): Definition[] {
    source.checkTime();
    if (nesting > MAX_NESTING) return [];
    if (wrappers.includes(type)) {
      const [only, another] = node.namedChildren.filter((child) => isKnown(child.type));
      if (another) return inside(node, nesting + 1);
      if (only) return at(only, only.type, extent, first, nesting + 1);
    }
    if (type === "ERROR" || groups.includes(type)) return inside(node, nesting + 1);
    return (rules[type]?.(node) ?? []).flatMap((found) => {
      if (!("kind" in found)) return at(found, found.type, found, found.startPosition.row, nesting + 1);
      const { kind, name, label, head, body } = found;
      source.countPart(DEFINITION_WEIGHT);
      return {
        kind,
        name,
        label,
        head: firstRow + head,
        first: firstRow + first,
        last: firstRow + (grammar.hasLooseEnds ? findLastCodeRow(extent) : findLastRow(extent)),
        damaged: hasErrors && extent.hasError,
        members: body ? inside(body, nesting + 1) : undefined,
      };
    });
  }

  function isKnown(type: string): boolean {
    return type in rules || wrappers.includes(type) || groups.includes(type);
  }

  return inside(root, 0);
}

function findLastRow({ endPosition: { row, column } }: Node): number {
  return column === 0 ? row - 1 : row;
}

/** The last row of a node, without the comments and blank lines that it ends in. */
function findLastCodeRow(node: Node): number {
  const code = node.children.findLast(({ type }) => !type.endsWith("comment")) ?? node;
  return code.startPosition.row + countNewlines(code.text.trimEnd());
}
