/** Asks one question at a time, then runs the same command that the flags would. */
import { runCommand } from "citty";
import { CACHE_STATES } from "../../benchmark/arms.ts";
import { loadSuite } from "../../benchmark/suite.ts";
import { findInstallable, loadInstallable } from "../../clients/installable.ts";
import { findClient } from "../../clients/shared/detect.ts";
import { CLIENT_IDS, CLIENTS, DEFAULT_CLIENT } from "../../clients/table.ts";
import { loadCapabilities } from "../../core/client.ts";
import { listLogs } from "../../core/logs.ts";
import type { Scope } from "../../core/project.ts";
import { SCOPES } from "../../core/project.ts";
import { findAgentScope, installedClients } from "../../install/installation.ts";
import type { Recommendation } from "../../ledger/advisor.ts";
import { attempt } from "../../lib/errors.ts";
import { spellCommand } from "../../lib/shell-command.ts";
import { spellFlags } from "../../lib/text.ts";
import { COMMANDS } from "../commands.ts";
import { isInHomeFolder, openCurrentInstallation } from "../context.ts";
import { answer } from "../explain.ts";
import { renderExplanation } from "../explanation.ts";
import { showForecast } from "../forecast.ts";
import { showMeanings } from "../help.ts";
import { printAligned, printParagraph, say } from "../output.ts";
import { ask, choose } from "../prompt.ts";
import type { Welcome } from "./welcome.ts";

/** `name` is a command as it is typed, such as "skills scan". */
export async function runNamed(name: string, args: string[] = []): Promise<void> {
  const words = name.split(" ");
  showCommand([...words, ...args]);
  const command = await COMMANDS[words[0] ?? ""]?.();
  if (command) await runCommand(command, { rawArgs: [...words.slice(1), ...args] });
}

function showCommand(words: string[]): void {
  say(`\u00bb ${spellCommand(["token-optimizer", ...words])}`, "dim");
}

/** What a forecast recommends becomes the default of each question. */
export async function askForSetup({ scopeFlags }: Welcome): Promise<void> {
  const recommendation = await offerForecast(scopeFlags.length > 0 ? "all-projects" : "here");
  if (recommendation && (await choose("Go on with setup?", ["yes", "no"], "yes")) === "no") return;
  const { client: advisedClient, ...advised } = recommendation?.setup ?? {};
  const scope = await askForScope();
  const installation = await openCurrentInstallation(scope);
  const { config } = installation.project;
  const onPath = installation.installable.filter((client) => findClient(client, Bun.env));
  const installed = installedClients(installation);
  const likely = onPath.find((client) => !installed.includes(client)) ?? installed[0] ?? DEFAULT_CLIENT;
  printParagraph(`Found on PATH: ${onPath.map(({ name }) => name).join(", ") || "no client"}.`);

  const client = findInstallable(
    installation.installable,
    await ask(`Which client? (${CLIENT_IDS.join(" / ")})`, advisedClient ?? likely.id, (typed) =>
      attempt(() => findInstallable(installation.installable, typed)) ? undefined : "That is not on the list.",
    ),
  );
  const args = ["--scope", scope, "--client", client.id];
  const dialogue = { say: printParagraph, showMeanings, ask, choose };
  for (const { interview } of installation.installers) {
    args.push(...((await interview?.({ client, config, env: Bun.env, advised }, dialogue)) ?? []));
  }
  if (scope === "repo") {
    const question = "Put the agents in the repository, or in your home?";
    args.push("--agents", await choose(question, SCOPES, findAgentScope(installation, client)));
  }
  return runNamed("setup", args);
}

/** Asks for the scope. In a repository that has its own install, the default is to change that one. */
async function askForScope(): Promise<Scope> {
  if (isInHomeFolder()) return "user";
  printAligned(undefined, [
    ["  user", "All of your repositories, with nothing written into them (recommended)"],
    ["  repo", "Only this one, in files that you can commit for your team"],
  ]);
  const hasOwn = installedClients(await openCurrentInstallation("repo")).length > 0;
  return choose("Set up where?", ["user", "repo"], hasOwn ? "repo" : "user");
}

/** Asks only where there are logs to forecast from. Returns undefined if no forecast was made. */
async function offerForecast(usual: "here" | "all-projects"): Promise<Recommendation | undefined> {
  const logging = await loadCapabilities(CLIENTS, "logs");
  if (!logging.some(({ logs }) => listLogs(logs, Bun.env).length)) return undefined;
  const scope = await choose(
    "First forecast from your past conversations whether it would pay?",
    ["here", "all-projects", "no"],
    usual,
  );
  if (scope === "no") return undefined;
  showCommand(["forecast", ...(scope === "here" ? [] : ["--all-projects"])]);
  const { recommendation } = await showForecast({ "all-projects": scope !== "here" });
  say();
  printParagraph(`Setup is for the read gate. ${recommendation.text}`);
  return recommendation;
}

export async function askForBenchmark(): Promise<void> {
  const ids = (await loadInstallable())
    .filter((client) => client.load.driver && findClient(client, Bun.env))
    .map(({ id }) => id);
  const [first] = ids;
  if (!first) return runNamed("benchmark");
  const families = [...new Set((await loadSuite(undefined)).tasks.map(({ family }) => family))].sort();
  const args = {
    client: ids.length > 1 ? await choose("Which client?", ids, first) : first,
    suite: await choose("Which tasks?", ["all", ...families], "all"),
    "cache-state": await choose("Cache state? Runs that follow each other closely are warm", CACHE_STATES, "unknown"),
    "max-usd": await ask("Stop at how many US dollars?", "5", (typed) =>
      /^\d+(\.\d+)?$/.test(typed) ? undefined : "Please give an amount.",
    ),
  };
  return runNamed("benchmark", spellFlags(args));
}

export async function askWhatToExplain(): Promise<void> {
  const typed = await ask("A file's path, or a JSON payload:", "", (given) => (given ? undefined : "Please give one."));
  renderExplanation(await answer(typed.startsWith("{") ? { payload: typed } : { path: typed }));
}

export async function askWhatToRemove(): Promise<void> {
  const ids = installedClients(await openCurrentInstallation()).map(({ id }) => id);
  const chosen = ids.length > 1 ? await choose("Which client?", [...ids, "all"], "all") : "all";
  return runNamed("remove", chosen === "all" ? [] : ["--client", chosen]);
}
