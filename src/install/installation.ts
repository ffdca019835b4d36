/** What is installed in a repository or for the user, and what the levers want there. */

import { finishPlan, type InstallState, readInstallState } from "../changes/install-state.ts";
import { readHookEntries } from "../changes/own-entries.ts";
import type { Plan, PlanStep } from "../changes/plan.ts";
import { isAt } from "../changes/settings.ts";
import { loadConfigurable } from "../clients/installable.ts";
import { nameAgentFile } from "../clients/shared/agent-files.ts";
import { findClient } from "../clients/shared/detect.ts";
import { PROBE_DIR } from "../clients/shared/probe-record.ts";
import { CLIENTS } from "../clients/table.ts";
import { type Configurable, type Installable, isInstallable } from "../core/client.ts";
import type { Trigger } from "../core/client-setup.ts";
import type { DesiredState, InstallContext, Installer, OwnedFile, Setting, SettingsRequest } from "../core/desired.ts";
import type { Scope } from "../core/project.ts";
import { CONFIG_FILE, type Project } from "../core/project.ts";
import { type Config, LEVERS } from "../levers/table.ts";
import { attempt } from "../lib/errors.ts";
import type { Env } from "../lib/values.ts";
import { parseConfig } from "../project/repository.ts";
import { placeInstructions } from "./instructions.ts";
import { findProfile, isSettingIn, listProfiles, nameProfileConfig } from "./profiles.ts";
import { PLACES, recordUserPlaces } from "./user-scope.ts";

export const PROBE_SCRIPT = `${PROBE_DIR}/run-probe.sh`;

export interface Installation extends InstallState {
  project: Project<Config>;
  env: Env;
  /** Where the command was run, which may be a linked worktree of the project. */
  cwd: string;
  /** Every client whose settings can be changed, at user scope once for each profile. */
  configurable: Configurable[];
  /** The configurable clients that `setup` can install for. */
  installable: Installable[];
  installers: LeverInstaller[];
}

export type LeverInstaller = Installer<Config> & { lever: string };

/** The choices of one run of `setup` that the config does not hold. */
type Placement = Pick<InstallContext<Config>, "scope" | "flags">;

/**
 * `project` is one scope's config alone: that of `openRepository`, or of `openUser` with no client's profile. `earlier`
 * are the steps of another plan that will be applied first.
 */
export async function openInstallation(
  project: Project<Config>,
  env: Env,
  cwd = project.root,
  earlier?: PlanStep[],
): Promise<Installation> {
  const [configurable, installers] = await Promise.all([loadConfigurable(), loadInstallers()]);
  return readInstallation({ project, env, cwd, configurable, installers }, earlier);
}

export function readInstallation(
  parts: Omit<Installation, keyof InstallState | "installable">,
  earlier?: PlanStep[],
): Installation {
  const { project, env } = parts;
  const state = readInstallState(project.root, env, project.scope, earlier);
  const configurable = project.scope === "user" ? listProfiles(state, parts.configurable, env) : parts.configurable;
  return { ...parts, ...state, configurable, installable: configurable.filter(isInstallable) };
}

/** Returns a copy of the installation in which the client has only these levers, to learn what they alone declare. */
export function narrowInstallation(installation: Installation, client: Configurable, levers: string[]): Installation {
  const profile = { ...findProfile(installation, client), client: client.id, folder: client.profile?.folder };
  return { ...installation, record: { ...installation.record, profiles: [{ ...profile, only_levers: levers }] } };
}

/** The config as the profile's own file refines it, if it has one. */
export function refineForProfile(state: InstallState, client: Configurable, config: Config): Config {
  const file = nameProfileConfig(state, client);
  const text = file && state.draft.read(file);
  if (!text) return config;
  const refined = parseConfig(text, { config, isLimit: false }).config;
  return { ...refined, enabled: refined.enabled && config.enabled };
}

export function loadInstallers(): Promise<LeverInstaller[]> {
  return Promise.all(
    LEVERS.flatMap(({ id, load }) => load.install?.(CLIENTS).then((installer) => ({ ...installer, lever: id })) ?? []),
  );
}

/** Whether a lever is installed for a client that is set up. `optimize` alone installs only those that it applies. */
export function hasLever(installation: Installation, client: Configurable, lever: string): boolean {
  return findProfile(installation, client)?.only_levers?.includes(lever) ?? true;
}

/** Whether the client's own files, such as the mod, are wanted. */
export function wantsOwnFiles(installation: Installation, client: Configurable, config: Config): boolean {
  if (!isInstallable(client)) return false;
  const isWhole = !findProfile(installation, client)?.only_levers;
  const own = refineForProfile(installation, client, config);
  return (
    isWhole ||
    listInstallers(installation, client).some(({ needsMod }) =>
      needsMod?.(own, { client, env: client.profile?.env ?? installation.env }),
    )
  );
}

export function listInstallers(installation: Installation, client: Configurable): LeverInstaller[] {
  return installation.installers.filter(({ lever }) => hasLever(installation, client, lever));
}

/** Lists the clients in the record, and those that are known only from an optimize.sh install or a hook entry. */
export function installedClients(installation: Installation): Installable[] {
  const { draft, owned, installable, installers } = installation;
  const clients = installable.filter((client) => findProfile(installation, client));
  for (const client of installable) {
    if (clients.some((other) => sharesFiles(other, client))) continue;
    const entries = attempt(() => readHookEntries(draft, client.settings.hookFile.name)) ?? [];
    const hooked = entries.some(({ kind }) => kind === "ours" || kind === "optimize.sh");
    const hasAgent = installers.some(({ agent }) => agent && owned.repo.isInstalled(nameAgentFile(client, agent.name)));
    if (hooked || hasAgent) clients.push(client);
  }
  return clients;
}

/** Lists the installed clients, and the clients without hooks whose settings `optimize` has changed. */
export function configuredClients(installation: Installation): Configurable[] {
  const bySettings = installation.configurable.filter((client) => client.profile && !isInstallable(client));
  return [...installedClients(installation), ...bySettings.filter((client) => findProfile(installation, client))];
}

/** Finds a client on PATH that has only settings, on a machine where no client can take our hook. */
export function findHooklessClient({ configurable, env }: Installation): Configurable | undefined {
  const present = configurable.filter((client) => findClient(client, env));
  return present.some(isInstallable) ? undefined : present[0];
}

/** Whether the record lists our files. It does not where a config was only written by hand. */
export function isRecorded({ record }: Installation): boolean {
  return record.files.length > 0;
}

/** Whether two clients load the same hook file and agents. */
export function sharesFiles(a: Configurable, b: Configurable): boolean {
  if (!isInstallable(a) || !isInstallable(b)) return a === b;
  return a.settings.hookFile.name === b.settings.hookFile.name;
}

/** All that the levers declare for a client under a config. */
export function composeDesiredState(
  installation: Installation,
  client: Configurable,
  shared: Config,
  placement?: Placement,
): DesiredState {
  const config = refineForProfile(installation, client, shared);
  const settings = listSettings(installation, client, config);
  if (!isInstallable(client)) return { files: [], blocks: [], settings };
  const paragraphs = listInstallers(installation, client).map((installer) => installer.instructions?.(config) ?? "");
  const blocks = placeInstructions(installation, client, config.enabled ? paragraphs.join("") : "");
  return {
    hooks: { file: client.settings.hookFile, triggers: listTriggers(installation, client, config) },
    files: listFiles(installation, client, config, placement),
    blocks: paragraphs.some(Boolean) ? blocks : blocks.map((block) => ({ ...block, wanted: false })),
    settings,
  };
}

/** A lever can name its settings after the config's values, so those that it wrote and no longer names are added. */
function listSettings(installation: Installation, client: Configurable, config: Config): Setting[] {
  const { installers, record } = installation;
  const request = createSettingsRequest(installation, client, config);
  const declared = installers.flatMap(({ lever, settings }) =>
    (settings?.(request) ?? []).map((one) =>
      hasLever(installation, client, lever) ? one : { ...one, value: undefined },
    ),
  );
  const dropped = record.settings
    .filter((one) => isSettingIn(client, one) && installers.some(({ lever }) => lever === one.owner))
    .filter((one) => !declared.some((other) => isAt(one, other)))
    .map(({ file, path, dialect, owner }) => ({ file, path, dialect, owner, client: client.id, value: undefined }));
  return [...dropped.reverse(), ...declared];
}

/** The triggers that any of a client's levers wants under a config. */
export function listTriggers(installation: Installation, client: Configurable, config: Config): Trigger[] {
  if (!isInstallable(client)) return [];
  const own = refineForProfile(installation, client, config);
  return listInstallers(installation, client).flatMap((installer) => installer.triggers?.(own, client) ?? []);
}

/** Every file of this install that can be ours as a whole. */
export function listOwnedNames(installation: Installation): string[] {
  const files = installation.installable.flatMap((client) => listFiles(installation, client));
  const configs = installation.configurable.flatMap((client) => nameProfileConfig(installation, client) ?? []);
  return [...new Set([CONFIG_FILE, PROBE_SCRIPT, PLACES, ...configs, ...files.map(({ names }) => names.repo)])];
}

/** Ends a plan that leaves something installed. */
export function finishInstall(installation: Installation): Plan {
  if (installation.project.scope === "user") recordUserPlaces(installation);
  return finishPlan(installation, listOwnedNames(installation));
}

/** Finds the scope of this repository's agents for a client. Only the user's record can say that it is the user's. */
export function findAgentScope(installation: Installation, client: Configurable): Scope {
  if (installation.project.scope === "user" || !isInstallable(client)) return "user";
  const files = listFiles(installation, client);
  return files.some(({ names }) => names.user && installation.owned.user.isInstalled(names.user)) ? "user" : "repo";
}

function listFiles(
  installation: Installation,
  client: Installable,
  config = installation.project.config,
  placement?: Placement,
): OwnedFile[] {
  const request = createSettingsRequest(installation, client, config);
  const context: InstallContext<Config> = { ...request, client, scope: request.installScope, ...placement };
  const scope = wantsOwnFiles(installation, client, config) ? "repo" : undefined;
  const own = Object.entries(client.settings.ownFiles ?? {}).map(
    ([repo, text]): OwnedFile => ({ names: { repo }, scope, text, quiet: true }),
  );
  const declared = installation.installers.flatMap(({ lever, files }) =>
    (files?.(context) ?? []).map((file) =>
      hasLever(installation, client, lever) ? file : { names: file.names, scope: undefined, text: undefined },
    ),
  );
  return [...declared, ...own];
}

export function createSettingsRequest(
  installation: Installation,
  client: Configurable,
  shared: Config,
): SettingsRequest<Config> {
  const [config, env] = [refineForProfile(installation, client, shared), client.profile?.env ?? installation.env];
  return { client, config, env, installScope: installation.project.scope };
}
