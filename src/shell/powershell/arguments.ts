/**
 * A command's arguments. The grammar finds where they start and end, but splits lists and quoted paths wrongly, so they
 * are read from their text. Only forms that can run no code are accepted.
 */
import type { PowerShellState } from "./session.ts";

export interface Argument {
  /** In lower case, if the argument is a parameter's name. */
  parameter?: string;
  /** The items of its comma-separated list. Undefined if one of them is unknown. */
  items: string[] | undefined;
}

export interface Arguments {
  list: Argument[];
  /** Where streams are redirected to files. */
  written: string[];
  isOutputRedirected: boolean;
}

/** A cmdlet's parameters, each as its name and then its aliases, in lower case and joined by `|`. */
export interface Signature {
  /** The parameters that take a value. The first also takes the positional argument. */
  valued: string[];
  switches?: string[];
  /** The parameters that are not modelled. They are listed because they can make a prefix ambiguous. */
  others: string[];
}

const STRING = /(?:'[^']*')+|(?:"(?:[^"`$]|`[^u]|\$(?!\())*")+/.source;
const BARE = /[^\s'"`,;|&<>(){}@#][^\s'"`,;|&<>(){}]*/.source;
const RANGE = /@?\( *\d+ *\.\. *\d+ *\)/.source;
const ITEM = `${STRING}|${RANGE}|${BARE}`;
const GAP = /(?:[ \t]|`\r?\n)/.source;
const ARGUMENT = new RegExp(
  `${GAP}*(?:[2-6*]>&1|(?<stream>[1-6*]?)>>?${GAP}*(?<target>${ITEM})|-(?<parameter>[a-z]+)(?::|(?=${GAP}|$))|` +
    `(?<list>(?:${ITEM})(?: *, *(?:${ITEM}))*)(?=${GAP}|$))`,
  "giy",
);
const ITEMS = new RegExp(ITEM, "g");
const ESCAPES: Record<string, string> = {
  n: "\n",
  r: "\r",
  t: "\t",
  0: "\0",
  a: "\x07",
  b: "\b",
  e: "\x1b",
  f: "\f",
  v: "\v",
};

/** Parses a command's arguments. Returns undefined if any of them might run code. */
export function parseArguments(source: string, session: PowerShellState): Arguments | undefined {
  const parsed: Arguments = { list: [], written: [], isOutputRedirected: false };
  let end = 0;
  for (const match of source.matchAll(ARGUMENT)) {
    end += match[0].length;
    const { stream = "", target, parameter, list } = match.groups ?? {};
    if (parameter) parsed.list.push({ parameter: parameter.toLowerCase(), items: [`-${parameter}`] });
    if (list) parsed.list.push({ items: expandList(list, session) });
    if (!target) continue;
    parsed.isOutputRedirected ||= /^[1*]?$/.test(stream);
    if (target.toLowerCase() !== "$null") parsed.written.push(expandWord(target, session) ?? ".");
  }
  return source.slice(end).trim() === "" ? parsed : undefined;
}

/** The arguments by the parameters' full names. Undefined if one is unknown or not modelled, or PowerShell would refuse them. */
export function bindArguments(list: Argument[], signature: Signature): Map<string, string[]> | undefined {
  const { valued, switches = [], others } = signature;
  const bound = new Map<string, string[]>();
  const rest = [...list];
  for (let argument = rest.shift(); argument; argument = rest.shift()) {
    const { parameter } = argument;
    const names = parameter
      ? findParameter(parameter, [...valued, ...switches, ...others, "erroraction|ea"])
      : valued[0];
    if (!names || others.includes(names)) return undefined;
    const given = switches.includes(names) ? { items: [] } : parameter ? rest.shift() : argument;
    const [name = ""] = names.split("|");
    if (!given?.items || given.parameter || bound.has(name)) return undefined;
    if (name === "erroraction" && !/^(silentlycontinue|continue|ignore|0)$/i.test(`${given.items}`)) return undefined;
    bound.set(name, given.items);
  }
  return bound;
}

/** The text of a string or a bare word. Undefined if it depends on something unknown. */
export function expandWord(word: string, session: PowerShellState): string | undefined {
  if (word.startsWith("'")) return word.slice(1, -1).replaceAll("''", "'");
  const isQuoted = word.startsWith('"');
  // After a variable that starts a bare word, a dot or a bracket selects a member or an element of its value.
  if (!isQuoted && /^\$\w+[.[]/.test(word)) return undefined;
  let isKnown = true;
  const text = (isQuoted ? word.slice(1, -1) : word).replace(/""|`(.)|\$([\w:]*)/gs, (_match, escaped, name) => {
    if (name === undefined) return escaped ? (ESCAPES[escaped] ?? escaped) : '"';
    const value = name.toLowerCase() === "pwd" ? session.cwd : session.values.get(name.toLowerCase())?.text;
    session.run.budget.spend(1, value?.length);
    isKnown &&= value !== undefined;
    return value ?? "";
  });
  return isKnown ? text : undefined;
}

function expandList(list: string, session: PowerShellState): string[] | undefined {
  const items = (list.match(ITEMS) ?? []).flatMap((item) => {
    if (!/^@?\(/.test(item)) return [expandWord(item, session)];
    const [from = 0, to = 0] = item.match(/\d+/g)?.map(Number) ?? [];
    const length = Math.abs(to - from) + 1;
    session.run.budget.spend(length);
    return Array.from({ length }, (_, index) => `${from + index * Math.sign(to - from)}`);
  });
  return items.every((item) => item !== undefined) ? items : undefined;
}

/** A parameter may be given by any prefix that no other has. */
function findParameter(given: string, parameters: string[]): string | undefined {
  const matching = parameters.filter((names) => `|${names}`.includes(`|${given}`));
  return matching.length === 1 ? matching[0] : matching.find((names) => names.split("|").includes(given));
}
