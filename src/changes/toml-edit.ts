/** Edits to one key of a TOML file that keep every other byte, and that undo each other exactly. */
import { attempt, messageOf, UserError } from "../lib/errors.ts";
import { lineEnding } from "../lib/text.ts";
import { isFields } from "../lib/values.ts";

/** The comment on the header of a table that we added. Such a table is removed with its last key. */
const ADDED = " # added by token-optimizer";
const KEY_PART = /[\w-]+|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'/g;
const KEY = new RegExp(`^[ \\t]*(\\[*)[ \\t]*((?:(?:${KEY_PART.source})[ \\t]*\\.?[ \\t]*)+?)(?:=[ \\t]*|\\])`);

/** A table's header or an assignment. It ends before its line ending. */
interface TomlStatement {
  /** The table that a header opens, or that an assignment is in. */
  table: string[];
  /** An assignment's whole key path. A header has none. */
  path?: string[];
  start: number;
  valueStart: number;
  end: number;
}

export function parseToml(name: string, text: string): unknown {
  try {
    return Bun.TOML.parse(text.replace(/^\uFEFF/, ""));
  } catch (error) {
    throw new UserError(`${name}: not valid TOML: ${messageOf(error)}`);
  }
}

/** The value as the file writes it. Undefined if it is absent, or inside an inline table. */
export function findTomlSource(text: string, path: string[]): string | undefined {
  const found = listStatements(text).find((one) => Bun.deepEquals(one.path, path));
  return found && text.slice(found.valueStart, findValueEnd(text, found));
}

/** Sets a key to TOML source text. Undefined takes the key out. */
export function withTomlSource(text: string, path: string[], source: string | undefined): string {
  if (text.startsWith("\uFEFF")) return `\uFEFF${withTomlSource(text.slice(1), path, source)}`;
  const statements = listStatements(text);
  const found = statements.find((one) => Bun.deepEquals(one.path, path));
  if (source === undefined) return found ? removeAssignment(text, found, statements) : text;
  if (found) return text.slice(0, found.valueStart) + source + text.slice(findValueEnd(text, found));

  const eol = lineEnding(text);
  const parent = path.slice(0, -1);
  const sibling = statements.findLast(
    (one) => startsWith(parent, one.table) && startsWith(one.path ?? one.table, parent),
  );
  if (sibling || parent.length === 0) {
    // A `#:schema` directive must stay on the first line.
    const at = sibling?.end ?? text.match(/^#:[^\r\n]*/)?.[0].length ?? 0;
    return insertLines(text, at, `${spellKey(path.slice(sibling?.table.length))} = ${source}`, eol);
  }
  const table = `[${spellKey(parent)}]${ADDED}${eol}${spellKey(path.slice(-1))} = ${source}`;
  return insertLines(text, text.replace(/\r?\n$/, "").length, table, eol + eol);
}

export function spellToml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(spellToml).join(", ")}]`;
  if (!isFields(value)) return JSON.stringify(value);
  return `{ ${Object.entries(value)
    .map(([key, inner]) => `${spellKey([key])} = ${spellToml(inner)}`)
    .join(", ")} }`;
}

function insertLines(text: string, at: number, lines: string, gap: string): string {
  return at === 0 ? lines + lineEnding(text) + text : text.slice(0, at) + gap + lines + text.slice(at);
}

function removeAssignment(text: string, found: TomlStatement, statements: TomlStatement[]): string {
  const [header, ...others] = statements.filter((one) => one !== found && Bun.deepEquals(one.table, found.table));
  const rest = removeLines(text, found, /\r?\n$/);
  const isOwnTable = header && others.length === 0 && text.slice(0, header.end).endsWith(ADDED);
  if (!isOwnTable) return rest;
  // If the file's first key was removed earlier, the single blank line above the header was ours too.
  const isFirst = /^\r?\n$/.test(rest.slice(0, header.start));
  return removeLines(rest, isFirst ? { ...header, start: 0 } : header, /(\r?\n){1,2}$/);
}

function removeLines(text: string, { start, end }: TomlStatement, gap: RegExp): string {
  return start === 0 ? text.slice(end).replace(/^\r?\n/, "") : text.slice(0, start).replace(gap, "") + text.slice(end);
}

/** A statement runs to the first line end at which it parses, which takes care of strings and lists over many lines. */
function listStatements(text: string): TomlStatement[] {
  const statements: TomlStatement[] = [];
  let table: string[] = [];
  let open: TomlStatement | undefined;
  for (const { 0: line, index } of text.matchAll(/[^\r\n\uFEFF]+/g)) {
    const [head, bracket, key = ""] = (!open && line.match(KEY)) || [];
    if (head) {
      const parts = (key.match(KEY_PART) ?? []).map((part) => (/^["']/.test(part) ? `${readValue(part)}` : part));
      if (bracket) table = parts;
      open = {
        table,
        path: bracket ? undefined : [...table, ...parts],
        start: index,
        valueStart: index + head.length,
        end: 0,
      };
    }
    const end = index + line.length;
    if (!open || (open.path && readValue(text.slice(open.valueStart, end)) === undefined)) continue;
    statements.push({ ...open, end });
    open = undefined;
  }
  return statements;
}

/** The value ends before the first `#` that is outside it. */
function findValueEnd(text: string, { valueStart, end }: TomlStatement): number {
  const rest = text.slice(valueStart, end);
  const comment = [...rest.matchAll(/#/g)].find(({ index }) => readValue(rest.slice(0, index)) !== undefined);
  return valueStart + rest.slice(0, comment?.index).trimEnd().length;
}

function readValue(source: string): unknown {
  return attempt(() => (Bun.TOML.parse(`value = ${source}`) as { value: unknown }).value);
}

function spellKey(path: string[]): string {
  return path.map((part) => (/^[\w-]+$/.test(part) ? part : JSON.stringify(part))).join(".");
}

function startsWith(path: string[], prefix: string[]): boolean {
  return prefix.every((part, index) => path[index] === part);
}
