/** citty writes the help. It neither wraps lines nor drops colour in a pipe, so its text is laid out again here. */
import { type ArgsDef, renderUsage } from "citty";
import { name, version } from "../../package.json";
import type { Legend } from "../core/desired.ts";
import type { Command } from "./command.ts";
import { COMMANDS, COMMANDS_BY_HEADING } from "./commands.ts";
import { printAligned, printHeading, printParagraph, say } from "./output.ts";

const INDENT = "  ";

export async function showHelp(command: Command): Promise<void> {
  // The program itself is a group of commands with an empty name.
  await (command.meta.name ? showUsage(command) : showOverview(command));
  const commands = command.meta.name ? [command] : await Promise.all(Object.values(COMMANDS).map((load) => load()));
  for (const { legend } of commands.flatMap(({ args }) => Object.values(args))) {
    if (!legend) continue;
    printParagraph(legend.title, "bold");
    showMeanings(legend.meanings);
    say();
  }
}

export function showMeanings(meanings: Legend["meanings"]): void {
  printAligned(
    undefined,
    Object.entries(meanings).map(([value, meaning]) => [INDENT + value, meaning]),
  );
}

async function showOverview({ meta }: Command): Promise<void> {
  printParagraph(`${meta.description} (${name} v${version})`);
  say();
  say(`USAGE ${name} COMMAND`, "bold");
  for (const [title, commands] of Object.entries(COMMANDS_BY_HEADING)) {
    const rows = Object.entries(commands).map(async ([word, load]) => [INDENT + word, (await load()).meta.description]);
    printHeading(title);
    printAligned(undefined, await Promise.all(rows));
  }
  say();
  printParagraph(`For a command's flags, run: ${name} COMMAND --help`);
  say();
}

async function showUsage(command: Command): Promise<void> {
  const meta = { ...command.meta, name: `${name} ${command.meta.name}`, version };
  const usage = await renderUsage({ ...command, meta, args: moveChoicesToDescriptions(command.args) });
  const text = Bun.stripANSI(usage).replace(/ \w+(\|\w+)+$/m, " COMMAND");
  for (const block of text.trim().split("\n\n")) {
    const rows = block.split("\n").map((line) => (INDENT + line.trim()).split(/(?<=\S) {2,}/));
    if (block.startsWith(INDENT)) printAligned(undefined, rows);
    else printParagraph(block.trim(), /^[A-Z]{5}/.test(block) ? "bold" : undefined);
    say();
  }
  say("EXAMPLE", "bold");
  say();
  say(`${INDENT}${name} ${command.example}`);
}

/** Moves a flag's choices into its description, since beside its name they would leave no room for the descriptions. */
function moveChoicesToDescriptions(args: ArgsDef): ArgsDef {
  const moved = Object.entries(args).map(([flag, definition]) => {
    const choices = definition.valueHint?.split(/[|,]/) ?? [];
    const description = `${definition.description} (${choices.join(", ")})`;
    return [flag, choices.length > 1 ? { ...definition, valueHint: "name", description } : definition];
  });
  return Object.fromEntries(moved);
}
