/** The plans of `setup`, `disable` and `enable`. */
import probeScript from "../../assets/run-probe.sh" with { type: "text" };
import { MANIFEST } from "../changes/manifest.ts";
import type { Plan } from "../changes/plan.ts";
import { followConfig, reconcile } from "../changes/reconcile.ts";
import { pauseSettings, resumeSettings } from "../changes/settings.ts";
import { findInstallable } from "../clients/installable.ts";
import { findModelProblem } from "../clients/shared/agent-files.ts";
import { type Fixture, putFixture } from "../clients/shared/probe-record.ts";
import { requireValidConfig } from "../config/problems.ts";
import { chosenModel, workerModel, workerModelKey } from "../config/worker.ts";
import type { Installable } from "../core/client.ts";
import type { Mode } from "../core/config.ts";
import type { Setting } from "../core/desired.ts";
import type { Scope } from "../core/project.ts";
import { CONFIG_FILE } from "../core/project.ts";
import type { Config } from "../levers/table.ts";
import { attempt, UserError, usageError } from "../lib/errors.ts";
import { USUAL_FOLDERS } from "../lib/find-binary.ts";
import { fill } from "../lib/text.ts";
import { putSettings } from "./config-file.ts";
import { ignoreRuntimeFiles } from "./ignore.ts";
import {
  composeDesiredState,
  findAgentScope,
  finishInstall,
  type Installation,
  installedClients,
  PROBE_SCRIPT,
  sharesFiles,
} from "./installation.ts";
import { retireOldScript } from "./takeover.ts";
import { recordUserPlaces } from "./user-scope.ts";
import { findWorktreeProblem } from "./worktree.ts";

/** What is left out stays as it is, or gets its default on a first run. */
export interface SetupRequest {
  client: Installable;
  mode?: Mode;
  model?: string;
  /** The client's, where it decides the default model. */
  version?: string;
  scope?: Scope;
  fixture?: Fixture;
  /** Other keys to set in the config. */
  settings?: Partial<Config>;
  /** Values to set in the client's settings, beyond those that the levers declare. */
  clientSettings?: Setting[];
}

/** One plan for all the requests. Each client's part sees the config as the parts before it leave it. */
export function planSetup(installation: Installation, ...requests: SetupRequest[]): Plan {
  let { project } = installation;
  for (const request of requests) {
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
  (enabled ? resumeSettings : pauseSettings)(installation);
  for (const client of installedClients(installation)) {
    const desired = composeDesiredState(installation, client, config);
    const files = followConfig(installation, { ...desired, hooks: undefined }).join(" and ");
    if (files) draft.notes.push(`${client.name} reads ${files} when a session starts: restart it for that part.`);
  }
  return draft.read(MANIFEST) === undefined ? draft.plan() : finishInstall(installation);
}

/** Drafts one client's part of the plan, and returns the config as it will be. */
function draftClient(installation: Installation, request: SetupRequest): Config {
  const { draft, receipt } = installation;
  const { mode } = request;
  // A client of another installation has its files at that one's scope.
  const client = findInstallable(installation.installable, request.client.id);
  const others = installedClients(installation).filter((other) => other !== client);
  for (const { id } of installation.installable.filter((one) => sharesFiles(one, client)))
    delete receipt.only_levers?.[id];

  const config = putSettings(installation, {
    ...request.settings,
    ...(mode && { mode }),
    ...chooseModelSetting(installation, request, others),
  });
  if (!config.enabled) draft.notes.push("The config says enabled: false. To switch on, run: token-optimizer enable");
  reconcileClient(installation, { ...request, client }, config);
  return config;
}

/** Drafts all that a client gets under a config, and what follows that config in the other clients' files. */
export function reconcileClient(installation: Installation, request: SetupRequest, config: Config): void {
  const { draft, owned, receipt, project } = installation;
  const { client, fixture } = request;
  const others = installedClients(installation).filter((other) => other !== client);
  if (!receipt.clients.includes(client.id)) receipt.clients.push(client.id);
  if (project.stateDir) draft.chore("mkdir", draft.nameOf(project.stateDir));

  if (project.scope === "user") recordUserPlaces(installation);
  else {
    owned.repo.put(PROBE_SCRIPT, fill(probeScript, { folders: USUAL_FOLDERS.join(":") }), { executable: true });
    ignoreRuntimeFiles(installation);
  }
  if (fixture) putFixture(draft, client, fixture);

  const author = others.find((other) => sharesFiles(other, client) && other.agents.writesSharedFiles) ?? client;
  const scope = request.scope ?? findAgentScope(installation, client);
  const modelWasNamed = request.model !== undefined;
  const desired = composeDesiredState(installation, author, config, { scope, modelWasNamed });
  const declared = [...(desired.settings ?? []), ...(request.clientSettings ?? [])];
  const settings = declared.filter(({ value }) => config.enabled || value === undefined);
  reconcile(installation, { ...desired, settings });
  // Another client's file that does not parse is for that client's setup to report.
  for (const other of others)
    attempt(() => followConfig(installation, composeDesiredState(installation, other, config)));
  retireOldScript(installation, client);
  const problem = findWorktreeProblem(installation, client, config);
  if (problem) draft.notes.push(`NOT ACTIVE HERE: ${problem.value}. To fix that, ${problem.fix}.`);
}

/** The model that the client's reader gets: the one asked for, else the config's if it suits, else the default. */
export function chooseModel(client: Installable, config: Config, asked?: string, version?: string): string {
  const problem = asked === undefined ? undefined : findModelProblem(client, asked);
  if (problem) throw usageError(problem);
  const configured = chosenModel(client, config);
  const fallback = (version && client.agents.olderDefaultModel?.(version)) || client.defaultWorker;
  return asked ?? (configured && !findModelProblem(client, configured) ? configured : fallback);
}

/** `worker_model` serves every client, so it is changed only where no other client depends on it. */
function chooseModelSetting(
  { project, draft }: Installation,
  { client, model: asked, version }: SetupRequest,
  others: Installable[],
): Partial<Config> {
  const { config, configPath } = project;
  const { name } = client;
  const modelKey = workerModelKey(client);
  const model = chooseModel(client, config, asked, version);
  const configured = workerModel(client, config);
  if (!configPath) return { worker_model: model };
  if (model === configured) return {};
  if (!asked) {
    draft.notes.push(`${name} does not know the config's model ${configured}, so it gets ${modelKey}: ${model}.`);
  }
  const shared = others.some((other) => workerModelKey(other) !== modelKey);
  const values: Partial<Config> = {};
  values[asked && !shared && !config[modelKey] ? "worker_model" : modelKey] = model;
  return values;
}
