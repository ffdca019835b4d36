/** One value of the config, checked against its rule. */
import { printable } from "../lib/text.ts";
import { asFields, type Fields, isFields } from "../lib/values.ts";

const WORD_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

/** What a rule allows, as a phrase. */
function describeAllowedValues(rule: ValueSchema): string {
  if (rule.enum) return `one of ${rule.enum.join(", ")}`;
  if (rule.type === "boolean") return "true or false";
  if (rule.pattern) return `an identifier of up to ${rule.maxLength} letters, digits and _.:/@[]-`;
  if (rule.items?.pattern) return "a list of identifiers, with no spaces";
  if (rule.type === "string") return "one line of text";
  if (rule.type === "array") return "a list of lines of text";
  if (rule.type === "number") return `a number from ${rule.minimum} to ${rule.maximum}`;
  if (rule.type === "object") return `a mapping of ${describeShape(rule)}`;
  return rule.minimum === rule.maximum ? `${rule.minimum}` : `a whole number from ${rule.minimum} to ${rule.maximum}`;
}

/** The valid value that `given` stands for, whatever its quoting or letter case. */
export function convert(rule: ValueSchema, given: unknown): unknown {
  if (rule.items) {
    const { items, minItems = 0 } = rule;
    if (Array.isArray(given) && given.length < minItems) return rule.default;
    const values = Array.isArray(given) ? given.map((item) => convert(items, item)) : [undefined];
    return values.includes(undefined) ? undefined : values;
  }
  if (rule.type === "object") return isFields(given) ? convertMapping(rule, given) : undefined;
  if (typeof given === "object") return undefined;
  const text = String(given);
  if (rule.enum) return rule.enum.find((choice) => choice === text.toLowerCase());
  if (rule.type === "boolean") return [true, false].find((choice) => `${choice}` === text.toLowerCase());
  if (rule.type === "string") return typeof given === "string" && isLine(text, rule) ? text : undefined;
  const number = Number(text);
  const wellFormed = rule.type === "number" ? text.trim() !== "" : Number.isInteger(number) && `${number}` === text;
  return wellFormed && number >= (rule.minimum ?? 0) && number <= (rule.maximum ?? Infinity) ? number : undefined;
}

/** Why `given` is invalid, for the innermost key that is. Only keys of the schema are named, never the user's text. */
export function describeFault(rule: ValueSchema, given: unknown, path: string[] = []): string {
  for (const [written, value] of Object.entries(asFields(given))) {
    const key = written.toLowerCase();
    const inner = Object.hasOwn(rule.properties ?? {}, key) ? rule.properties?.[key] : undefined;
    if (inner && value !== null && convert(inner, value) === undefined)
      return describeFault(inner, value, [...path, key]);
  }
  return `${path.join(".")} must be ${describeAllowedValues(rule)}`.trimStart();
}

/** Converts a mapping. An unknown key makes it invalid, or a misspelt rate would silently give a wrong price. */
function convertMapping(
  { properties = {}, required = [], patternProperties = {} }: ValueSchema,
  given: Fields,
): unknown {
  const entries = Object.entries(given).flatMap(([written, value]) => {
    const key = written.toLowerCase();
    const rule = Object.hasOwn(properties, key) ? properties[key] : Object.values(patternProperties)[0];
    return rule && value === null ? [] : [[key, rule && convert(rule, value)]];
  });
  const mapping = Object.fromEntries(entries);
  for (const key of required) mapping[key] ??= buildDefault(properties[key]);
  return entries.every(([, value]) => value !== undefined) && required.every((key) => mapping[key] !== undefined)
    ? mapping
    : undefined;
}

function buildDefault(rule: ValueSchema | undefined): unknown {
  return rule?.properties ? convertMapping(rule, {}) : rule?.default;
}

function describeShape({ properties = {}, required = [], patternProperties = {} }: ValueSchema): string {
  const [each] = Object.values(patternProperties);
  if (each) return `names to ${describeShape(each)}`;
  const keys = Object.entries(properties).map(([key, rule]) =>
    required.includes(key) ? key : `optional ${key}${rule.properties ? ` ${describeShape(rule)}` : ""}`,
  );
  return `{${keys.join(", ")}}`;
}

function isLine(text: string, { maxLength = Infinity, pattern }: ValueSchema): boolean {
  if (text === "" || text.length > maxLength) return false;
  return pattern ? isIdentifier(text) : printable(text) === text;
}

/** Tests the schema's pattern for an identifier with a loop, since a hook call's first regular expression is slow. */
function isIdentifier(text: string): boolean {
  for (let at = 0; at < text.length; at++) {
    const character = text.charAt(at);
    if (!WORD_CHARACTERS.includes(character) && !(at > 0 && ".:/@[]-".includes(character))) return false;
  }
  return true;
}

/** What an untrusted repository may do with a key: give it any value, or only one below the user's. */
export type RepositoryRight = "any" | "lower";

/** The part of JSON Schema that the config uses. */
export interface ValueSchema {
  type: "integer" | "number" | "boolean" | "string" | "array" | "object";
  default?: unknown;
  /**
   * What an untrusted repository may do with the key. If it is absent, only the user or a trusted repository can set
   * it.
   */
  "x-repository"?: RepositoryRight;
  minimum?: number;
  maximum?: number;
  enum?: string[];
  maxLength?: number;
  /** Only an identifier has a pattern. */
  pattern?: string;
  items?: ValueSchema;
  /** A list with fewer items than this is replaced by the default. */
  minItems?: number;
  properties?: Record<string, ValueSchema>;
  required?: string[];
  /** For a mapping with keys of the user's choice: the one rule for all of its values. */
  patternProperties?: Record<string, ValueSchema>;
}
