import { detect, findClient } from "../clients/shared/detect.ts";
import { requireValidConfig } from "../config/problems.ts";
import type { Installable } from "../core/client.ts";
import { MODES, type Mode } from "../core/config.ts";
import type { SetupFlag } from "../core/desired.ts";
import type { Scope } from "../core/project.ts";
import { SCOPES } from "../core/project.ts";
import { binaryProblem } from "../doctor/hook.ts";
import { type Installation, installedClients, loadInstallers } from "../install/installation.ts";
import { chooseModel, planSetup } from "../install/setup.ts";
import { addUserPart } from "../install/user-part.ts";
import type { Config } from "../levers/table.ts";
import { UserError, usageError } from "../lib/errors.ts";
import type { Fields } from "../lib/values.ts";
import { type Settled, settleMode } from "../probe/settle-mode.ts";
import { parseConfig } from "../project/repository.ts";
import type { Command } from "./command.ts";
import { choice, defineCommand, FLAGS, PLAN_FLAGS, wholeNumber } from "./command.ts";
import { here, isInHomeFolder, parseClients } from "./context.ts";
import type { FlagValues } from "./flags.ts";
import { progress } from "./output.ts";
import { carryOut } from "./plan.ts";
import { confirm, isInteractive } from "./prompt.ts";

/** Its flags include the levers' own, each of which sets one key of the config. */
export async function loadSetupCommand(): Promise<Command> {
  const configFlags: Record<string, SetupFlag> = Object.assign(
    {},
    ...(await loadInstallers()).map(({ flags }) => flags),
    {
      holdout: { key: "holdout_percent", valueHint: "percent", description: "Sets holdout_percent" },
    },
  );
  return defineCommand({
    name: "setup",
    description: "Install the hook and the worker for your clients: show the diff, then apply all of it or none",
    example: "setup --scope user --client all",
    args: {
      scope: FLAGS.scope,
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
      agents: {
        type: "string",
        valueHint: SCOPES.join("|"),
        description: "Where agents go. Default: where they are, or repo",
      },
      ...Object.fromEntries(
        Object.entries(configFlags).map(([flag, { valueHint, description }]) => [
          flag,
          { type: "string", valueHint, description } as const,
        ]),
      ),
      ...PLAN_FLAGS,
    },
    async run(args, repeated) {
      const installation = await here(chooseScope(args));
      const clients = chooseClients(repeated.client, installation);
      const asked = choice("mode", args.mode, MODES);
      const settings = parseConfigFlags(configFlags, repeated);
      for (const installer of installation.installers) {
        installer.checkFlags?.(settings, clients, installation.project.scope);
        Object.assign(settings, installer.completeFlags?.(settings, installation.project.config));
      }
      if (isInteractive() && !args.yes && !args.json)
        Object.assign(settings, await makeOffers(installation, clients, settings));
      const request = { model: args.model, scope: choice("agents", args.agents, SCOPES), settings };
      requireValidConfig(installation.project);
      const { config } = installation.project;
      const workers = await Promise.all(
        clients.map(async (client) => {
          const version = client.agents.olderDefaultModel && (await detect(client, Bun.env))?.version;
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
      await addUserPart(plan, installation, clients, settings);
      const results = settled.map(({ client, model, capped, note }) => {
        const effective = capped ? "audit" : (mode ?? config.mode);
        plan.notes.push(`${client.name}: mode ${effective}, worker model ${model}.`, ...(note ? [note] : []));
        return { client: client.id, mode: effective, worker_model: model };
      });
      const binary = binaryProblem(Bun.env);
      if (binary) plan.notes.push(`Note: ${binary.value}. To fix that, ${binary.fix}.`);
      const summaries = installation.installers.map((installer) => installer.summarise?.({ ...config, ...settings }));
      await carryOut(
        plan,
        args,
        Object.assign({}, results[0], ...summaries, { scope: installation.project.scope, clients: results }),
        async () => {
          const { project } = await here(installation.project.scope);
          const notes = clients.flatMap((client) =>
            installation.installers.map((one) => one.afterSetup?.(project, client, Bun.env) ?? []),
          );
          return [...(await Promise.all(notes)).flat(), ...clients.flatMap((client) => client.settings.nextSteps)];
        },
      );
      return 0;
    },
  });
}

/** In the home folder, a repository's files would be the user's own settings. */
function chooseScope(flags: { scope?: string; agents?: string }): Scope {
  const scope = choice("scope", flags.scope, SCOPES) ?? (isInHomeFolder() ? "user" : "repo");
  if (scope === "repo" && isInHomeFolder())
    throw usageError("the home folder cannot be set up as a repository; use --scope user");
  if (scope === "user" && choice("agents", flags.agents, SCOPES) === "repo") {
    throw usageError("--scope user writes nothing into a repository, so it cannot take --agents repo");
  }
  return scope;
}

/**
 * `all` is every client that is set up or on PATH. With no flag, a repository must have exactly one set up already; the
 * user gets those that are set up, or on a first run all.
 */
function chooseClients(flag: string[] | undefined, installation: Installation): Installable[] {
  const setUp = installedClients(installation);
  if (!flag && setUp.length !== 1 && installation.project.scope === "repo") {
    throw usageError(`say which client to set up: --client ${FLAGS.clients.valueHint}`);
  }
  const isPresent = (client: Installable): boolean => setUp.includes(client) || Boolean(findClient(client, Bun.env));
  const clients =
    flag || setUp.length === 0
      ? parseClients(flag, installation.installable, () => installation.installable.filter(isPresent))
      : setUp;
  if (clients.length === 0) throw new UserError("no client is set up or on PATH; name one with --client");
  return clients;
}

/** The values that the user accepts from the levers' offers. */
async function makeOffers(
  { installers, project }: Installation,
  clients: Installable[],
  given: Partial<Config>,
): Promise<Partial<Config>> {
  const accepted = {};
  for (const { offer } of project.configPath ? [] : installers) {
    const { question, values = {} } = offer?.(clients, project.scope) ?? {};
    const isAnswered = Object.keys(values).some((key) => key in given);
    if (question && !isAnswered && (await confirm(question))) Object.assign(accepted, values);
  }
  return accepted;
}

/** All clients share one mode. A failed probe keeps it at audit; a client that caps itself leaves it to the others. */
function chooseSharedMode(settled: Settled[]): Mode | undefined {
  const uncapped = settled.filter(({ capped }) => !capped);
  const modes = (uncapped.length > 0 ? uncapped : settled).map(({ mode }) => mode);
  return modes.includes("audit") ? "audit" : modes[0];
}

/** Each value is checked by the config's own rule for its key. */
export function parseConfigFlags(configFlags: Record<string, SetupFlag>, given: FlagValues): Partial<Config> {
  const settings: Fields = {};
  for (const [flag, { key, choices }] of Object.entries(configFlags)) {
    const value = choices ? choice(flag, given[flag]?.[0], choices) : wholeNumber(flag, given[flag]?.[0]);
    if (value === undefined) continue;
    const [problem] = parseConfig(`${key}: ${value}`).problems;
    if (problem) throw usageError(`--${flag} ${problem.cause}`);
    settings[key] = value;
  }
  return settings as Partial<Config>;
}
