/** Asks one question at a time, then runs the same command that the flags would. */

import { runCommand } from "citty";
import type { Recommendation } from "../analysis/forecast/recommend.ts";
import { CACHE_STATES } from "../benchmark/arms.ts";
import { loadSuite } from "../benchmark/suite.ts";
import { CLIENT_IDS, LIFECYCLES, lifecycleNamed } from "../clients/lifecycles.ts";
import { detect, findClient } from "../clients/shared/detect.ts";
import { holdsBack } from "../config/mode.ts";
import type { Lifecycle } from "../core/lifecycle.ts";
import { scopeOf } from "../install/agents.ts";
import { installedClients } from "../install/installation.ts";
import { chooseModel, modelProblem } from "../install/setup.ts";
import { attempt } from "../lib/errors.ts";
import { shellQuote } from "../lib/text.ts";
import { targetFor } from "../probe/target.ts";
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
import { SCOPES, setupCommand } from "./setup.ts";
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
  const fallback = installedClients(here()).length > 0 ? "doctor" : "setup";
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
  const installation = here();
  const { config } = installation.project;
  const onPath = LIFECYCLES.filter((client) => findClient(client, Bun.env));
  const installed = installedClients(installation);
  const likely: Lifecycle = onPath.find((client) => !installed.includes(client)) ?? installed[0] ?? LIFECYCLES[0];
  say(`Found on PATH: ${onPath.map(({ adapter }) => adapter.name).join(", ") || "no client"}.`);

  const client = lifecycleNamed(
    await ask(`Which client? (${CLIENT_IDS.join(" / ")})`, advisedClient ?? likely.adapter.id, (typed) =>
      attempt(() => lifecycleNamed(typed)) ? undefined : "That is not on the list.",
    ),
  );
  const detected = await detect(client, Bun.env);
  const model = await ask(
    `Worker model? (${client.models.join(" / ")}, or another id)`,
    chooseModel(client, config, undefined, detected?.version),
    (typed) => modelProblem(client, typed),
  );
  const args = ["--client", client.adapter.id, "--model", model];

  const obstacle = targetFor(client, detected, model, Bun.env);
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
    await choose("Put the agents in the repository, or in your home?", SCOPES, scopeOf(installation, client)),
  );
  return run(setupCommand, args);
}

/** Asks only where there are logs to forecast from. Returns undefined if no forecast was made. */
async function offerForecast(): Promise<Recommendation | undefined> {
  if (!LIFECYCLES.some(({ usage }) => usage?.files(Bun.env).length)) return undefined;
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
  const ids = LIFECYCLES.filter((client) => client.driver && findClient(client, Bun.env)).map(
    ({ adapter }) => adapter.id,
  );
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
  const ids = installedClients(here()).map(({ adapter }) => adapter.id);
  const chosen = ids.length > 1 ? await choose("Which client?", [...ids, "all"], "all") : "all";
  return run(removeCommand, chosen === "all" ? [] : ["--client", chosen]);
}
