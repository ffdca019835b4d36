/** citty writes the help. It neither wraps lines nor drops colour in a pipe, so its text is laid out again here. */
import { type ArgsDef, renderUsage } from "citty";
import { name, version } from "../../package.json";
import type { Command } from "./command.ts";
import { paragraph, say, table } from "./output.ts";

const INDENT = "  ";

export async function showHelp(command: Command): Promise<void> {
  const meta = { ...command.meta, name: `${name} ${command.meta.name}`.trim(), version };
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
