/** The plans of `setup`, `disable` and `enable`. */
import probeScript from "../../assets/run-probe.sh" with { type: "text" };
import type { Plan } from "../changes/plan.ts";
import { followConfig, reconcile } from "../changes/reconcile.ts";
import { pauseSettings, resumeSettings } from "../changes/settings.ts";
import { putFixture } from "../clients/shared/probe-record.ts";
import { requireValidConfig } from "../config/problems.ts";
import { type Configurable, type Installable, isInstallable } from "../core/client.ts";
import type { Setting } from "../core/desired.ts";
import type { RunFlagValues } from "../core/lever-probe.ts";
import type { Scope } from "../core/project.ts";
import { CONFIG_FILE } from "../core/project.ts";
import type { Config } from "../levers/table.ts";
import { attempt, UserError } from "../lib/errors.ts";
import { USUAL_FOLDERS } from "../lib/find-binary.ts";
import { fill } from "../lib/text.ts";
import type { Fields } from "../lib/values.ts";
import { AppliedRecord } from "./applied-record.ts";
import { putSettings } from "./config-file.ts";
import { ignoreRuntimeFiles } from "./ignore.ts";
import {
  composeDesiredState,
  configuredClients,
  findAgentScope,
  finishInstall,
  type Installation,
  installedClients,
  isRecorded,
  PROBE_SCRIPT,
  sharesFiles,
} from "./installation.ts";
import { findProfile, isSettingIn, recordProfile } from "./profiles.ts";
import { type KeepRemovals, watchRemovals } from "./removals.ts";
import { retireOldScript } from "./takeover.ts";
import { findWorktreeProblem } from "./worktree.ts";

/** An option that is left out stays as it is, or gets its default on a first run. */
export interface SetupRequest {
  client: Installable;
  flags?: RunFlagValues;
  /** The client's version, where a lever's values depend on it. */
  version?: string;
  scope?: Scope;
  /** The probe record to store. */
  fixture?: Fields;
  /** Keys to set in the config. */
  settings?: Fields;
  /** Values to set in the client's settings, beyond those that the levers declare. */
  clientSettings?: Setting[];
  /** Keeps removed parts from being put back. Without it, every wanted part that is missing is restored. */
  keepRemovals?: KeepRemovals;
}

/** Makes one plan for all the requests. Each client sees the config as the earlier requests have left it. */
export function planSetup(installation: Installation, ...requests: SetupRequest[]): Plan {
  let { project } = installation;
  const targets = requests.flatMap((request) =>
    listTargets(installation, request.client).map((client) => ({ ...request, client })),
  );
  if (installation.record.levers.length > 0) {
    const record = new AppliedRecord(installation);
    for (const { client } of targets) record.separate(client);
    project = { ...project, config: record.readConfig() };
  }
  for (const request of targets) {
    const config = draftClient({ ...installation, project }, request);
    project = { ...project, config, configPath: project.configPath ?? installation.draft.pathOf(CONFIG_FILE) };
  }
  return finishInstall(installation);
}

/** Flips `enabled`, which all clients share, and takes out or puts back our instructions and settings. Hook entries stay. */
export function planToggle(installation: Installation, enabled: boolean): Plan {
  const { draft, project } = installation;
  if (!project.configPath) {
    const missing = project.scope === "user" ? "user-wide config" : CONFIG_FILE;
    throw new UserError(
      `no ${missing} was found; run: token-optimizer setup${project.scope === "user" ? " --scope user" : ""}`,
    );
  }
  if (project.problems.some(({ key }) => !key)) requireValidConfig(project);
  const config = putSettings(installation, { enabled });
  draft.notes.push("The hook reads the config on every call, so it needs no restart. The switch is for all clients.");
  if (enabled) resumeClients(installation, config);
  else pauseSettings(installation);
  for (const client of listReachable(installation)) {
    const desired = composeDesiredState(installation, client, config);
    const files = followConfig(installation, { ...desired, hooks: undefined }).join(" and ");
    if (files) draft.notes.push(`${client.name} reads ${files} when a session starts: restart it for that part.`);
  }
  return isRecorded(installation) ? finishInstall(installation) : draft.plan();
}

/** Restores the paused settings, and then reconciles them, since a paused value may no longer be wanted or safe. */
function resumeClients(installation: Installation, config: Config): void {
  const paused = installation.record.settings.filter((setting) => setting.paused);
  const keepRemovals = watchRemovals(installation, config);
  resumeSettings(installation);
  for (const client of listReachable(installation)) {
    if (paused.some((setting) => isSettingIn(client, setting)))
      reconcileClient(installation, { client, keepRemovals }, config);
  }
}

/**
 * Lists the profiles that a request applies to, which are those that the environment names. A request for a profile
 * that is known only from the record applies to that profile alone, unless the client's home variable is set.
 */
function listTargets({ installable, env }: Installation, client: Installable): Installable[] {
  const named = installable.filter(({ id, profile }) => id === client.id && profile?.isNamed !== false);
  if (client.profile?.isNamed !== false || !installable.includes(client)) return named;
  return env[client.home.variable] ? named : client.profile.isMissing ? [] : [client];
}

/** The installed clients whose folders are there. */
function listReachable(installation: Installation): Configurable[] {
  return configuredClients(installation).filter(({ profile }) => !profile?.isMissing);
}

/** Drafts one client's part of the plan, and returns the config as it will be. */
function draftClient(installation: Installation, request: SetupRequest): Config {
  const { draft, project, installers } = installation;
  const { client, version, flags = {} } = request;
  const others = installedClients(installation).filter((other) => other !== client);
  for (const sharer of installation.installable.filter((one) => sharesFiles(one, client)))
    delete findProfile(installation, sharer)?.only_levers;

  const chosen = installers.flatMap((one) => one.chooseValues?.({ project, client, version, others, flags }) ?? []);
  draft.notes.push(...chosen.flatMap(({ note }) => note ?? []));
  const config = putSettings(installation, Object.assign({}, request.settings, ...chosen.map(({ values }) => values)));
  if (!config.enabled) draft.notes.push("The config says enabled: false. To switch on, run: token-optimizer enable");
  reconcileClient(installation, request, config);
  return config;
}

/** Drafts all that a client gets under a config, and what follows that config in the other clients' files. */
export function reconcileClient(
  installation: Installation,
  request: Omit<SetupRequest, "client"> & { client: Configurable },
  config: Config,
): void {
  const { draft, owned, project } = installation;
  const { client, flags, fixture, keepRemovals = (_client, desired) => desired } = request;
  const others = listReachable(installation).filter((other) => other !== client);
  recordProfile(installation, client);
  if (project.stateDir) draft.chore("mkdir", draft.nameOf(project.stateDir));

  if (project.scope === "repo") {
    owned.repo.put(PROBE_SCRIPT, fill(probeScript, { folders: USUAL_FOLDERS.join(":") }), { executable: true });
    ignoreRuntimeFiles(installation);
  }
  if (fixture && isInstallable(client)) putFixture(draft, client, fixture);

  const author =
    others.filter(isInstallable).find((one) => sharesFiles(one, client) && one.agents.writesSharedFiles) ?? client;
  const scope = request.scope ?? findAgentScope(installation, client);
  const desired = keepRemovals(author, composeDesiredState(installation, author, config, { scope, flags }), config);
  const declared = [...(desired.settings ?? []), ...(request.clientSettings ?? [])];
  const settings = declared.filter(({ value }) => config.enabled || value === undefined);
  reconcile(installation, { ...desired, settings });
  // If another client's file does not parse, that client's own setup reports it.
  for (const other of others)
    attempt(() =>
      followConfig(installation, keepRemovals(other, composeDesiredState(installation, other, config), config)),
    );
  if (!isInstallable(client)) return;
  retireOldScript(installation, client);
  const problem = findWorktreeProblem(installation, client, config);
  if (problem) draft.notes.push(`NOT ACTIVE HERE: ${problem.value}. To fix that, ${problem.fix}.`);
}
