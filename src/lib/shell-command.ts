/** Spells a command for the user to paste into their own shell. */
import { shellQuote } from "./text.ts";
import type { Env } from "./values.ts";

export interface CommandSetting {
  /** The folder to enter first. */
  folder?: string;
  /** The variables to change for this one command. An undefined value unsets one. */
  variables?: Env;
}

/** On Windows it is for PowerShell, 5.1 included, unless we were started from Git Bash, which sets MSYSTEM. */
export function spellCommand(words: string[], setting: CommandSetting = {}): string {
  const isPowerShell = process.platform === "win32" && !Bun.env.MSYSTEM;
  return isPowerShell ? spellForPowerShell(words, setting, Bun.env) : spellForPosix(words, setting);
}

export function spellForPosix(words: string[], { folder, variables = {} }: CommandSetting): string {
  const changes = Object.entries(variables);
  const unset = changes.flatMap(([name, value]) => (value === undefined ? `env -u ${name}` : []));
  const set = changes.flatMap(([name, value]) => (value === undefined ? [] : `${name}=${shellQuote(value)}`));
  const command = [...set, ...unset, ...words.map(shellQuote)].join(" ");
  return folder ? `cd ${shellQuote(folder)} && ${command}` : command;
}

/** PowerShell cannot set a variable for one command, so each is given its value in `present` back afterwards. */
export function spellForPowerShell(words: string[], { folder, variables = {} }: CommandSetting, present: Env): string {
  const assign = (values: Env): string[] =>
    Object.keys(variables).map((name) => `$env:${name} = ${values[name] ? quoteForPowerShell(values[name]) : "$null"}`);
  // A word that starts with a dash is split at a dot or a colon.
  const isBare = (word: string): boolean => /^(-[\w-]+|[\w.\\/][\w.:\\/@%+-]*)$/.test(word);
  const command = words.map((word) => (isBare(word) ? word : quoteForPowerShell(word))).join(" ");
  return [
    ...(folder ? [`cd -LiteralPath ${quoteForPowerShell(folder)} -ErrorAction Stop`] : []),
    ...assign(variables),
    command.startsWith("'") ? `& ${command}` : command,
    ...assign(present),
  ].join("; ");
}

/** PowerShell takes typographic quotes for plain ones, so they are doubled too. */
export function quoteForPowerShell(text: string): string {
  return `'${text.replace(/['‘’‚‛]/g, "$&$&")}'`;
}
