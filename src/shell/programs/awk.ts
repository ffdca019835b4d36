/** awk programs that print whole lines, chosen by their number. */
import { mapLines } from "../transforms.ts";
import type { Filter } from "./filter.ts";
import { matchWhole, parseOptions } from "./options.ts";
import { concatOperands } from "./printers.ts";

type LineRange = [from: number, to: number];

interface AwkRule {
  ranges: LineRange[];
  /** What the rule prints for a line, which comes without its terminator. Undefined if it prints nothing. */
  print: ((line: string, number: number) => string) | undefined;
  exits: boolean;
}

const RULE = /\s*([^{};\n]*?)\s*(?:\{\s*((?:"[^"\\]*"|"\\t"|[^{}"])*?)[\s;]*\}|[;\n]|$)[\s;]*/gy;
const PRINT_ITEM = /\s*(NR|\$0|,|"[ !#-[\]-~]*"|"\\t")\s*/gy;

export const awk: Filter = (args, io) => {
  const [program, ...operands] = parseOptions(args, "F:")?.operands ?? [];
  if (!program || operands.some((name) => name.includes("="))) return undefined;
  const rules = parseProgram(operands.length > 1 ? program : program.replaceAll("FNR", "NR"));
  const input = rules && concatOperands(io, operands);
  if (!input) return undefined;

  const end = Math.max(...rules.flatMap(({ print, ranges }) => (print ? ranges.map(([, to]) => to) : [])));
  return mapLines(input, () => {
    let exited = false;
    return (line, number) => {
      if (exited || number > end) return undefined;
      let out = "";
      for (const { ranges, print, exits } of rules) {
        if (exited || !ranges.some(([from, to]) => number >= from && number <= to)) continue;
        if (print) out += `${print(line.slice(0, -1), number)}\n`;
        exited = exits;
      }
      return out;
    };
  });
};

function parseProgram(program: string): AwkRule[] | undefined {
  const matches = matchWhole(program, RULE);
  if (!matches) return undefined;
  const rules: AwkRule[] = [];
  for (const [text, pattern = "", action = "print"] of matches) {
    if (/^[\s;]*$/.test(text ?? "")) continue;
    const ranges = parsePattern(pattern.replace(/\s/g, ""));
    const [, prints, items = "", exits] = action.match(/^(print\b(.*?))?(?:(?:^|;\s*)(exit))?$/s) ?? [];
    const print = prints ? parsePrint(items.trim() || "$0") : undefined;
    if (!ranges || (prints ? !print : !exits)) return undefined;
    rules.push({ ranges, print, exits: Boolean(exits) });
  }
  return rules;
}

function parsePattern(pattern: string): LineRange[] | undefined {
  if (pattern === "" || pattern === "1") return [[1, Infinity]];
  const [, first, last] = pattern.match(/^NR==([1-9]\d*),NR==(\d+)$/) ?? [];
  if (first) return [[Number(first), Number(last) < Number(first) ? Infinity : Number(last)]];

  const ranges: LineRange[] = [];
  for (const alternative of pattern.split("||")) {
    const range: LineRange = [1, Infinity];
    for (const comparison of alternative.replace(/^\((.*)\)$/, "$1").split("&&")) {
      const [, operator, digits] = comparison.match(/^NR(==|[<>]=?)(0|[1-9]\d*)$/) ?? [];
      if (!operator) return undefined;
      const strict = Number(operator.length === 1);
      if (operator[0] !== "<") range[0] = Math.max(range[0], Number(digits) + strict);
      if (operator[0] !== ">") range[1] = Math.min(range[1], Number(digits) - strict);
    }
    ranges.push(range);
  }
  return ranges;
}

function parsePrint(list: string): AwkRule["print"] {
  const items = matchWhole(list, PRINT_ITEM)?.map(([, item = ""]) => item);
  if (!items?.includes("$0")) return undefined;
  const fixed = (item: string): string => (item === "," ? " " : JSON.parse(item));
  const parts = items.map((item) => (item === "NR" || item === "$0" ? item : { text: fixed(item) }));
  return (line, number) =>
    parts.reduce<string>((out, part) => out + (part === "NR" ? number : part === "$0" ? line : part.text), "");
}
