import { parseArgs as checkArgs } from "node:util";
import { type ArgsDef, type ParsedArgs, parseArgs } from "citty";
import { CLIENT_IDS } from "../clients/lifecycles.ts";
import { messageOf, usageError } from "../errors.ts";
import { suggestion } from "./suggestion.ts";

export interface Command {
  name: string;
  description: string;
  /** Arguments, as they follow the program's name. */
  example: string;
  args: ArgsDef;
  /** It takes any number of files, in `args._`. */
  takesFiles?: boolean;
  /** Resolves to the exit code. */
  run(argv: string[]): Promise<number>;
}

/** Commands that share their first word, as "route explain" and "route status" do. */
export interface Group {
  name: string;
  description: string;
  commands: Command[];
}

/** Every value that each flag was given. */
type Repeated = Record<string, unknown>;

export const FLAGS = {
  client: { type: "string", valueHint: CLIENT_IDS.join("|"), description: "The client, also as --platform" },
  config: { type: "string", valueHint: "file", description: "A config to use in place of the repository's" },
  json: { type: "boolean", description: "Print only JSON" },
  "dry-run": { type: "boolean", description: "Show the changes and make none" },
  yes: { type: "boolean", alias: "y", description: "Do not ask for confirmation" },
  "allow-outside": {
    type: "string",
    valueHint: "path",
    description: "Allow edits at or under this path, where a link leads outside the repository",
  },
} as const satisfies ArgsDef;

export const PLAN_FLAGS = {
  "dry-run": FLAGS["dry-run"],
  yes: FLAGS.yes,
  "allow-outside": FLAGS["allow-outside"],
  json: FLAGS.json,
};

export function defineCommand<const T extends ArgsDef>(
  spec: Omit<Command, "args" | "run"> & { args: T; run(args: ParsedArgs<T>, repeated: Repeated): Promise<number> },
): Command {
  return {
    ...spec,
    run(argv) {
      const spelled = argv.map((arg) => arg.replace(/^--platform(?==|$)/, "--client"));
      const repeated = checked(spec, spelled);
      return spec.run(parseArgs<T>(spelled, spec.args), repeated);
    },
  };
}

export function lastWord({ name }: Command | Group): string {
  return name.slice(name.indexOf(" ") + 1);
}

/** One of a flag's values, in any letter case. */
export function choice<T extends string>(
  flag: string,
  value: string | undefined,
  choices: readonly T[],
): T | undefined {
  const chosen = choices.find((known) => known === value?.toLowerCase());
  if (value !== undefined && !chosen) throw usageError(`--${flag} must be one of ${choices.join(", ")}, not ${value}`);
  return chosen;
}

export function wholeNumber(flag: string, value: string | undefined): number | undefined {
  if (value !== undefined && !/^\d+$/.test(value)) throw usageError(`--${flag} must be a whole number, not ${value}`);
  return value === undefined ? undefined : Number(value);
}

/** citty accepts any flag, and a mistyped --dry-run must not go through. */
function checked({ name, args: definitions, takesFiles }: Omit<Command, "run">, args: string[]): Repeated {
  const flags = Object.entries(definitions).filter(([, { type }]) => type !== "positional");
  const options = Object.fromEntries(
    flags.map(([flag, definition]) => {
      const type = definition.type === "boolean" ? "boolean" : "string";
      return [flag, { type, multiple: true, ...("alias" in definition && { short: `${definition.alias}` }) }] as const;
    }),
  );
  try {
    const { positionals, values } = checkArgs({ args, options, allowPositionals: true });
    const stray = positionals[Object.keys(definitions).length - flags.length];
    if (stray !== undefined && !takesFiles) throw new Error(`Unexpected argument '${stray}'`);
    return values;
  } catch (error) {
    const [cause = ""] = messageOf(error).split(/\.\s/);
    const unknown = cause.match(/^Unknown option '(--.+)'/)?.[1];
    const known = flags.map(([flag]) => `--${flag}`);
    throw usageError(`${cause}.${unknown ? suggestion(unknown, known) : ""} See: token-optimizer ${name} --help`);
  }
}
