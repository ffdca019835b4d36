import { LIFECYCLES } from "../clients/lifecycles.ts";
import { detect, findClient } from "../clients/shared/detect.ts";
import { requireValidConfig } from "../config/problems.ts";
import type { Mode } from "../core/config.ts";
import { MODES } from "../core/config.ts";
import type { Lifecycle } from "../core/lifecycle.ts";
import { binaryProblem } from "../doctor/hook.ts";
import type { Settings } from "../install/config-file.ts";
import { type Installation, installedClients } from "../install/installation.ts";
import { chooseModel, planSetup } from "../install/setup.ts";
import { verifiedModels } from "../levers/router/catalogue.ts";
import type { Router } from "../levers/router/context.ts";
import { ROUTING_MODES } from "../levers/router/terms.ts";
import { UserError, usageError } from "../lib/errors.ts";
import { type Settled, settleMode } from "../probe/gate.ts";
import { openProject, parseConfig } from "../project/open.ts";
import { choice, defineCommand, FLAGS, PLAN_FLAGS, wholeNumber } from "./command.ts";
import { here, parseClients } from "./context.ts";
import { progress } from "./output.ts";
import { carryOut } from "./plan.ts";
import { routerFor } from "./route/routers.ts";

export const SCOPES = ["repo", "user"] as const;
const NUMBER_FLAGS = { "max-lines": "max_lines", "max-bytes": "max_bytes", holdout: "holdout_percent" } as const;

export const setupCommand = defineCommand({
  name: "setup",
  description: "Install the hook and the worker for your clients: show the diff, then apply all of it or none",
  example: "setup --client claude --mode redirect",
  args: {
    client: FLAGS.clients,
    mode: {
      type: "string",
      valueHint: MODES.join("|"),
      description: "Default: as it is, or audit. redirect and outline run the probe first",
    },
    model: {
      type: "string",
      valueHint: "id",
      description: "The worker's model. Default: as it is, or the client's cheapest",
    },
    routing: {
      type: "string",
      valueHint: ROUTING_MODES.join("|"),
      description: "The prompt router, on Claude Code and Codex. Default: as it is, or off",
    },
    agents: {
      type: "string",
      valueHint: SCOPES.join("|"),
      description: "Where agents go. Default: where they are, or repo",
    },
    "max-lines": { type: "string", valueHint: "n", description: "Sets max_lines in the config" },
    "max-bytes": { type: "string", valueHint: "n", description: "Sets max_bytes" },
    holdout: { type: "string", valueHint: "percent", description: "Sets holdout_percent" },
    ...PLAN_FLAGS,
  },
  async run(args, repeated) {
    const installation = here();
    const clients = chooseClients(repeated.client, installation);
    const asked = choice("mode", args.mode, MODES);
    const routing = choice("routing", args.routing, ROUTING_MODES);
    const routers = clients.flatMap(({ adapter }) => routerFor(adapter) ?? []);
    if (routing && routing !== "off" && routers.length === 0) {
      const names = clients.map(({ adapter }) => adapter.name).join(" and ");
      throw usageError(`${names} cannot be routed; --routing is for Claude Code and Codex`);
    }
    const request = {
      model: args.model,
      scope: choice("agents", args.agents, SCOPES),
      settings: { ...numberSettings(args), ...(routing && { routing_mode: routing }) },
    };
    requireValidConfig(installation.project);
    const { config } = installation.project;
    const workers = await Promise.all(
      clients.map(async (client) => {
        const version = client.olderDefaultModel && (await detect(client, Bun.env))?.version;
        return { client, version, model: chooseModel(client, config, args.model, version) };
      }),
    );

    const settled = [];
    for (const { client, version, model } of workers) {
      settled.push({ client, version, model, ...(await settleMode(installation, client, asked, model, progress)) });
    }
    const mode = chooseSharedMode(settled);
    const plan = planSetup(
      installation,
      ...settled.map(({ client, version, fixture }) => ({ ...request, client, version, mode, fixture })),
    );
    const results = settled.map(({ client: { adapter }, model, capped, note }) => {
      const effective = capped ? "audit" : (mode ?? config.mode);
      plan.notes.push(`${adapter.name}: mode ${effective}, worker model ${model}.`, ...(note ? [note] : []));
      return { client: adapter.id, mode: effective, worker_model: model };
    });
    const binary = binaryProblem(Bun.env);
    if (binary) plan.notes.push(`Note: ${binary.value}. To fix that, ${binary.fix}.`);
    const summary = { ...results[0], routing: routing ?? config.routing_mode, clients: results };
    await carryOut(plan, args, summary, async () => [
      ...(await Promise.all(routers.map(routingNotes))).flat(),
      ...clients.flatMap(({ nextSteps }) => nextSteps),
    ]);
    return 0;
  },
});

/** `all` is every client that is set up or on PATH. With no flag, exactly one must be set up already. */
function chooseClients(flag: string[] | undefined, installation: Installation): Lifecycle[] {
  const setUp = installedClients(installation);
  if (!flag && setUp.length !== 1) {
    throw usageError(`say which client to set up: --client ${FLAGS.clients.valueHint}`);
  }
  const isPresent = (client: Lifecycle): boolean => setUp.includes(client) || Boolean(findClient(client, Bun.env));
  const clients = flag ? parseClients(flag, () => LIFECYCLES.filter(isPresent)) : setUp;
  if (clients.length === 0) throw new UserError("no client is set up or on PATH; name one with --client");
  return clients;
}

/** All clients share one mode. A failed probe keeps it at audit; a client that caps itself leaves it to the others. */
function chooseSharedMode(settled: Settled[]): Mode | undefined {
  const uncapped = settled.filter(({ capped }) => !capped);
  const modes = (uncapped.length > 0 ? uncapped : settled).map(({ mode }) => mode);
  return modes.includes("audit") ? "audit" : modes[0];
}

/** Also stores the client's models, for a hook whose PATH lacks the client. */
async function routingNotes(router: Router): Promise<string[]> {
  const project = openProject(process.cwd());
  const { routing_mode: mode, routing } = project.config;
  if (mode === "off") return [];
  const models = await verifiedModels(router, project, Bun.env, { fresh: true, keep: true });
  if (typeof models === "string") return [`Routing is ${mode}, but work stays in the parent: ${models}.`];
  const { enabled, min_prompt_bytes: least } = routing.smart_classifier;
  const paid = `A prompt of ${least} bytes or more may also be sent to ${models.tiers.low} to be classified, with your account.`;
  return [
    `Routing is ${mode}, with ${Object.values(models.tiers).join(", ")}.`,
    ...(mode === "on" && enabled ? [paid] : []),
  ];
}

/** Each is checked by the config's own rule for its key. */
function numberSettings(args: Partial<Record<keyof typeof NUMBER_FLAGS, string>>): Settings {
  const settings: Settings = {};
  for (const [flag, key] of Object.entries(NUMBER_FLAGS)) {
    const value = wholeNumber(flag, args[flag as keyof typeof NUMBER_FLAGS]);
    const [problem] = parseConfig(`${key}: ${value ?? ""}`).problems;
    if (problem) throw usageError(`--${flag} ${problem.cause}`);
    if (value !== undefined) settings[key] = value;
  }
  return settings;
}
