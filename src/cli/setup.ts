import { CLIENT_IDS } from "../clients/lifecycles.ts";
import { routerFor } from "../clients/routers.ts";
import { parseConfig } from "../config/parse.ts";
import { requireValidConfig } from "../config/problems.ts";
import { openProject } from "../config/project.ts";
import { MODES } from "../config/schema.ts";
import { binaryProblem } from "../doctor/hook.ts";
import { usageError } from "../errors.ts";
import type { Settings } from "../install/config-file.ts";
import { chooseModel, planSetup } from "../install/setup.ts";
import { settleMode } from "../probe/gate.ts";
import { verifiedModels } from "../routing/catalogue.ts";
import type { Router } from "../routing/router.ts";
import { ROUTING_MODES } from "../routing/terms.ts";
import { choice, defineCommand, FLAGS, PLAN_FLAGS, wholeNumber } from "./command.ts";
import { clientsFor, here } from "./context.ts";
import { progress } from "./output.ts";
import { carryOut } from "./plan.ts";

export const SCOPES = ["repo", "user"] as const;
const NUMBER_FLAGS = { "max-lines": "max_lines", "max-bytes": "max_bytes", holdout: "holdout_percent" } as const;

export const setupCommand = defineCommand({
  name: "setup",
  description: "Install the hook and the worker for one client: show the diff, then apply all of it or none",
  example: "setup --client claude --mode redirect",
  args: {
    client: FLAGS.client,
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
  async run(args) {
    const installation = here();
    const [client, ...others] = clientsFor(args.client, installation);
    if (!client || others.length > 0) throw usageError(`say which client to set up: --client ${CLIENT_IDS.join("|")}`);
    const asked = choice("mode", args.mode, MODES);
    const routing = choice("routing", args.routing, ROUTING_MODES);
    const router = routerFor(client.adapter);
    if (routing && routing !== "off" && !router) {
      throw usageError(`${client.adapter.name} cannot be routed; --routing is for Claude Code and Codex`);
    }
    const request = {
      client,
      model: args.model,
      scope: choice("agents", args.agents, SCOPES),
      settings: { ...numberSettings(args), ...(routing && { routing_mode: routing }) },
    };
    requireValidConfig(installation.project);
    const model = chooseModel(client, installation.project.config, args.model);

    const { mode, fixture, note, capped } = await settleMode(installation, client, asked, model, progress);
    const plan = planSetup(installation, { ...request, mode, fixture });
    const effective = capped ? "audit" : (mode ?? installation.project.config.mode);
    const binary = binaryProblem(Bun.env);
    plan.notes.push(`${client.adapter.name}: mode ${effective}, worker model ${model}.`, ...(note ? [note] : []));
    if (binary) plan.notes.push(`Note: ${binary.value}. To fix that, ${binary.fix}.`);
    await carryOut(
      plan,
      args,
      {
        client: client.adapter.id,
        mode: effective,
        worker_model: model,
        routing: routing ?? installation.project.config.routing_mode,
      },
      async () => [...(router ? await routingNotes(router) : []), ...client.nextSteps],
    );
    return 0;
  },
});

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
