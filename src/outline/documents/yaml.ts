import { plural } from "../../lib/text.ts";
import { measureIndent, type OutlineSection, type OutlineSource, type Structure } from "../source.ts";

/** A key or a list item. Read from indentation alone, so that templates and windows, which do not parse, work too. */
interface YamlBlock {
  /** Undefined for a list item. */
  key: string | undefined;
  value: string;
  column: number;
  first: number;
  last: number;
  children: YamlBlock[];
}

const KEY = /^(?:"([^"]*)"|'([^']*)'|([^\s"'#[{|>*&!](?:(?!\s#|["']).)*?))[ \t]{0,40}:(?:\s|$)/;
const ITEM_NAMES = ["name", "id", "uses", "alert", "record", "job_name", "task"];
/** An `id` may be data, so it names an item only when it is spelt in words, as a hook's or a step's is. */
const WORDS = /^[a-z]{1,15}(?:[-_.][a-z]{1,15})*\d?$/;
const MAX_DEPTH = 3;
/** Below the second level, only blocks of at least this many lines are listed. */
const LARGE = 8;

export function readYaml(source: OutlineSource): Structure {
  const documents = parseDocuments(source).filter((document) => document.children.length > 0);
  const [only] = documents;
  if (only && documents.length === 1 && !findResource(only)) return { sections: toSections(only, 0) };
  const sections = documents.map((document, index) => {
    const { first, last } = document;
    const { kind, name } = findResource(document) ?? {
      kind: "document",
      name: source.firstLine === 1 ? String(index + 1) : "",
    };
    const children = toSections(document, documents.length > 1 ? 1 : 0).filter(
      (section) => kind === "document" || section.last - section.first >= LARGE || documents.length === 1,
    );
    const label = `${kind} ${name}`.trim();
    return { name: kind === "document" ? label : `${kind}/${name}`, kind: "document", first, last, label, children };
  });
  return { sections, summary: documents.length > 1 ? plural(documents.length, "document") : undefined };
}

function parseDocuments(source: OutlineSource): YamlBlock[] {
  const documentAt = (first: number): YamlBlock => startBlock(first, -1, undefined, "");
  let open = [documentAt(0)];
  const documents = [...open];
  for (const [row, line] of source.lines.entries()) {
    source.checkTime();
    if (/^---(?:\s|$)/.test(line)) {
      open = [documentAt(row)];
      documents.push(...open);
      continue;
    }
    const column = measureIndent(line);
    if (column < 0) continue;
    const text = line.slice(column, column + 300);
    const top = open.at(-1) as YamlBlock;
    const inScalar = top.value !== "" && column > top.column;
    if (!inScalar && text.startsWith("#")) continue;
    if (!inScalar) {
      source.countPart();
      openBlocks(open, text, column, row);
    }
    // A template's own line, such as `{{- end }}`, belongs to the blocks that it is indented under.
    for (const block of open) if (block.column < column || !text.startsWith("{{")) block.last = row;
  }
  return documents;
}

/** Starts the item, the key, or both, that a line holds. */
function openBlocks(open: YamlBlock[], text: string, column: number, row: number): void {
  const dash = /^-(?:[ \t]+|$)/.exec(text)?.[0] ?? "";
  const rest = text.slice(dash.length).replace(/^(?:[&!]\S*\s*){1,2}/, "");
  const pair = KEY.exec(rest);
  const push = (block: YamlBlock): void => {
    // A list may stand in the same column as its key.
    const holds = (parent: YamlBlock): boolean =>
      parent.column < block.column ||
      (parent.column === block.column && block.key === undefined && parent.key !== undefined && !parent.value);
    while (!holds(open.at(-1) as YamlBlock)) open.pop();
    open.at(-1)?.children.push(block);
    open.push(block);
  };
  // A quoted or block scalar may start on the line after its key.
  const top = open.at(-1) as YamlBlock;
  if (!dash && !pair && open.length > 1 && column > top.column && /^["'|>]/.test(rest)) top.value = rest;
  if (dash) push(startBlock(row, column, undefined, pair ? "" : rest));
  if (pair) push(startBlock(row, column + dash.length, pair[1] ?? pair[2] ?? pair[3], rest.slice(pair[0].length)));
}

function startBlock(row: number, column: number, key: string | undefined, rest: string): YamlBlock {
  // Anchors, tags and comments are not values: a mapping may still follow them.
  const value = rest.trim().replace(/^(?:[&!]\S*\s*){1,2}/, "");
  return { key, value: value.replace(/(?:^|\s)#.*/, ""), column, first: row, last: row, children: [] };
}

function toSections(parent: YamlBlock, depth: number): OutlineSection[] {
  if (depth > MAX_DEPTH) return [];
  const kind = parent.key === "jobs" ? "job" : "key";
  return parent.children.flatMap((block, index) => {
    const { key, first, last } = block;
    const itemName = findItemName(block);
    const least = depth > 1 || (key === undefined && !itemName) ? LARGE : depth;
    if (last - first < least && kind !== "job") return [];
    const name = key ?? itemName ?? (parent.column < 0 ? "item" : `[${index}]`);
    const items = block.children.filter((child) => child.key === undefined).length;
    const label = key === undefined ? `- ${name}` : items > 0 ? `${name}: ${plural(items, "item")}` : name;
    const children = toSections(block, depth + 1);
    return [{ name, kind: key === undefined ? "item" : kind, first, last, label, children }];
  });
}

function findItemName(item: YamlBlock): string | undefined {
  for (const key of ITEM_NAMES) {
    const value = findValue(item, key);
    if (value && !/^[[|>]|^\{(?!\{)|:\/\/|=/.test(value) && (key !== "id" || WORDS.test(value))) return value;
  }
  return undefined;
}

/** The kind and name of a Kubernetes resource. */
function findResource(document: YamlBlock): { kind: string; name: string } | undefined {
  const kind = findValue(document, "kind");
  const metadata = document.children.find((block) => block.key === "metadata");
  const name = metadata && (findValue(metadata, "name") ?? /\bname: *["']?([^\s,"'}]+)/.exec(metadata.value)?.[1]);
  return kind && name ? { kind, name } : undefined;
}

function findValue(block: YamlBlock, key: string): string | undefined {
  return block.children.find((child) => child.key === key)?.value.replace(/^(["'])(.*)\1$/, "$2");
}
