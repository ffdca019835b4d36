import { loadInstallable } from "../clients/installable.ts";
import { type FoundHook, type Inspection, inspect } from "../doctor/inspect/inspect.ts";
import { listSummaryKeys } from "../doctor/summary.ts";
import { defineCommand, FLAGS } from "./command.ts";
import { openInScope, parseClients } from "./context.ts";
import { printHeading, printJson, printLabelled, say } from "./output.ts";

const WIDTH = 14;
const MAX_COMMAND_LENGTH = 80;

export const inspectCommand = defineCommand({
  name: "inspect",
  description: "List clients, agents, hooks, the largest files and the config's state. Changes nothing",
  example: "inspect",
  args: { scope: FLAGS.scope, client: FLAGS.clients, json: FLAGS.json },
  async run(args, repeated) {
    const clients = parseClients(repeated.client, await loadInstallable());
    const inspection = await inspect(openInScope(process.cwd(), args), clients, Bun.env);
    if (args.json) printJson(inspection);
    else render(inspection);
    return 0;
  },
});

function render(inspection: Inspection): void {
  const { clients, agents, hooks, duplicates, notes, largest_files: largest, config } = inspection;
  renderSummary(inspection);
  printHeading("Clients");
  for (const { name, installed, version, unverified } of clients) {
    printLabelled(
      name,
      (installed ? (version ?? "version unknown") : "not installed") + (unverified ? " (unverified)" : ""),
      WIDTH,
    );
  }
  const agentLines = agents.map(({ name, path, model, ours, dead }) => {
    return `${name}  ${path}${model ? `  model ${model}` : ""}${ours ? "  (ours)" : ""}${markIfDead(dead)}`;
  });
  printSection("Agents", agentLines);
  printSection("Hooks", hooks.map(describeHook));
  printSection("Duplicates", duplicates);
  if (notes.length > 0) printSection("Notes", notes);
  const sizes = largest?.map(
    ({ path, bytes, lines }) => `${`${bytes}`.padStart(10)} bytes ${`${lines ?? "?"}`.padStart(8)} lines  ${path}`,
  );
  printSection("Largest tracked text files", sizes ?? ["unavailable: git could not list them"]);
  if (config.problems.length > 0) {
    printSection(
      "Config problems",
      config.problems.map(({ message }) => message),
    );
  }
}

function renderSummary({ clients, agents, hooks, config }: Inspection): void {
  const installed = clients.filter((client) => client.installed);
  const counted = (names: string[]): string =>
    `${names.length}${names.length > 0 ? ` (${[...new Set(names)].join(", ")})` : ""}`;
  say("Summary", "bold");
  printLabelled("client", installed.map(({ client }) => client).join(", ") || "none found", WIDTH);
  printLabelled("version", installed.map(({ version }) => version ?? "unknown").join(", ") || "-", WIDTH);
  printLabelled("agents found", counted(agents.map(({ name }) => name)), WIDTH);
  printLabelled("hooks found", counted(hooks.filter(({ command }) => command).map(({ event }) => event)), WIDTH);
  const values = ["enabled", ...listSummaryKeys()].map((key) => `${key}: ${config[key]}`);
  printLabelled("config", config.present ? `present (${values.join(", ")})` : "absent", WIDTH);
  if (config.scope === "user") printLabelled("scope", `user (${config.path ?? "not set up"})`, WIDTH);
  else printLabelled("data folder", config.data_folder ? "present" : "absent", WIDTH);
}

function printSection(title: string, lines: string[]): void {
  printHeading(title);
  for (const line of lines.length > 0 ? lines : ["none"]) say(line);
}

function describeHook({ path, event, kind, command, dead }: FoundHook): string {
  const cut = command.length > MAX_COMMAND_LENGTH ? `${command.slice(0, MAX_COMMAND_LENGTH)}...` : command;
  return `${path}  ${event}  ${kind === "ours" ? "token-optimizer hook  (ours)" : cut}${markIfDead(dead)}`;
}

function markIfDead(why: string | undefined): string {
  return why ? `  [dead: ${why}]` : "";
}
