import { Parser, type ParserOptions } from "htmlparser2";
import { countNewlines } from "../../lib/text.ts";
import { type OutlineSource, TooLarge } from "../source.ts";

export interface Element {
  tag: string;
  attributes: Record<string, string>;
  first: number;
  last: number;
  /** Where its content starts and ends in the text, and the row on which it starts. */
  content: { start: number; end: number; row: number };
  /** The start of its text, without tags. */
  text: string;
  children: Element[];
}

const MAX_DEPTH = 500;
const MAX_TEXT = 200;
const KEPT_ATTRIBUTES = ["id", "name", "class", "lang", "type"];

/**
 * Parses a text with the same lines as the source into elements. Tags that are not closed, or not opened, are
 * tolerated.
 */
export function parseElements(text: string, source: OutlineSource, options: ParserOptions): Element[] {
  const top: Element[] = [];
  const open: Element[] = [];
  let [row, counted, lastFilled] = [0, 0, 0];
  const findRow = (index: number): number => {
    source.checkTime();
    row += countNewlines(text.slice(counted, Math.max(counted, index)));
    counted = Math.max(counted, index);
    return row;
  };
  let attributes: Element["attributes"] = {};
  const parser: Parser = new Parser(
    {
      onattribute(name, value) {
        source.countPart(0.1);
        if (KEPT_ATTRIBUTES.includes(name)) attributes[name] = value;
      },
      onopentag(tag) {
        source.countPart(0.5);
        if (open.length > MAX_DEPTH) throw new TooLarge();
        const first = findRow(parser.startIndex);
        const start = parser.endIndex + 1;
        lastFilled = findRow(parser.endIndex);
        const element = {
          tag,
          attributes,
          first,
          last: first,
          content: { start, end: start, row },
          text: "",
          children: [],
        };
        (open.at(-1)?.children ?? top).push(element);
        open.push(element);
        attributes = {};
      },
      ontext(data) {
        const filled = data.trimEnd().length;
        if (filled > 0) lastFilled = findRow(parser.startIndex + filled - 1);
        for (const element of open.slice(-3))
          if (element.text.length < MAX_TEXT) element.text += data.slice(0, MAX_TEXT);
      },
      onclosetag(_, isImplied) {
        const element = open.pop();
        if (!element) return;
        if (!isImplied) lastFilled = findRow(parser.endIndex);
        element.last = lastFilled;
        element.content.end = isImplied ? text.length : parser.startIndex;
        if (isImplied && text[element.content.start - 2] === "/") element.content.end = element.content.start;
      },
    },
    { ...options, decodeEntities: false },
  );
  parser.end(text);
  return top;
}

/** A tag with its `id` or `name`, where that reads as a name. */
export function nameElement({ tag, attributes: { id, name } }: Element): string {
  const isName = (value = ""): boolean => /^[\p{L}_][\p{L}\p{N}_.:-]{0,79}$/u.test(value);
  if (isName(id)) return `${tag}#${id}`;
  return isName(name) ? `${tag} ${name}` : tag;
}
