import { name, version } from "../../package.json";
import { messageOf, UserError, usageError } from "../errors.ts";
import { printable } from "../text.ts";
import { type Command, type Group, lastWord } from "./command.ts";
import { COMMANDS } from "./commands.ts";
import { showHelp } from "./help.ts";
import { isOldStyle, runOldStyle } from "./old-flags.ts";
import { isInteractive } from "./prompt.ts";
import { suggestion } from "./suggestion.ts";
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
  if (first === undefined) return isInteractive() ? runWizard() : help();
  if (first === "--version" || first === "-v") {
    console.log(version);
    return 0;
  }
  if (first === "help") return help(find(rest).found);
  const { found, args } = find(argv);
  if (argv.includes("--help") || argv.includes("-h")) return help(found);
  if (isOldStyle(argv)) return runOldStyle(argv);
  if (!found) throw unknownCommand(first, COMMANDS);
  if (!("commands" in found)) return found.run(args);
  if (args[0] === undefined) return help(found);
  throw unknownCommand(args[0], found.commands);
}

/** The command or group that the first words name, and the words after them. */
function find([first, ...rest]: string[]): { found: Command | Group | undefined; args: string[] } {
  const found = COMMANDS.find((known) => known.name === first);
  const member = found && "commands" in found && found.commands.find((known) => known.name === `${first} ${rest[0]}`);
  return member ? { found: member, args: rest.slice(1) } : { found, args: rest };
}

function unknownCommand(word: string, known: (Command | Group)[]): UserError {
  const names = known.map(lastWord);
  return usageError(`unknown command ${word}; use one of ${names.join(", ")}.${suggestion(word, names)}`);
}

function help(subject?: Command | Group): number {
  showHelp(COMMANDS, subject);
  return 0;
}
