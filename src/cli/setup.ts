import { describeMissingHooks } from "../clients/installable.ts";
import { findClient } from "../clients/shared/detect.ts";
import { requireValidConfig } from "../config/problems.ts";
import type { Installable } from "../core/client.ts";
import type { Preparation, RunFlag, SetupFlag } from "../core/desired.ts";
import type { RunFlagValues } from "../core/lever-probe.ts";
import type { Scope } from "../core/project.ts";
import { SCOPES } from "../core/project.ts";
import { listBinaryCallers } from "../install/callers.ts";
import { findHooklessClient, type Installation, installedClients, loadInstallers } from "../install/installation.ts";
import { planSetup } from "../install/setup.ts";
import { addUserPart } from "../install/user-part.ts";
import type { Config } from "../levers/table.ts";
import { UserError, usageError } from "../lib/errors.ts";
import type { Fields } from "../lib/values.ts";
import { createProbeContext } from "../probe/probe.ts";
import { parseConfig } from "../project/repository.ts";
import type { Command } from "./command.ts";
import { defineCommand, FLAGS, PLAN_FLAGS, parseChoice, parseWholeNumber } from "./command.ts";
import { isInHomeFolder, openCurrentInstallation, parseClients } from "./context.ts";
import type { Definitions, FlagValues } from "./flags.ts";
import { showProgress } from "./output.ts";
import { applyWithConsent } from "./plan.ts";
import { confirm, isInteractive } from "./prompt.ts";
import { findSwitchedLever, planSwitch } from "./setup-switch.ts";

/** Defines the `setup` command, whose flags include the levers' own. */
export async function loadSetupCommand(): Promise<Command> {
  const installers = await loadInstallers();
  const runFlags: Record<string, RunFlag> = Object.assign({}, ...installers.map(({ runFlags }) => runFlags));
  const configFlags: Record<string, SetupFlag> = Object.assign({}, ...installers.map(({ flags }) => flags), {
    holdout: { key: "holdout_percent", valueHint: "percent", description: "Sets holdout_percent" },
  });
  return defineCommand({
    name: "setup",
    description: "Install the hook and the worker for your clients: show the diff, then apply all of it or none",
    example: "setup --scope user --client all",
    args: {
      scope: FLAGS.scope,
      client: FLAGS.clients,
      ...defineFlags(runFlags),
      agents: {
        type: "string",
        valueHint: SCOPES.join("|"),
        description: "Where agents go. Default: where they are, or repo",
      },
      ...defineFlags(configFlags),
      ...PLAN_FLAGS,
    },
    async run(args, repeated) {
      const installation = await openCurrentInstallation(chooseScope(args));
      const flags = parseRunFlags(runFlags, args);
      const settings = parseConfigFlags(configFlags, repeated);
      const asksMore = args.agents !== undefined || Object.values(flags).some((value) => value !== undefined);
      const switched = asksMore ? undefined : findSwitchedLever(installation, settings);
      const isForAll = switched && !switched.offer?.(installedClients(installation), "user");
      const clients = chooseClients(repeated.client ?? (isForAll ? ["all"] : undefined), installation);
      for (const installer of installation.installers) {
        installer.checkFlags?.(settings, clients, installation.project.scope);
        Object.assign(settings, installer.completeFlags?.(settings, installation.project.config));
      }
      requireValidConfig(installation.project);
      if (switched) {
        const plan = planSwitch(installation, switched, clients, settings);
        const callsBinary = listBinaryCallers(installation).length > 0;
        const summary = { client: clients[0]?.id, scope: "user", clients: clients.map(({ id }) => ({ client: id })) };
        await applyWithConsent(plan, { ...args, callsBinary }, summary, () => [
          "It holds from each client's next session.",
        ]);
        return 0;
      }
      if (isInteractive() && !args.yes && !args.json)
        Object.assign(settings, await makeOffers(installation, clients, settings));
      const scope = parseChoice("agents", args.agents, SCOPES);
      const { config } = installation.project;
      const prepared = await prepareClients(installation, clients, flags);
      const plan = planSetup(
        installation,
        ...prepared.map(({ client, version, fixture, values }) => ({
          client,
          version,
          fixture,
          flags,
          scope,
          settings: { ...settings, ...values },
        })),
      );
      await addUserPart(plan, installation, clients, settings);
      plan.notes.push(...prepared.flatMap(({ notes }) => notes));
      const results = prepared.map(({ client, summary }) => ({ client: client.id, ...summary }));
      const summaries = installation.installers.map((installer) => installer.summarise?.({ ...config, ...settings }));
      await applyWithConsent(
        plan,
        { ...args, callsBinary: true },
        Object.assign({}, results[0], ...summaries, { scope: installation.project.scope, clients: results }),
        async () => {
          const { project } = await openCurrentInstallation(installation.project.scope);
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

function defineFlags(flags: Record<string, RunFlag>): Record<string, Definitions[string] & { type: "string" }> {
  return Object.fromEntries(
    Object.entries(flags).map(([flag, { valueHint, description, legend }]) => [
      flag,
      { type: "string", valueHint, description, legend },
    ]),
  );
}

function parseRunFlags(runFlags: Record<string, RunFlag>, args: Fields): RunFlagValues {
  return Object.fromEntries(
    Object.entries(runFlags).map(([flag, { choices }]) => {
      const value = args[flag] as string | undefined;
      return [flag, choices ? parseChoice(flag, value, choices) : value];
    }),
  );
}

/** Each client with all that the levers have settled for it. */
async function prepareClients(
  installation: Installation,
  clients: Installable[],
  flags: RunFlagValues,
): Promise<(Preparation & { client: Installable })[]> {
  const context = createProbeContext(installation, showProgress);
  const byLever: Preparation[][] = [];
  for (const { prepare } of installation.installers) if (prepare) byLever.push(await prepare(context, clients, flags));
  return clients.map((client, index) => {
    const parts = byLever.flatMap((preparations) => preparations[index] ?? []);
    const fixtures = parts.flatMap(({ fixture }) => fixture ?? []);
    return {
      client,
      version: parts.find(({ version }) => version)?.version,
      fixture: fixtures.length > 0 ? Object.assign({}, ...fixtures) : undefined,
      values: Object.assign({}, ...parts.map(({ values }) => values)),
      notes: parts.flatMap(({ notes }) => notes),
      summary: Object.assign({}, ...parts.map(({ summary }) => summary)),
    };
  });
}

/**
 * Chooses the scope. In the home folder it must be `user`, since a repository's files there would be the user's own
 * settings.
 */
function chooseScope(flags: { scope?: string; agents?: string }): Scope {
  const scope = parseChoice("scope", flags.scope, SCOPES) ?? (isInHomeFolder() ? "user" : "repo");
  if (scope === "repo" && isInHomeFolder())
    throw usageError("the home folder cannot be set up as a repository; use --scope user");
  if (scope === "user" && parseChoice("agents", flags.agents, SCOPES) === "repo") {
    throw usageError("--scope user writes nothing into a repository, so it cannot take --agents repo");
  }
  return scope;
}

/**
 * Chooses the clients to set up. `all` is every client that is set up or on PATH. With no flag, a repository must have
 * exactly one client set up already. At user scope the default is those that are set up, or all on a first run.
 */
function chooseClients(flag: string[] | undefined, installation: Installation): Installable[] {
  const setUp = installedClients(installation);
  const hookless = findHooklessClient(installation);
  if (!flag && setUp.length !== 1 && installation.project.scope === "repo") {
    const hint = hookless && setUp.length === 0 ? `. ${describeMissingHooks(hookless)}` : "";
    throw usageError(`say which client to set up: --client ${FLAGS.clients.valueHint}${hint}`);
  }
  const isPresent = (client: Installable): boolean => setUp.includes(client) || Boolean(findClient(client, Bun.env));
  const clients =
    flag || setUp.length === 0
      ? parseClients(flag, installation.installable, () => installation.installable.filter(isPresent))
      : setUp;
  if (clients.length > 0) return clients;
  throw new UserError(
    hookless ? describeMissingHooks(hookless) : "no client is set up or on PATH; name one with --client",
  );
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

/** Each value is checked by the config's own rule for its key. */
export function parseConfigFlags(configFlags: Record<string, SetupFlag>, given: FlagValues): Partial<Config> {
  const settings: Fields = {};
  for (const [flag, { key, choices }] of Object.entries(configFlags)) {
    const value = choices ? parseChoice(flag, given[flag]?.[0], choices) : parseWholeNumber(flag, given[flag]?.[0]);
    if (value === undefined) continue;
    const [problem] = parseConfig(`${key}: ${value}`).problems;
    if (problem) throw usageError(`--${flag} ${problem.cause}`);
    settings[key] = value;
  }
  return settings as Partial<Config>;
}
