/** Texts in a log's row. Each is a string, or a `LongText` where the row was scanned and not parsed. */
import type { SizedText } from "../../../core/logs.ts";
import { LongText } from "../../../lib/json-scanner.ts";
import type { Fields } from "../../../lib/values.ts";

export type RowText = string | LongText;

export function isText(value: unknown): value is RowText {
  return typeof value === "string" || value instanceof LongText;
}

/** Decodes a text. Returns undefined for an empty text, and for a value that is not a text. */
export function decodeText(value: unknown): string | undefined {
  return isText(value) && value.length > 0 ? value.toString() : undefined;
}

/** A time in milliseconds since 1970, or NaN if the value is not one. */
export function parseTime(value: unknown): number {
  return value instanceof LongText ? value.parseTime() : typeof value === "string" ? Date.parse(value) : Number.NaN;
}

export function readOpening(text: RowText, count: number): string {
  return typeof text === "string" ? text.slice(0, count) : text.readOpening(count);
}

/** Joins the texts of content in the model APIs' form: a text, or a list of blocks. */
export function joinTexts(content: unknown): RowText | SizedText {
  if (isText(content)) return content;
  let joined = "";
  let measured = 0;
  for (const block of Array.isArray(content) ? content : []) {
    const text: unknown = block?.text;
    if (typeof text === "string") joined += text;
    else if (text instanceof LongText) measured += text.length;
  }
  return measured > 0 ? { length: measured + joined.length } : joined;
}

/** About the length of a value as JSON without escapes, which is how a model writes a tool's input. */
export function measureValue(value: unknown): number {
  if (isText(value)) return value.length + 2;
  if (typeof value !== "object" || value === null) return `${value}`.length;
  const isList = Array.isArray(value);
  let length = 1;
  for (const key in value) length += (isList ? 1 : key.length + 4) + measureValue((value as Fields)[key]);
  return Math.max(2, length);
}
