/** Reads languages in which every definition starts with a keyword and every body is in braces. */
import type { OutlineSource, Structure } from "../source.ts";
import type { Definition, Notation } from "./grammar.ts";
import { measureMargin } from "./layout.ts";
import { blankLiterals, type StringSyntax } from "./literals.ts";
import { toSections } from "./sections.ts";

export interface KeywordLanguage extends Notation {
  strings: StringSyntax;
  /**
   * Reads what a line defines. `line` is trimmed, without comments and attributes, and `written` is the line in the
   * file.
   */
  readHead(line: string, written: string): Head | undefined;
}

export interface Head {
  kind: string;
  name: string;
  hasMembers?: boolean;
  /** The definition is listed only if it takes several lines. */
  isMinor?: boolean;
}

const MAX_NESTING = 8;
const DEFINITION_WEIGHT = 2;
const ATTRIBUTES = /^(?:@[\w.]+(?:\((?:[^()]|\([^()]*\))*\))?\s*)+/;
const CONTINUATION = /^(?:[{.:,=&|?+]|->|(?:where|throws|rethrows|returns)\b|async\b(?! let))/;
const UNFINISHED = /(?:[,:=&|+]|->|\bwhere)$/;
const DIRECTIVE = /^\s*#(?:if|else|elseif|endif)\b/;

export function readByKeywords(language: KeywordLanguage, source: OutlineSource): Structure {
  const lines = blankLiterals(source, language.strings)
    .split("\n")
    .map((line) => (DIRECTIVE.test(line) ? "" : line.trim()));
  const balances = lines.map(countOpenBrackets);
  const isBalanced = balances.reduce((sum, balance) => sum + balance, 0) === 0;
  const readHead = (row: number): Head | undefined =>
    language.readHead((lines[row] as string).slice(0, 500).replace(ATTRIBUTES, ""), source.lines[row] ?? "");

  /** Where brackets are missing, as in a window or a broken file, indentation ends a statement too. */
  function findLastRow(first: number, limit: number): number {
    const margin = measureMargin(source.lines[first]);
    let [last, open] = [first, balances[first] as number];
    for (let row = first + 1; row <= limit; row++) {
      const line = lines[row] as string;
      if (!line) continue;
      source.checkTime();
      if (open <= 0 && !CONTINUATION.test(line) && !UNFINISHED.test((lines[last] as string).slice(-6))) break;
      if (!isBalanced && measureMargin(source.lines[row]) <= margin && (line[0] === "@" || readHead(row))) break;
      open += balances[row] as number;
      last = row;
    }
    return last;
  }

  function findDefinitions(from: number, to: number, nesting: number): Definition[] {
    const definitions: Definition[] = [];
    let lead: number | undefined;
    for (let row = from; row <= to; row++) {
      if (!lines[row]) continue;
      const last = findLastRow(row, to);
      const head = readHead(row);
      if (head && !(head.isMinor && last - row < 2)) {
        source.countPart(DEFINITION_WEIGHT);
        const opens = head.hasMembers && nesting < MAX_NESTING;
        const opener = opens ? lines.slice(row, last).findIndex((line) => line.includes("{")) : -1;
        const members = opener < 0 ? undefined : findDefinitions(row + opener + 1, last, nesting + 1);
        definitions.push({
          kind: head.kind,
          name: head.name,
          head: row,
          first: lead ?? row,
          last,
          damaged: false,
          members,
        });
      }
      lead = !head && lines[row]?.startsWith("@") ? (lead ?? row) : undefined;
      row = last;
    }
    return definitions;
  }

  return { sections: toSections(findDefinitions(0, source.lines.length - 1, 0), undefined, language, source) };
}

function countOpenBrackets(line: string): number {
  let open = 0;
  for (const sign of line) open += Number("([{".includes(sign)) - Number(")]}".includes(sign));
  return open;
}
