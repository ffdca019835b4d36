import type { Node } from "web-tree-sitter";
import type { OutlineSource } from "../source.ts";

/** How a language writes the head of a definition. */
export interface Notation {
  /** Matches a trimmed line that is a comment, or part of a block comment. */
  comment: RegExp;
  /** What a colon starts in a definition's head, where that is not a type: the body, or a parameter's default. */
  colon?: "body" | "default";
  /** An apostrophe may start a name, as in Rust's `&'a str`. */
  hasLifetimes?: boolean;
}

/** What a language's syntax tree means for an outline. Node types that are named nowhere here are skipped. */
export interface Grammar extends Notation {
  /** The path of the embedded tree-sitter grammar. */
  wasm: string;
  rules: Record<string, Rule>;
  /** Types to look inside, such as a top-level `if`. */
  groups?: string[];
  /** Types that lend their range to the one definition inside, such as `export`. */
  wrappers?: string[];
  /** Types that belong to the definition after them, such as attributes. */
  leads?: string[];
  /** Matches a trimmed line that continues the statement above, if the default pattern does not suit the language. */
  continuation?: RegExp;
  /** The grammar lets a node extend to the next one, over blank lines and the next one's comment. */
  hasLooseEnds?: boolean;
  /** Rewrites the text into something quicker or safer to parse, with every line in its place. */
  prepare?(source: OutlineSource): string;
  /** Text that must come before code, where a fragment lacks it. */
  prologue?(fragment: string): string;
  /** Opens a class, for members that parse only inside one. */
  classOpener?: string;
  /** For languages without braces: the line that ends a definition's head, and the text that completes it. */
  block?: { head: RegExp; closer: string };
  /** Definitions that are read from the lines and not from the tree. */
  extras?(lines: string[]): Definition[];
}

/** Gives the definitions that a node makes, or other nodes to look at instead. */
export type Rule = (node: Node) => (Match | Node)[];

export interface Match {
  kind: string;
  name: string;
  /** Shown in place of the signature, where the line is mostly values. */
  label?: string;
  /** The row on which the signature starts. */
  head: number;
  /** The node whose children are this definition's members. */
  body?: Node | null;
}

/** A match with its rows. */
export interface Definition extends Omit<Match, "body"> {
  first: number;
  last: number;
  /** The definition holds a syntax error, so its range and members may be wrong. */
  damaged: boolean;
  /** The members. Undefined for a kind of definition that has none, such as a function. */
  members?: Definition[];
}

/** The kinds whose functions are methods. */
export const TYPE_KINDS = ["class", "interface", "struct", "record", "trait", "enum", "impl", "object", "extension"];
export const SLASH_COMMENT = /^(?:\/[/*]|\*(?:[\s/*]|$))/;
export const HASH_COMMENT = /^#(?!!)/;

/** Makes a rule for a definition whose contents are not listed. */
export function makeLeafRule(kind: string): Rule {
  return (node) => matchNamed(kind, node.childForFieldName("name"));
}

/** Makes a rule for a definition whose members are listed. */
export function makeContainerRule(kind: string): (node: Node) => Match[] {
  return (node) => matchNamed(kind, node.childForFieldName("name"), node.childForFieldName("body"));
}

export function matchNamed(kind: string, name: Node | null | undefined, body?: Node | null): Match[] {
  return name?.text ? [{ kind, name: name.text, head: name.startPosition.row, body }] : [];
}

/** A variable is listed when it is a constant by its name, or long enough to be worth finding. */
export function matchVariable(node: Node, name: Node | null | undefined): Match[] {
  if (/^_*[A-Z][A-Z\d_]+$/.test(name?.text ?? "")) return matchNamed("constant", name);
  return isLong(node) ? matchNamed("variable", name) : [];
}

export function isLong(node: Node): boolean {
  return node.endPosition.row - node.startPosition.row >= 2;
}

export function findChildOfType(node: Node | null | undefined, ...types: string[]): Node | undefined {
  return node?.namedChildren.find((child) => types.includes(child.type));
}

export function unquote(node: Node): string {
  return node.text.replace(/^["'`:]|["'`]$/g, "");
}
