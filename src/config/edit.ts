/** Changes to one key of a config's text. Every other byte stays. */
import { type Document, isMap, type Pair, type ParsedNode, parseDocument, stringify } from "yaml";
import { CONFIG_FILE } from "../core/project.ts";
import { UserError } from "../lib/errors.ts";
import { lineEnding } from "../lib/text.ts";
import { applyRules } from "./parse.ts";

/** A value as it is written in YAML, on one line. */
export function toYamlSource(value: unknown): string {
  return stringify(value, { lineWidth: 0, collectionStyle: "flow", flowCollectionPadding: false }).trimEnd();
}

/** The key's value as the file writes it; undefined if the key is absent. */
export function findKeySource(text: string, key: string): string | undefined {
  const range = findPair(parse(text), key)?.value?.range;
  return range && text.slice(range[0], range[1]);
}

/** Sets a key to YAML source text. Undefined takes out a key that this function added. */
export function withSource(text: string, key: string, source: string | undefined): string {
  const edited = splice(text, key, source);
  const broke = applyRules(edited, { defaults: {}, findRule: () => undefined }).problems.some(
    (problem) => !problem.key,
  );
  if (broke || findKeySource(edited, key)?.trim() !== source?.trim()) {
    throw new UserError(`${CONFIG_FILE} does not parse, or cannot be edited safely; set ${key} by hand`);
  }
  return edited;
}

export function findPair(
  document: Document.Parsed | undefined,
  key: string | undefined,
): Pair<ParsedNode, ParsedNode | null> | undefined {
  const pairs = isMap(document?.contents) ? document.contents.items : [];
  return pairs.findLast((pair) => String(pair.key).toLowerCase() === key);
}

function parse(text: string): Document.Parsed {
  return parseDocument(text, { uniqueKeys: false });
}

function splice(text: string, key: string, source: string | undefined): string {
  const document = parse(text);
  const map = isMap(document.contents) ? document.contents : undefined;
  const pair = findPair(document, key);
  const replace = (start: number, end: number, put: string): string => text.slice(0, start) + put + text.slice(end);
  const eol = lineEnding(text);

  if (pair?.value && source !== undefined) {
    const [start, end] = pair.value.range;
    return replace(start, end, start === end ? ` ${source}${text[end] === "#" ? " " : ""}` : source);
  }
  if (pair?.value) {
    const separator = text.slice(0, pair.key.range[0]).match(map?.flow ? /(, )?$/ : /(\r?\n *)?$/)?.[0] ?? "";
    return replace(pair.key.range[0] - separator.length, pair.value.range[1], "");
  }
  if (source === undefined) return text;

  // A new key goes after the last key whose name starts its own, or else after the last key.
  const anchor = map?.items.findLast((other) => key.startsWith(String(other.key))) ?? map?.items.at(-1);
  const anchorEnd = text.slice(0, (anchor?.value ?? anchor?.key)?.range[1]).trimEnd().length;
  const line = `${key}: ${source}`;
  if (map?.flow) {
    return anchor ? replace(anchorEnd, anchorEnd, `, ${line}`) : replace(map.range[0] + 1, map.range[0] + 1, line);
  }
  const lineEnd = anchorEnd + text.slice(anchorEnd).search(/\r?\n|$/);
  const indent = text.slice(0, anchor?.key.range[0] ?? 0).match(/ *$/)?.[0];
  return replace(lineEnd, lineEnd, (lineEnd > 0 ? eol + indent : "") + line);
}
