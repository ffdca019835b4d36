import { description, name, version } from "../../package.json";
import { type Command, type Group, lastWord } from "./command.ts";
import { heading, paragraph, say, table } from "./output.ts";

const INDENT = "  ";

/** With no subject, the program's own. */
export function showHelp(all: (Command | Group)[], subject?: Command | Group): void {
  const members = subject ? "commands" in subject && subject.commands : all;
  const args = subject && "args" in subject ? Object.entries(subject.args) : [];
  const start = subject ? `${name} ${subject.name}` : name;
  const operands = args.filter(([, { type }]) => type === "positional").map(([key]) => ` [${key.toUpperCase()}]`);
  paragraph(subject?.description ?? `${name} ${version}. ${description}`);
  heading(`USAGE ${start}${members ? " COMMAND" : ""} [OPTIONS]${operands.join("")}`);

  const rows = members
    ? members.map((member) => [INDENT + lastWord(member), member.description])
    : args.map(([key, definition]) => rowOf(key, definition));
  say();
  table(undefined, rows);

  const example = subject && ("commands" in subject ? subject.commands[0] : subject)?.example;
  heading("EXAMPLE");
  say();
  say(`${INDENT}${name} ${example ?? "forecast"}`);
  if (!members) return;
  say();
  paragraph(`See ${start} COMMAND --help for each.${subject ? "" : ` On a terminal, ${name} alone starts a wizard.`}`);
}

function rowOf(key: string, definition: Command["args"][string]): string[] {
  const { type, description: text = "", valueHint = key } = definition;
  if (type === "positional") return [INDENT + key.toUpperCase(), text];
  const flag = `${INDENT}${"alias" in definition ? `-${definition.alias}, ` : ""}--${key}`;
  const choices = valueHint.split(/[|,]/);
  if (choices.length > 1) return [`${flag} NAME`, `${text} (${choices.join(", ")})`];
  return [type === "boolean" ? flag : `${flag} ${valueHint.toUpperCase()}`, text];
}
