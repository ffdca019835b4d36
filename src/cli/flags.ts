/** citty accepts any flag and keeps only its last value, so a mistyped --dry-run would go through without this check. */
import type { ArgDef } from "citty";
import type { Legend } from "../core/desired.ts";
import { usageError } from "../lib/errors.ts";
import { suggestNearest } from "./suggestion.ts";

/** citty's definitions. Only a flag that `repeats` may be given several values. */
export type Definitions = Record<string, ArgDef & { repeats?: boolean; legend?: Legend }>;

/** Every value that each flag was given, in order. */
export type FlagValues = Record<string, string[] | undefined>;

/** Rewrites the two forms that citty cannot define: --platform for --client, and --export with no file. */
export function respellFlags(argv: string[]): string[] {
  return argv.map((word, index) => {
    if (argv.slice(0, index).includes("--")) return word;
    if (word === "--export" && (argv[index + 1] ?? "--").startsWith("--")) return "--export=-";
    return word.replace(/^--platform(?==|$)/, "--client");
  });
}

/** Refuses a flag that is unknown, lacks its value, or contradicts itself. `advice` ends each message. */
export function checkFlags(argv: string[], definitions: Definitions, advice: string): FlagValues {
  const flags = Object.entries(definitions).filter(([, { type }]) => type !== "positional");
  const given: FlagValues = {};
  for (const [index, word] of argv.entries()) {
    if (word === "--") break;
    // A value is attached as in --output=file, or as in -ofile.
    const [, typed, attached] = word.match(/^(--[^=]*)(?:=(.*))?$/s) ?? word.match(/^(-.)(.+)?$/s) ?? [];
    if (!typed) continue;
    const found = flags.find(([flag, one]) => typed === `--${flag}` || ("alias" in one && typed === `-${one.alias}`));
    if (!found) {
      const known = flags.map(([flag]) => `--${flag}`);
      throw usageError(`Unknown option '${typed}'.${suggestNearest(typed, known)} ${advice}`);
    }
    const [flag, { type, repeats }] = found;
    if (type === "boolean") {
      if (attached !== undefined) throw usageError(`${typed} takes no value. ${advice}`);
      continue;
    }
    const value = attached ?? argv[index + 1];
    if (value === undefined || (attached === undefined && /^-./.test(value))) {
      throw usageError(`${typed} needs a value; write one that starts with a dash as --${flag}=VALUE. ${advice}`);
    }
    const earlier = given[flag] ?? [];
    if (!repeats && earlier.some((other) => other !== value)) {
      throw usageError(`--${flag} takes one value, but was given ${earlier[0]} and ${value}. ${advice}`);
    }
    given[flag] = [...earlier, value];
  }
  return given;
}
