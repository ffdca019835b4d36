/** Asks one question at a time, then runs the same command that the flags would. */

import { runCommand } from "citty";
import { CACHE_STATES } from "../benchmark/arms.ts";
import { loadSuite } from "../benchmark/suite.ts";
import { findInstallable, installableNamed, loadInstallable } from "../clients/installable.ts";
import { findModelProblem } from "../clients/shared/agent-files.ts";
import { detect, findClient } from "../clients/shared/detect.ts";
import { CLIENT_IDS, CLIENTS, DEFAULT_CLIENT } from "../clients/table.ts";
import { holdsBack } from "../config/mode.ts";
import { loadCapabilities } from "../core/client.ts";
import { SCOPES } from "../core/project.ts";
import { findAgentScope, installedClients } from "../install/installation.ts";
import { chooseModel } from "../install/setup.ts";
import type { Recommendation } from "../ledger/capabilities.ts";
import { attempt } from "../lib/errors.ts";
import { shellQuote } from "../lib/text.ts";
import { targetFor } from "../probe/probe.ts";
import { benchmarkCommand } from "./benchmark.ts";
import type { Command } from "./command.ts";
import { here } from "./context.ts";
import { doctorCommand } from "./doctor.ts";
import { answer } from "./explain.ts";
import { renderExplanation } from "./explanation.ts";
import { forecastCommand, showForecast } from "./forecast.ts";
import { inspectCommand } from "./inspect.ts";
import { say } from "./output.ts";
import { ask, choose } from "./prompt.ts";
import { removeCommand } from "./remove.ts";
import { reportCommand } from "./report.ts";
import { loadSetupCommand } from "./setup.ts";
import { disableCommand } from "./toggle.ts";

interface Choice {
  name: string;
  summary: string;
  start(): Promise<void>;
}

const CHOICES: Choice[] = [
  { name: "inspect", summary: "see which clients, agents and hooks are here", start: () => run(inspectCommand) },
  { name: "setup", summary: "install for a client, after showing the diff", start: setup },
  { name: "doctor", summary: "check that the install works", start: () => run(doctorCommand) },
  { name: "explain", summary: "see what would happen to one read", start: explain },
  { name: "benchmark", summary: "run tasks through your client, with the gate and without", start: benchmark },
  { name: "report", summary: "see what was decided, spent and saved", start: () => run(reportCommand) },
  { name: "disable", summary: "switch off, and stay installed", start: () => run(disableCommand) },
  { name: "remove", summary: "uninstall", start: remove },
];

export async function runWizard(): Promise<void> {
  say("What do you need?", "bold");
  for (const [index, { name, summary }] of CHOICES.entries()) {
    say(`  ${index + 1}. ${name.padEnd(10)} ${summary}`);
  }
  const find = (typed: string): Choice | undefined =>
    CHOICES.find(({ name }, index) => [name, `${index + 1}`].includes(typed.toLowerCase()));
  const fallback = installedClients(await here()).length > 0 ? "doctor" : "setup";
  const typed = await ask(`Enter 1-${CHOICES.length} or a name:`, fallback, (given) =>
    find(given) ? undefined : "That is not on the list.",
  );
  await find(typed)?.start();
}

async function run(command: Command, args: string[] = []): Promise<void> {
  showCommand(command, args);
  await runCommand(command, { rawArgs: args });
}

function showCommand({ meta }: Command, args: string[]): void {
  say(`\u00bb token-optimizer ${[meta.name, ...args].map(shellQuote).join(" ")}`, "dim");
}

/** What a forecast recommends becomes the default of each question. */
async function setup(): Promise<void> {
  const recommendation = await offerForecast();
  if (recommendation && (await choose("Go on with setup?", ["yes", "no"], "yes")) === "no") return;
  const { client: advisedClient, mode: advisedMode, ...advisedSettings } = recommendation?.setup ?? {};
  const installation = await here();
  const { config } = installation.project;
  const onPath = installation.installable.filter((client) => findClient(client, Bun.env));
  const installed = installedClients(installation);
  const likely = onPath.find((client) => !installed.includes(client)) ?? installed[0] ?? DEFAULT_CLIENT;
  say(`Found on PATH: ${onPath.map(({ name }) => name).join(", ") || "no client"}.`);

  const client = await installableNamed(
    await ask(`Which client? (${CLIENT_IDS.join(" / ")})`, advisedClient ?? likely.id, (typed) =>
      attempt(() => findInstallable(installation.installable, typed)) ? undefined : "That is not on the list.",
    ),
  );
  const detected = await detect(client, Bun.env);
  const model = await ask(
    `Worker model? (${client.agents.models.join(" / ")}, or another id)`,
    chooseModel(client, config, undefined, detected?.version),
    (typed) => findModelProblem(client, typed),
  );
  const args = ["--client", client.id, "--model", model];

  const obstacle = await targetFor(client, detected, model, Bun.env);
  if (typeof obstacle === "string") {
    say(`Only audit is on offer: ${obstacle}.`);
  } else {
    say("audit only logs large reads. redirect denies each once; outline shows a map first.");
    const usual = holdsBack(config.mode) ? config.mode : "audit";
    const mode = await choose("Mode?", ["audit", "redirect", "outline"], advisedMode ?? usual);
    args.push("--mode", mode, ...(holdsBack(mode) ? spellFlags(advisedSettings) : []));
  }
  args.push(
    "--agents",
    await choose("Put the agents in the repository, or in your home?", SCOPES, findAgentScope(installation, client)),
  );
  return run(await loadSetupCommand(), args);
}

/** Asks only where there are logs to forecast from. Returns undefined if no forecast was made. */
async function offerForecast(): Promise<Recommendation | undefined> {
  const logging = await loadCapabilities(CLIENTS, "logs");
  if (!logging.some(({ logs }) => logs.files(Bun.env).length)) return undefined;
  const scope = await choose(
    "First forecast from your past conversations whether it would pay?",
    ["here", "all-projects", "no"],
    "here",
  );
  if (scope === "no") return undefined;
  showCommand(forecastCommand, scope === "here" ? [] : ["--all-projects"]);
  return (await showForecast({ "all-projects": scope !== "here" })).recommendation;
}

function spellFlags(values: Record<string, unknown>): string[] {
  return Object.entries(values).flatMap(([flag, value]) => [`--${flag}`, `${value}`]);
}

async function benchmark(): Promise<void> {
  const ids = (await loadInstallable())
    .filter((client) => client.load.driver && findClient(client, Bun.env))
    .map(({ id }) => id);
  const [first] = ids;
  if (!first) return run(benchmarkCommand);
  const families = [...new Set((await loadSuite(undefined)).tasks.map(({ family }) => family))].sort();
  const args = {
    client: ids.length > 1 ? await choose("Which client?", ids, first) : first,
    suite: await choose("Which tasks?", ["all", ...families], "all"),
    "cache-state": await choose("Cache state? Runs that follow each other closely are warm", CACHE_STATES, "unknown"),
    "max-usd": await ask("Stop at how many US dollars?", "5", (typed) =>
      /^\d+(\.\d+)?$/.test(typed) ? undefined : "Please give an amount.",
    ),
  };
  return run(benchmarkCommand, spellFlags(args));
}

async function explain(): Promise<void> {
  const typed = await ask("A file's path, or a JSON payload:", "", (given) => (given ? undefined : "Please give one."));
  renderExplanation(await answer(typed.startsWith("{") ? { payload: typed } : { path: typed }));
}

async function remove(): Promise<void> {
  const ids = installedClients(await here()).map(({ id }) => id);
  const chosen = ids.length > 1 ? await choose("Which client?", [...ids, "all"], "all") : "all";
  return run(removeCommand, chosen === "all" ? [] : ["--client", chosen]);
}
