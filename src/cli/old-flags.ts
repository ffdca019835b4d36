/**
 * optimize.sh's command line, which `hook` shares. Unknown flags are ignored, because a usage error would block a tool
 * call. Every hook call loads this file, so it imports no library.
 */
import type { HookOptions } from "../hook/dispatch.ts";
import { COMMANDS } from "./commands.ts";

const VALUE_FLAGS = ["--mode", "--platform", "--client", "--config", "--path", "--offset", "--limit"];

export interface OldFlags extends HookOptions {
  /** Undefined for --source-only, which asks for nothing to be done. */
  mode: string | undefined;
  path: string | undefined;
  offset: string | undefined;
  limit: string | undefined;
  json: boolean;
}

/** Returns undefined if the arguments ask for help, name a command other than `hook`, or are not optimize.sh's. */
export function parseOldFlags(argv: string[]): OldFlags | undefined {
  if (argv.includes("--help") || argv.includes("-h")) return undefined;
  if (argv[0] !== "hook" && !argv[0]?.startsWith("--")) return undefined;

  const values: Record<string, string | undefined> = {};
  let command: string | undefined;
  let previous = "";
  for (const word of argv) {
    const equals = word.indexOf("=");
    if (word.startsWith("--") && equals > 0) values[word.slice(0, equals)] = word.slice(equals + 1) || undefined;
    else if (VALUE_FLAGS.includes(previous)) values[previous] = word || undefined;
    else if (word === "help" || Object.hasOwn(COMMANDS, word)) command ??= word;
    previous = word;
  }

  const { "--platform": platform, "--config": config, "--mode": named } = values;
  const mode = command === "hook" ? "hook" : (named ?? (!command && (platform ?? config) ? "hook" : undefined));
  const sourceOnly = argv.includes("--source-only");
  if (mode !== "hook" && (command || !(mode || sourceOnly))) return undefined;
  return {
    mode: sourceOnly && mode !== "hook" ? undefined : mode,
    platform: platform ?? values["--client"] ?? "none",
    config,
    path: values["--path"],
    offset: values["--offset"],
    limit: values["--limit"],
    json: argv.includes("--json"),
  };
}
