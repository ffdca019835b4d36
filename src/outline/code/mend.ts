import type { RowSpan } from "../source.ts";
import { measureIndent } from "../source.ts";
import { type Definition, type Grammar, TYPE_KINDS } from "./grammar.ts";
import { divideIntoStatements, listClosers, measureMargin, overruns } from "./layout.ts";

export type Parse = (fragment: string, firstRow: number) => { definitions: Definition[]; damaged: boolean };

export interface Damaged {
  grammar: Grammar;
  lines: string[];
  parse: Parse;
}

const MAX_NESTING = 8;
const MAX_HEAD_ROWS = 40;
const BRACE_HEAD = /(?:\{|=\s?[[(])\s*(?:\/\/.*)?$/;
/** Matches an import. Imports are not parsed again one by one, since a file has so many that this would be slow. */
const IMPORT = /^import\s+[\w{*"']/;
const CONTROL_FLOW = /^\s*(?:for|foreach|while|switch|return)\b/;

/**
 * Recovers the definitions in a file with syntax errors. After an error, a parser may fold the rest of the file into
 * one definition, or drop it, so only definitions without an error are trusted. Elsewhere indentation gives each
 * statement's range, and its head is parsed on its own.
 */
export function recoverDefinitions(definitions: Definition[], file: Damaged): Definition[] {
  return mendSpan(
    { first: 0, last: file.lines.length - 1 },
    keepSoundDefinitions(definitions, file),
    undefined,
    0,
    file,
  );
}

function keepSoundDefinitions(definitions: Definition[], file: Damaged): Definition[] {
  return definitions.flatMap((definition) => {
    const { damaged, members = [] } = definition;
    // What follows an unclosed class is taken for its members, though it is indented no further than the class.
    const margin = damaged && TYPE_KINDS.includes(definition.kind) ? measureMargin(file.lines[definition.first]) : -1;
    const inner = keepSoundDefinitions(
      members.filter((member) => measureMargin(file.lines[member.first]) > margin),
      file,
    );
    const isIntact = inner.length === members.length && inner.every((member, index) => member === members[index]);
    return isIntact && !damaged && !isControl(definition) && !overruns(definition, file.lines) ? definition : inner;
  });
}

function mendSpan(
  span: RowSpan,
  sound: Definition[],
  parent: Definition | undefined,
  nesting: number,
  file: Damaged,
): Definition[] {
  if (nesting > MAX_NESTING) return sound;
  const { lines, grammar } = file;
  let next = 0;
  return divideIntoStatements(span, sound, { ...grammar, lines }).flatMap((statement) => {
    const from = next;
    while ((sound[next]?.first ?? Infinity) <= statement.last) next++;
    const held = sound.slice(from, next).filter((definition) => definition.first >= span.first);
    if (held[0]?.first === statement.first && held.at(-1)?.last === statement.last) return held;
    if (IMPORT.test(lines[statement.first] ?? "")) return held;
    const head = { first: statement.first, last: findHeadEnd(statement, file) };
    const found = parseHead(head, parent, file);
    const definition = found.at(-1);
    const inner = { first: head.last + 1, last: statement.last };
    if (!definition) {
      const isBlock = inner.first <= inner.last && !CONTROL_FLOW.test(lines[head.first] ?? "");
      return isBlock ? mendSpan(inner, held, parent, nesting + 1, file) : held;
    }
    if (definition.last < head.last) return [...found, ...mendSpan(inner, held, parent, nesting + 1, file)];
    const members = definition.members && inner.first <= inner.last;
    return found.with(-1, {
      ...definition,
      last: statement.last,
      members: members ? mendSpan(inner, held, definition, nesting + 1, file) : definition.members,
    });
  });
}

/** The row that opens a statement's body, or its last row if it has none. */
function findHeadEnd({ first, last }: RowSpan, { lines, grammar }: Damaged): number {
  const pattern = grammar.block?.head ?? BRACE_HEAD;
  const head = lines.slice(first, Math.min(last, first + MAX_HEAD_ROWS) + 1).map((line) => line.slice(-200));
  const opens = (line: string): boolean => pattern.test(line) && !/^\s*[@[]/.test(line);
  const opener = head.findIndex(opens);
  if (opener < 0) return first + head.length - 1;
  // A brace may also open a destructured parameter, and then the body starts after the closing bracket.
  const afterParameters = head.findIndex(
    (line, row) =>
      row > opener && measureIndent(line) <= measureIndent(head[0]) && /^\s*[)}>].*\).*\{$|^\s*\).*\{$/.test(line),
  );
  const isParameter = listClosers(head.slice(0, opener + 1).join("\n")).length > 1 && afterParameters > 0;
  return (
    first +
    (isParameter && listClosers(head.slice(0, afterParameters + 1).join("\n")) === "}" ? afterParameters : opener)
  );
}

function parseHead(head: RowSpan, parent: Definition | undefined, { lines, grammar, parse }: Damaged): Definition[] {
  const text = lines.slice(head.first, head.last + 1).join("\n");
  const closers = listClosers(text);
  const whole = `${text.trimStart()}\n${closers}${closers ? "" : (grammar.block?.closer ?? "")}`;
  const inClass = parent !== undefined && TYPE_KINDS.includes(parent.kind);
  const plain = inClass && grammar.classOpener ? undefined : parse(whole, head.first);
  // A window may start inside a class, whose own head is then outside the window.
  const mayBeMember = !plain || (!parent && plain.damaged && measureIndent(text) > 0);
  if (!grammar.classOpener || !mayBeMember) return plain?.definitions ?? [];
  const member = parse(`${grammar.classOpener} ${whole}\n};`, head.first);
  if (plain && member.damaged) return plain.definitions;
  const members = member.definitions.flatMap((each) => (each.name === "_" ? (each.members ?? []) : each));
  return members.filter((each) => !isControl(each));
}

/** Whether a definition is really a control statement. Parsed on its own, `if (a) {` reads as a method. */
function isControl({ name }: Definition): boolean {
  return /^(?:if|else|try|for|foreach|while|switch|function|return)$/.test(name);
}
