/** citty writes the help. It neither wraps lines nor drops colour in a pipe, so its text is laid out again here. */
import { type ArgsDef, renderUsage } from "citty";
import { name, version } from "../../package.json";
import type { Mode } from "../core/config.ts";
import type { Command } from "./command.ts";
import { COMMANDS_BY_HEADING } from "./commands.ts";
import { heading, paragraph, say, table } from "./output.ts";

const INDENT = "  ";

const MODE_MEANINGS: Record<Mode, string> = {
  audit: "Only log it. Nothing changes for the model",
  advisory: "Only count it toward the conversation's total of reading",
  redirect: "Refuse it once, and suggest a part of the file or a cheaper model. Asking again gets the file",
  outline: "Give the model a map of the file first, so that it reads only what it needs",
  off: "Do nothing, and log nothing",
};

export async function showHelp(command: Command): Promise<void> {
  // The program itself is the group that has no name.
  await (command.meta.name ? showUsage(command) : showOverview(command));
  if (!command.meta.name || "mode" in command.args) {
    paragraph("MODES: what happens when the model asks for a large file", "bold");
    showModes();
    say();
  }
}

export function showModes(modes = Object.keys(MODE_MEANINGS) as Mode[]): void {
  table(
    undefined,
    modes.map((mode) => [INDENT + mode, MODE_MEANINGS[mode]]),
  );
}

async function showOverview({ meta }: Command): Promise<void> {
  paragraph(`${meta.description} (${name} v${version})`);
  say();
  say(`USAGE ${name} COMMAND`, "bold");
  for (const [title, commands] of Object.entries(COMMANDS_BY_HEADING)) {
    const rows = Object.entries(commands).map(async ([word, load]) => [INDENT + word, (await load()).meta.description]);
    heading(title);
    table(undefined, await Promise.all(rows));
  }
  say();
  paragraph(`For a command's flags, run: ${name} COMMAND --help`);
  say();
}

async function showUsage(command: Command): Promise<void> {
  const meta = { ...command.meta, name: `${name} ${command.meta.name}`, version };
  const usage = await renderUsage({ ...command, meta, args: moveChoicesToDescriptions(command.args) });
  const text = Bun.stripANSI(usage).replace(/ \w+(\|\w+)+$/m, " COMMAND");
  for (const block of text.trim().split("\n\n")) {
    const rows = block.split("\n").map((line) => (INDENT + line.trim()).split(/(?<=\S) {2,}/));
    if (block.startsWith(INDENT)) table(undefined, rows);
    else paragraph(block.trim(), /^[A-Z]{5}/.test(block) ? "bold" : undefined);
    say();
  }
  say("EXAMPLE", "bold");
  say();
  say(`${INDENT}${name} ${command.example}`);
}

/** A list of choices beside a flag's name would leave no room for the descriptions. */
function moveChoicesToDescriptions(args: ArgsDef): ArgsDef {
  const moved = Object.entries(args).map(([flag, definition]) => {
    const choices = definition.valueHint?.split(/[|,]/) ?? [];
    const description = `${definition.description} (${choices.join(", ")})`;
    return [flag, choices.length > 1 ? { ...definition, valueHint: "name", description } : definition];
  });
  return Object.fromEntries(moved);
}
