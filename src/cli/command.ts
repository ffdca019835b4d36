import type { ArgsDef, CommandDef, ParsedArgs } from "citty";
import { CLIENT_IDS } from "../clients/table.ts";
import { SCOPES } from "../core/project.ts";
import { usageError } from "../lib/errors.ts";
import { checkFlags, type Definitions, type FlagValues } from "./flags.ts";
import { showHelp } from "./help.ts";
import { suggestNearest } from "./suggestion.ts";

/** A citty command with an example. A group, such as `route`, is a command with `subCommands`. */
export interface Command extends CommandDef {
  /** The name is every word after the program's, as in "route status". */
  meta: { name: string; description: string };
  args: Definitions;
  subCommands?: CommandTable;
  /** The example's arguments, as they follow the program's name. */
  example: string;
}

export type CommandTable = Record<string, () => Promise<Command>>;

interface HelpText {
  name: string;
  description: string;
  example: string;
}

interface CommandSpec<T extends ArgsDef> extends HelpText {
  args: T;
  /** The command takes any number of files, in `args._`. */
  takesFiles?: boolean;
  /** Resolves to the exit code. */
  run(args: ParsedArgs<T>, repeated: FlagValues): Promise<number>;
}

export const FLAGS = {
  client: { type: "string", valueHint: CLIENT_IDS.join("|"), description: "The client, also as --platform" },
  clients: {
    type: "string",
    valueHint: [...CLIENT_IDS, "all"].join("|"),
    description: "The client, also as --platform. Repeat it or use commas for several",
    repeats: true,
  },
  scope: {
    type: "string",
    valueHint: SCOPES.join("|"),
    description: "This repository's install, or the one for all of yours",
  },
  config: { type: "string", valueHint: "file", description: "A config to use in place of the repository's" },
  json: { type: "boolean", description: "Print only JSON" },
  "dry-run": { type: "boolean", description: "Show the changes and make none" },
  yes: { type: "boolean", alias: "y", description: "Do not ask for confirmation" },
  "allow-outside": {
    type: "string",
    valueHint: "path",
    description: "Allow edits at or under this path, where a link leads outside the repository",
  },
} as const satisfies Definitions;

export const PLAN_FLAGS = {
  "dry-run": FLAGS["dry-run"],
  yes: FLAGS.yes,
  "allow-outside": FLAGS["allow-outside"],
  json: FLAGS.json,
};

export function defineCommand<const T extends Definitions>(spec: CommandSpec<T>): Command {
  const { name, description, example } = spec;
  return {
    meta: { name, description },
    example,
    args: spec.args,
    async run({ args, rawArgs }) {
      const advice = `See: token-optimizer ${name} --help`;
      const repeated = checkFlags(rawArgs, spec.args, advice);
      const stray = args._[Object.values(spec.args).filter(({ type }) => type === "positional").length];
      if (stray !== undefined && !spec.takesFiles) throw usageError(`Unexpected argument '${stray}'. ${advice}`);
      process.exitCode = await spec.run(args as ParsedArgs<T>, repeated);
    },
  };
}

export function defineGroup({ name, description, example, commands }: HelpText & { commands: CommandTable }): Command {
  const group: Command = {
    meta: { name, description },
    example,
    args: {},
    // citty looks a name up with `in`, which would find "constructor" in a plain object.
    subCommands: Object.assign(Object.create(null), commands),
    setup: ({ rawArgs }) => requireCommandFirst(rawArgs, Object.keys(commands)),
    run: ({ rawArgs }) => rawArgs.length === 0 && showHelp(group),
  };
  return group;
}

/** Parses a flag's value as one of `choices`, in any letter case. */
export function parseChoice<T extends string>(
  flag: string,
  value: string | undefined,
  choices: readonly T[],
): T | undefined {
  const chosen = choices.find((known) => known === value?.toLowerCase());
  if (value !== undefined && !chosen) throw usageError(`--${flag} must be one of ${choices.join(", ")}, not ${value}`);
  return chosen;
}

export function parseWholeNumber(flag: string, value: string | undefined): number | undefined {
  if (value !== undefined && !/^\d+$/.test(value)) throw usageError(`--${flag} must be a whole number, not ${value}`);
  return value === undefined ? undefined : Number(value);
}

/** Refuses flags before the command, which citty would silently drop, and suggests a name for a mistyped command. */
function requireCommandFirst(argv: string[], names: string[]): void {
  const [first] = argv;
  if (first === undefined || names.includes(first)) return;
  const meant = first.startsWith("-") && argv.find((word) => names.includes(word));
  if (meant) throw usageError(`flags go after the command: put ${meant} before ${first}`);
  const fault = first.startsWith("-") ? `a command must come before ${first}` : `unknown command ${first}`;
  throw usageError(`${fault}; use one of ${names.join(", ")}.${suggestNearest(first, names)}`);
}
