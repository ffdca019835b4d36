export interface ParsedArguments {
  /** The values of each option by its short name, in the order given. A flag's value is "". */
  given: Map<string, string[]>;
  operands: string[];
}

/**
 * Parses arguments as getopt_long does. `short` lists the letters, each followed by a colon if it takes a value;
 * `long` maps long names to such an entry. Undefined on any option that is not listed.
 */
export function parseOptions(
  args: string[],
  short: string,
  long: Record<string, string> = {},
): ParsedArguments | undefined {
  const given = new Map<string, string[]>();
  const operands: string[] = [];
  const rest = args.toReversed();
  const add = (letter: string, value: string | undefined): boolean => {
    given.set(letter, [...(given.get(letter) ?? []), value ?? ""]);
    return value !== undefined;
  };

  for (let arg = rest.pop(); arg !== undefined; arg = rest.pop()) {
    if (arg === "--") return { given, operands: [...operands, ...rest.reverse()] };
    if (arg.startsWith("--")) {
      const [name = "", value] = arg.slice(2).split(/=(.*)/s);
      const [letter, colon] = Object.hasOwn(long, name) ? (long[name] ?? "") : "";
      if (!letter || !add(letter, colon ? (value ?? rest.pop()) : "")) return undefined;
    } else if (arg.startsWith("-") && arg !== "-") {
      for (const [index, letter] of [...arg.slice(1)].entries()) {
        const valued = short.includes(`${letter}:`);
        if (letter === ":" || !short.includes(letter)) return undefined;
        if (!add(letter, valued ? arg.slice(index + 2) || rest.pop() : "")) return undefined;
        if (valued) break;
      }
    } else {
      operands.push(arg);
    }
  }
  return { given, operands };
}

export function getLastValue({ given }: ParsedArguments, letter: string): string | undefined {
  return given.get(letter)?.at(-1);
}

/** Bounds the backtracking of the patterns that read scripts. Scripts that only pick lines are far shorter. */
const MAX_SCRIPT_LENGTH = 200;

/** The matches of a sticky pattern, if together they are the whole of a script. */
export function matchWhole(text: string, pattern: RegExp): string[][] | undefined {
  if (text.length > MAX_SCRIPT_LENGTH) return undefined;
  const matches = [...text.matchAll(pattern)];
  return matches.map(([match]) => match).join("") === text ? matches : undefined;
}
