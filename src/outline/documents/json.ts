import { attempt } from "../../lib/errors.ts";
import { countNewlines, plural } from "../../lib/text.ts";
import { type OutlineSection, type OutlineSource, type Structure, TooLarge } from "../source.ts";
import { readJsonLines } from "./json-lines.ts";

interface JsonNode {
  key: string | undefined;
  /** The opening bracket, or nothing for a scalar. */
  bracket: "{" | "[" | undefined;
  first: number;
  last: number;
  closed: boolean;
  children: JsonNode[];
}

/**
 * The text is tokenised and not parsed, so that comments, trailing commas and a window that starts anywhere all work.
 */
const TOKEN =
  /"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|'[^'\\\n]*(?:\\.[^'\\\n]*)*'?|\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|[{}[\]:\n]|[^\s{}[\]:,"/]+/g;
const MAX_DEPTH = 2;
/** Below the second level, only values of at least this many lines are listed. */
const LARGE = 8;
const MAX_ITEMS = 20;
/** Keys count as values too. */
const MAX_VALUES = 200_000;

export function readJson(source: OutlineSource): Structure {
  const values = parseNodes(source);
  const [root] = values;
  if (root?.bracket && root.key === undefined && values.length === 1) {
    if (root.first === root.last) return { sections: [] };
    const sections = root.bracket === "[" ? listItems(root, 0) : toSections(values[0]?.children ?? [], 0);
    return { sections, summary: describeShape(root) };
  }
  const isRecord = (value: JsonNode): boolean => value.key === undefined && value.first === value.last;
  if (source.firstLine === 1 && values.every(isRecord)) return readJsonLines(source);
  return { sections: toSections(values, 0) };
}

function parseNodes(source: OutlineSource): JsonNode[] {
  const roots: JsonNode[] = [];
  const open: JsonNode[] = [];
  let row = 0;
  let count = 0;
  let previous = "";
  let key: { name: string; row: number } | undefined;
  for (const [token] of source.text.matchAll(TOKEN)) {
    source.checkTime();
    const siblings = open.at(-1)?.children ?? roots;
    if (token === "\n" || token[0] === "/") {
      row += countNewlines(token);
      continue;
    }
    if (token === ":") {
      // The scalar before a colon turns out to be a key, unless it is a key's value or a list's item.
      const scalar = siblings.at(-1);
      if (!scalar || scalar.bracket || scalar.key !== undefined || open.at(-1)?.bracket === "[") continue;
      const name = previous.includes("\\") ? attempt(() => String(JSON.parse(previous))) : undefined;
      key = { name: name ?? previous.replace(/^["']|["']$/g, ""), row: siblings.pop()?.first ?? row };
    } else if (token === "}" || token === "]") {
      Object.assign(open.pop() ?? {}, { last: row, closed: true });
    } else {
      const bracket = token === "{" || token === "[" ? token : undefined;
      const last = bracket ? source.lines.length - 1 : row;
      const value: JsonNode = { key: key?.name, bracket, first: key?.row ?? row, last, closed: !bracket, children: [] };
      if (++count > MAX_VALUES) throw new TooLarge();
      siblings.push(value);
      if (bracket) open.push(value);
      key = undefined;
    }
    previous = token;
  }
  return roots;
}

function toSections(values: JsonNode[], depth: number): OutlineSection[] {
  const least = depth > 1 ? LARGE : depth;
  return values.flatMap((value) => {
    const { key, bracket, first, last } = value;
    if (last - first < least || (key === undefined && !bracket)) return [];
    const name = key === undefined ? "item" : key || '""';
    const label = bracket ? `${name}: ${describeShape(value)}` : name;
    return [
      { name, kind: key === undefined ? "item" : "key", first, last, label, children: listChildren(value, depth) },
    ];
  });
}

function listChildren(value: JsonNode, depth: number): OutlineSection[] {
  if (depth >= MAX_DEPTH) return [];
  if (value.bracket === "{") return toSections(value.children, depth + 1);
  return value.last - value.first > LARGE * MAX_ITEMS ? listItems(value, depth + 1) : [];
}

/** An array's items, or even runs of them where there are many. */
function listItems({ children }: JsonNode, depth: number): OutlineSection[] {
  const step = children.length > MAX_ITEMS ? Math.ceil(children.length / (MAX_ITEMS / 2)) : 1;
  const sections: OutlineSection[] = [];
  for (let index = 0; index < children.length; index += step) {
    const end = Math.min(index + step, children.length) - 1;
    const item = children[index] as JsonNode;
    const name = end > index ? `[${index}..${end}]` : `[${index}]`;
    const label = step === 1 && item.bracket ? `${name}: ${describeShape(item)}` : name;
    const last = (children[end] as JsonNode).last;
    const inner = step === 1 ? listChildren(item, depth) : [];
    sections.push({ name, kind: "item", first: item.first, last, label, children: inner });
  }
  return sections;
}

function describeShape({ bracket, children, closed }: JsonNode): string {
  const bound = closed ? "" : "at least ";
  if (bracket === "{") return `object, ${bound}${plural(children.length, "key")}`;
  const keys = new Set(children.flatMap((item) => item.children.flatMap((child) => child.key ?? [])));
  const fields = keys.size > 0 ? ` with keys ${[...keys].join(", ")}` : "";
  return `array, ${bound}${plural(children.length, "item")}${fields}`;
}
