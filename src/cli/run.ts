import { type CommandDef, renderUsage } from "citty";
import { description, name, version } from "../../package.json";
import { messageOf, UserError, usageError } from "../errors.ts";
import { printable } from "../text.ts";
import type { Command, Group } from "./command.ts";
import { COMMANDS } from "./commands.ts";
import { isOldStyle, runOldStyle } from "./old-flags.ts";
import { plainUnlessTerminal } from "./output.ts";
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
  if (first === undefined) return isInteractive() ? runWizard() : showHelp();
  if (first === "--version" || first === "-v") {
    console.log(version);
    return 0;
  }
  if (first === "help") return showHelp(find(rest).found);
  const { found, args } = find(argv);
  if (argv.includes("--help") || argv.includes("-h")) return showHelp(found);
  if (isOldStyle(argv)) return runOldStyle(argv);
  if (!found) throw unknownCommand(first, COMMANDS);
  if (!("commands" in found)) return found.run(args);
  if (args[0] === undefined) return showHelp(found);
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

async function showHelp(subject?: Command | Group): Promise<number> {
  const root = { meta: { name, version, description } };
  const listing = (members: (Command | Group)[]): CommandDef => ({
    subCommands: Object.fromEntries(members.map((member) => [lastWord(member), { meta: member }])),
  });
  const usage = await (subject
    ? renderUsage(
        { meta: subject, ...("commands" in subject ? listing(subject.commands) : { args: subject.args }) },
        root,
      )
    : renderUsage({ ...root, ...listing(COMMANDS) }));
  const example = subject && ("commands" in subject ? subject.commands[0] : subject)?.example;
  const closing = example ? `EXAMPLE\n\n  ${name} ${example}` : `On a terminal, ${name} alone starts a wizard.`;
  console.log(plainUnlessTerminal(`${usage.trimEnd()}\n\n${closing}`).replace(/ +$/gm, ""));
  return 0;
}

function lastWord(command: Command | Group): string {
  return command.name.slice(command.name.indexOf(" ") + 1);
}
