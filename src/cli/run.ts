import { renderUsage } from "citty";
import { description, name, version } from "../../package.json";
import { messageOf, UserError, usageError } from "../errors.ts";
import { printable } from "../text.ts";
import type { Command } from "./command.ts";
import { COMMANDS } from "./commands.ts";
import { isOldStyle, runOldStyle } from "./old-flags.ts";
import { plainUnlessTerminal } from "./output.ts";
import { isInteractive } from "./prompt.ts";
import { runWizard } from "./wizard.ts";

/** Returns the exit code. This is the one place where errors are caught. */
export async function runCli(argv: string[]): Promise<number> {
  Bun.unsafe.setJITPolicy(1);
  // Exiting runs the handlers that stop a client and delete its scratch folder.
  process.on("SIGINT", () => process.exit(130));
  process.on("SIGTERM", () => process.exit(143));
  try {
    return await dispatch(argv);
  } catch (error) {
    console.error(`${name}: ${printable(messageOf(error))}`);
    if (isOldStyle(argv)) return 0;
    return error instanceof UserError ? error.exitCode : 1;
  }
}

async function dispatch(argv: string[]): Promise<number> {
  const [first, ...rest] = argv;
  if (first === undefined) return isInteractive() ? runWizard() : showHelp();
  if (first === "--version" || first === "-v") {
    console.log(version);
    return 0;
  }
  const named = (word: string | undefined): Command | undefined => COMMANDS.find((command) => command.name === word);
  if (first === "help") return showHelp(named(rest[0]));
  if (argv.includes("--help") || argv.includes("-h")) return showHelp(named(first));
  if (isOldStyle(argv)) return runOldStyle(argv);
  const command = named(first);
  if (!command) {
    throw usageError(`unknown command ${first}; use one of ${COMMANDS.map((known) => known.name).join(", ")}`);
  }
  return command.run(rest);
}

async function showHelp(command?: Command): Promise<number> {
  const subCommands = Object.fromEntries(COMMANDS.map((known) => [known.name, { meta: known }]));
  const root = { meta: { name, version, description }, subCommands };
  const usage = await (command ? renderUsage({ meta: command, args: command.args }, root) : renderUsage(root));
  const example = command ? `EXAMPLE\n\n  ${name} ${command.example}` : `On a terminal, ${name} alone starts a wizard.`;
  console.log(plainUnlessTerminal(`${usage.trimEnd()}\n\n${example}`));
  return 0;
}
