import { indentOf } from "../source.ts";
import type { Definition, Grammar } from "./grammar.ts";
import { closersOf, type Span, statementsIn } from "./layout.ts";

export type Parse = (fragment: string, firstRow: number) => { definitions: Definition[]; damaged: boolean };

export interface Damaged {
  grammar: Grammar;
  lines: string[];
  parse: Parse;
}

const MAX_NESTING = 8;
const MAX_HEAD_ROWS = 40;
const BRACE_HEAD = /(?:\{|=\s?[[(])\s*(?:\/\/.*)?$/;
const CLASS_KINDS = ["class", "interface", "struct", "record", "trait", "enum"];
const CONTROL_WORD = /^(?:if|for|foreach|while|switch|catch|with|function|return|using|lock)$/;

/**
 * After an error, a parser may fold the rest of a file into one definition, or drop it. So only definitions without
 * an error are believed. Elsewhere indentation gives each statement's range, and its head is parsed on its own.
 */
export function mend(definitions: Definition[], file: Damaged): Definition[] {
  return mendSpan({ first: 0, last: file.lines.length - 1 }, soundOf(definitions), undefined, 0, file);
}

function soundOf(definitions: Definition[]): Definition[] {
  return definitions.flatMap((definition) => (definition.damaged ? soundOf(definition.members ?? []) : definition));
}

function mendSpan(
  span: Span,
  sound: Definition[],
  parent: Definition | undefined,
  nesting: number,
  file: Damaged,
): Definition[] {
  if (nesting > MAX_NESTING) return sound;
  const { lines, grammar } = file;
  let next = 0;
  return statementsIn(span, sound, { lines, comment: grammar.comment }).flatMap((statement) => {
    const from = next;
    while ((sound[next]?.first ?? Infinity) <= statement.last) next++;
    const held = sound.slice(from, next).filter((definition) => definition.first >= span.first);
    if (held[0]?.first === statement.first && held.at(-1)?.last === statement.last) return held;
    const head = { first: statement.first, last: headEnd(statement, file) };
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

const CONTROL_FLOW = /^\s*(?:for|foreach|while|switch|return)\b/;

/** The row that opens a statement's body, or its last row if it has none. */
function headEnd({ first, last }: Span, { lines, grammar }: Damaged): number {
  const pattern = grammar.block?.head ?? BRACE_HEAD;
  for (let row = first; row < Math.min(last, first + MAX_HEAD_ROWS); row++) {
    const line = (lines[row] ?? "").slice(-200);
    if (pattern.test(line) && !/^\s*[@[]/.test(line)) return row;
  }
  return Math.min(last, first + MAX_HEAD_ROWS);
}

function parseHead(head: Span, parent: Definition | undefined, { lines, grammar, parse }: Damaged): Definition[] {
  const text = lines.slice(head.first, head.last + 1).join("\n");
  const closers = closersOf(text);
  const whole = `${text.trimStart()}\n${closers}${closers ? "" : (grammar.block?.closer ?? "")}`;
  const inClass = parent !== undefined && CLASS_KINDS.includes(parent.kind);
  const plain = inClass && grammar.classOpener ? undefined : parse(whole, head.first);
  // A window may start inside a class, whose own head is then out of sight.
  const mayBeMember = !plain || (!parent && plain.damaged && indentOf(text) > 0);
  if (!grammar.classOpener || !mayBeMember) return plain?.definitions ?? [];
  const member = parse(`${grammar.classOpener} ${whole}\n};`, head.first);
  if (plain && member.damaged) return plain.definitions;
  const members = member.definitions.flatMap((each) => (each.name === "_" ? (each.members ?? []) : each));
  return members.filter((each) => !CONTROL_WORD.test(each.name));
}
