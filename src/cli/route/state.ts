/** `route status`, `route cleanup` and `route update`. */
import { requireValidConfig } from "../../config/problems.ts";
import { ensureFolder, type Project } from "../../core/project.ts";
import type { Tier } from "../../levers/router/capability.ts";
import { type Lookup, verifyModels } from "../../levers/router/catalogue.ts";
import { spellPair } from "../../levers/router/models.ts";
import { type Dropped, dropState, listThreads } from "../../levers/router/upkeep.ts";
import type { Config } from "../../levers/table.ts";
import { plural } from "../../lib/text.ts";
import { defineCommand, FLAGS } from "../command.ts";
import { openWithWarnings } from "../context.ts";
import { printAligned, printJson, printLabelled, printParagraph, say } from "../output.ts";
import { CLIENT_FLAG, selectRouters } from "./routers.ts";

interface ClientModels {
  client: string;
  tiers: Record<Tier, string> | undefined;
  /** Why the models cannot be verified. */
  problem: string | undefined;
}

export const statusCommand = defineCommand({
  name: "route status",
  description: "Show the router's mode and models, and each thread's pin and counters",
  example: "route status",
  args: { client: CLIENT_FLAG, json: FLAGS.json },
  async run(args) {
    const project = openWithWarnings(undefined);
    const { enabled, routing_mode: mode, routing } = project.config;
    const models = await listClientModels(args.client, project);
    const threads = listThreads(project);
    const switches = { classifier: routing.smart_classifier.enabled, dynamic_agents: routing.dynamic_agents };
    if (args.json) {
      printJson({ mode, enabled, ...switches, models, threads });
      return 0;
    }
    printParagraph(summariseRouting(enabled ? mode : "off", models), "bold");
    say();
    printLabelled("routing", enabled ? mode : `${mode}, but disabled`);
    for (const [name, isOn] of Object.entries(switches)) printLabelled(name, isOn ? "on" : "off");
    showModels(models);
    say();
    const rows = threads.map(
      ({ id, last_route, pin, retry_escalations, sensitivity_denials, fallbacks, open_assignments }) =>
        [
          id,
          last_route,
          pin && spellPair(pin),
          retry_escalations,
          sensitivity_denials,
          fallbacks,
          open_assignments.length,
        ].map((cell) => `${cell ?? "-"}`),
    );
    if (rows.length === 0) say("No thread has state.");
    else printAligned(["thread", "last route", "pin", ">retries", ">sensitive", ">fallbacks", ">open tasks"], rows);
    return 0;
  },
});

export const cleanupCommand = defineCommand({
  name: "route cleanup",
  description: "Drop every thread's routing state and pin in this repository",
  example: "route cleanup",
  args: { json: FLAGS.json },
  async run(args) {
    const dropped = dropState(openWithWarnings(undefined));
    if (args.json) printJson({ dropped });
    else showDropped(dropped);
    return 0;
  },
});

export const updateCommand = defineCommand({
  name: "route update",
  description: "Take the model ids from the client again, and drop pins and stale state",
  example: "route update --client codex",
  args: { client: CLIENT_FLAG, json: FLAGS.json },
  async run(args) {
    const project = openWithWarnings(undefined);
    requireValidConfig(project);
    if (project.stateDir) ensureFolder(project, project.stateDir);
    const models = await listClientModels(args.client, project, { fresh: true, keep: true });
    const ids = models.flatMap(({ tiers = {} }) => Object.values(tiers));
    const dropped = dropState(project, ({ turn }) => !turn?.profile || ids.includes(turn.profile.model));
    if (args.json) printJson({ models, dropped });
    else {
      showModels(models);
      showDropped(dropped);
    }
    return models.some(({ problem }) => problem) ? 1 : 0;
  },
});

async function listClientModels(
  flag: string | undefined,
  project: Project<Config>,
  lookup?: Lookup,
): Promise<ClientModels[]> {
  return Promise.all(
    (await selectRouters(flag, project)).map(async (router) => {
      const models = await verifyModels(router, project, Bun.env, lookup);
      const [tiers, problem] = typeof models === "string" ? [undefined, models] : [models.tiers, undefined];
      return { client: router.id, tiers, problem };
    }),
  );
}

function summariseRouting(mode: Config["routing_mode"], models: ClientModels[]): string {
  if (mode === "off") return "The router is off, so every prompt stays on your own model.";
  const unverified = models.filter(({ problem }) => problem).map(({ client }) => client);
  if (unverified.length > 0) return `The router cannot act on ${unverified.join(" and ")}: the models are unverified.`;
  return mode === "on" ? "The router chooses a model for each prompt." : "The router only logs what it would choose.";
}

function showModels(models: ClientModels[]): void {
  for (const { client, tiers, problem } of models) {
    printLabelled(`${client} models`, tiers ? Object.values(tiers).join(", ") : `unverified: ${problem}`);
  }
}

function showDropped({ threads, pins }: Dropped): void {
  say(`Dropped ${plural(pins, "pin")} and the state of ${plural(threads, "thread")}.`);
}
