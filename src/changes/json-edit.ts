/** Edits to a JSON file that keep every other byte, and that undo each other exactly. */
import type { Node } from "jsonc-parser";
import { UserError } from "../lib/errors.ts";
import { type JsonDialect, jsonTree } from "../lib/json.ts";
import { lineEnding } from "../lib/text.ts";

/** An empty container, by its depth along the edited path, and the white space that it held. */
export interface Blank {
  depth: number;
  gap: string;
}

/** The `depth` that is recorded for a file that held only white space. */
export const WHOLE_FILE = -1;

export function findAt(tree: Node, path: string[]): Node | undefined {
  return path.reduce<Node | undefined>(findMember, tree);
}

export function findMember(node: Node | undefined, key: string): Node | undefined {
  const properties = node?.type === "object" ? node.children : undefined;
  return properties?.findLast((property) => property.children?.[0]?.value === key)?.children?.[1];
}

/** Appends to the array at `path`, making whatever part of the path is missing. */
export function appendAt(name: string, text: string, path: string[], item: unknown): { text: string; blank?: Blank } {
  return addAt(name, text, path, findAt(jsonTree(name, text), path) ? item : [item]);
}

/** Adds a value at a path that is missing, or as an item to the array that is there. */
export function addAt(
  name: string,
  text: string,
  path: string[],
  item: unknown,
  dialect?: JsonDialect,
): { text: string; blank?: Blank } {
  let container = jsonTree(name, text, dialect);
  let depth = 0;
  for (const key of path) {
    const next = findMember(container, key);
    if (!next) break;
    container = next;
    depth++;
  }
  const [key, ...deeper] = path.slice(depth);
  if (container.type !== (key ? "object" : "array")) {
    const line = text.slice(0, container.offset).split("\n").length;
    throw new UserError(
      `${name}:${line}: ${path.slice(0, depth).join(".") || "the file"} must be ${key ? "an object" : "a list"}`,
    );
  }

  const value = deeper.reduceRight((inner, outer) => ({ [outer]: inner }), item);
  const eol = lineEnding(text);
  const unit = text.match(/^[ \t]+(?=[^\s*])/m)?.[0] ?? "  ";
  const label = key ? `${JSON.stringify(key)}:` : "";
  const inline = label + JSON.stringify(value);
  const indented = (indent: string): string =>
    `\n${label && `${label} `}${JSON.stringify(value, null, unit)}`.replaceAll("\n", eol + indent);

  const last = container.children?.at(-1);
  const [start, end] = findInnerRange(container);
  const outer = readIndent(text, container);
  if (last) {
    const ownLine = text.slice(container.offset, last.offset).includes("\n");
    const { comma, comments } = readTail(text, last, end);
    if (comments) {
      // A comment stays beside the value that it is about.
      const added = indented(ownLine ? readIndent(text, last) : outer + unit) + (comma === undefined ? "" : ",");
      const commented = replace(text, comments, comments, added);
      return { text: comma === undefined ? replace(commented, findEnd(last), findEnd(last), ",") : commented };
    }
    return {
      text: replace(text, findEnd(last), findEnd(last), `,${ownLine ? indented(readIndent(text, last)) : inline}`),
    };
  }
  const afterComments = start + text.slice(start, end).trimEnd().length;
  if (afterComments > start) {
    const lineEnd = findLineEnd(text, afterComments);
    const place = lineEnd ?? afterComments;
    return { text: replace(text, place, place, lineEnd ? indented(outer + unit) : inline) };
  }
  const compact = depth > 0 && !text.trim().includes("\n");
  const filled = compact ? inline : indented(outer + unit) + eol + outer;
  return { text: replace(text, start, end, filled), blank: { depth, gap: text.slice(start, end) } };
}

/** Takes a value out, and with it each container that it leaves empty, except the root and the one that was `blank`. */
export function removeValue(text: string, value: Node, blank?: Blank): string {
  const node = value.parent?.type === "property" ? value.parent : value;
  const container = node.parent;
  if (!container?.children) return text;
  const index = container.children.indexOf(node);
  const [previous, next] = [container.children[index - 1], container.children[index + 1]];
  const [start, end] = findInnerRange(container);
  const limit = next?.offset ?? end;
  // This is the text that would otherwise be removed with the member.
  const gap = previous
    ? text.slice(findEnd(previous), node.offset)
    : text.slice(start, node.offset) + text.slice(findEnd(node), limit);
  if (/[^\s,]/.test(gap)) return removeAmongComments(text, node, previous, limit);
  if (previous) return replace(text, findEnd(previous), findEnd(node), "");
  if (next) return replace(text, node.offset, next.offset, "");
  if (blank?.depth === measureDepth(container)) return replace(text, ...findInnerRange(container), blank.gap);
  return container.parent ? removeValue(text, container, blank) : replace(text, ...findInnerRange(container), "");
}

/** Takes out a member, its line and one comma, and leaves the comments on both sides. `limit` is where the next member starts. */
function removeAmongComments(text: string, node: Node, previous: Node | undefined, limit: number): string {
  const { comma } = readTail(text, node, limit);
  const bare = comma === undefined ? text : replace(text, comma, comma + 1, "");
  const lineStart = bare.slice(0, node.offset).search(/\r?\n[ \t]*$/);
  const hasOwnLine = lineStart >= 0 && findLineEnd(bare, findEnd(node));
  const rest = replace(bare, hasOwnLine ? lineStart : node.offset, findEnd(node), "");
  const earlier = comma === undefined && previous ? readTail(text, previous, node.offset).comma : undefined;
  return earlier === undefined ? rest : replace(rest, earlier, earlier + 1, "");
}

/** What follows a member, up to `limit`: where its comma is, and where its line ends if that has comments after it. */
function readTail(text: string, node: Node, limit: number): { comma?: number; comments?: number } {
  const tail = text.slice(findEnd(node), limit);
  // With the comments blanked out, a comma or a line break in one is not mistaken for the file's own.
  const masked = tail.replace(/\/\/[^\r\n]*|\/\*.*?\*\//gs, (comment) => "#".repeat(comment.length));
  const comma = masked.indexOf(",");
  const line = masked.match(/^[^\r\n]*#[^\r\n]*(?=[\r\n])/)?.[0];
  return {
    comma: comma < 0 ? undefined : findEnd(node) + comma,
    comments: line && comma < line.length ? findEnd(node) + line.length : undefined,
  };
}

/** Where the line ends, if only spaces follow this place. */
function findLineEnd(text: string, from: number): number | undefined {
  const spaces = text.slice(from).match(/^[ \t]*(?=[\r\n])/)?.[0];
  return spaces === undefined ? undefined : from + spaces.length;
}

export function withValue(text: string, node: Node, value: unknown): string {
  return replace(text, node.offset, findEnd(node), JSON.stringify(value));
}

export function withSourceAt(
  name: string,
  text: string,
  path: string[],
  source: string,
  dialect?: JsonDialect,
): string {
  const node = findAt(jsonTree(name, text, dialect), path);
  // The recorded source may come from an untrusted clone. Parsing it alone ensures that it adds no other keys.
  jsonTree(name, source, dialect);
  return node ? replace(text, node.offset, findEnd(node), source) : text;
}

function measureDepth({ parent }: Node): number {
  return parent ? measureDepth(parent) + Number(parent.type !== "property") : 0;
}

function findEnd(node: Node): number {
  return node.offset + node.length;
}

function findInnerRange(container: Node): [start: number, end: number] {
  return [container.offset + 1, findEnd(container) - 1];
}

function readIndent(text: string, node: Node): string {
  return text.slice(text.lastIndexOf("\n", node.offset) + 1).match(/^[ \t]*/)?.[0] ?? "";
}

function replace(text: string, start: number, end: number, put: string): string {
  return text.slice(0, start) + put + text.slice(end);
}
