import probeScript from "../../assets/run-probe.sh" with { type: "text" };
import { USUAL_FOLDERS } from "../changes/hook-command.ts";
import { putOwned } from "../changes/ownership.ts";
import type { Plan } from "../changes/plan.ts";
import { register, setExtraEntries } from "../changes/register.ts";
import { type Fixture, putFixture } from "../clients/shared/probe-record.ts";
import { chosenModel, workerModel, workerModelKey } from "../config/worker.ts";
import type { Mode } from "../core/config.ts";
import type { Lifecycle } from "../core/lifecycle.ts";
import { CONFIG_FILE } from "../core/project.ts";
import { setRoutingSkill } from "../levers/router/skill.ts";
import type { Config } from "../levers/table.ts";
import { attempt, usageError } from "../lib/errors.ts";
import { fill } from "../lib/text.ts";
import { installAgents, type Scope, scopeOf, switchInstructions } from "./agents.ts";
import { putSettings, type Settings } from "./config-file.ts";
import { ignoreRuntimeFiles } from "./ignore.ts";
import { finish, type Installation, installedClients, PROBE_SCRIPT, relativeName } from "./installation.ts";
import { retireOldScript } from "./takeover.ts";
import { findWorktreeProblem } from "./worktree.ts";

/** What is left out stays as it is, or gets its default on a first run. */
export interface SetupRequest {
  client: Lifecycle;
  mode?: Mode;
  model?: string;
  /** The client's, where it decides the default model. */
  version?: string;
  scope?: Scope;
  fixture?: Fixture;
  /** Other keys to set in the config. */
  settings?: Settings;
}

/** One plan for all the requests. Each client's part sees the config as the parts before it leave it. */
export function planSetup(installation: Installation, ...requests: SetupRequest[]): Plan {
  let { project } = installation;
  for (const request of requests) {
    const config = draftClient({ ...installation, project }, request);
    project = { ...project, config, configPath: project.configPath ?? installation.draft.pathOf(CONFIG_FILE) };
  }
  return finish(installation);
}

/** Returns the config as it will be. */
function draftClient(installation: Installation, request: SetupRequest): Config {
  const { draft, manifest, receipt, project } = installation;
  const { client, mode, fixture } = request;
  const others = installedClients(installation).filter((other) => other !== client);
  if (!receipt.clients.includes(client.adapter.id)) receipt.clients.push(client.adapter.id);

  const config = putSettings(installation, {
    ...request.settings,
    ...(mode && { mode }),
    ...modelSetting(installation, request, others),
  });
  if (!config.enabled) draft.notes.push("The config says enabled: false. To switch on, run: token-optimizer enable");
  if (project.stateDir) draft.chore("mkdir", relativeName(project.root, project.stateDir));

  // Copilot CLI and VS Code share their agent files, and VS Code's form of them suits both.
  const sharing = [client, ...others].filter((other) => other.agentFolder === client.agentFolder);
  const author = sharing.find((other) => other.writesSharedAgents) ?? client;
  const scope = request.scope ?? scopeOf(installation, client);
  installAgents(installation, author, config, { scope, rewire: request.model !== undefined });

  putOwned(draft, manifest, PROBE_SCRIPT, fill(probeScript, { folders: USUAL_FOLDERS.join(":") }), {
    executable: true,
  });
  if (fixture) putFixture(draft, client, fixture);
  ignoreRuntimeFiles(installation);
  register(draft, receipt, client.registration);
  // All clients share the modes. Another client's file that does not parse is for that client's setup to report.
  const followModes = (one: Lifecycle): void => {
    setExtraEntries(draft, receipt, one.registration, config);
    setRoutingSkill(installation, one, config);
  };
  followModes(client);
  for (const other of others) attempt(() => followModes(other));
  if (config.routing_mode !== project.config.routing_mode) {
    for (const other of others) attempt(() => switchInstructions(installation, other, config));
  }
  retireOldScript(installation, client);
  const problem = findWorktreeProblem(installation, client, config);
  if (problem) draft.notes.push(`NOT ACTIVE HERE: ${problem.value}. To fix that, ${problem.fix}.`);
  return config;
}

/** The model that the client's reader gets: the one asked for, else the config's if it suits, else the default. */
export function chooseModel(client: Lifecycle, config: Config, asked?: string, version?: string): string {
  const problem = asked === undefined ? undefined : modelProblem(client, asked);
  if (problem) throw usageError(problem);
  const configured = chosenModel(client.adapter, config);
  const fallback = (version && client.olderDefaultModel?.(version)) || client.adapter.defaultWorker;
  return asked ?? (configured && !modelProblem(client, configured) ? configured : fallback);
}

export function modelProblem({ adapter, foreignModels, models }: Lifecycle, model: string): string | undefined {
  if (/^\w[\w.:/@[\]-]{0,199}$/.test(model) && !foreignModels.test(model)) return undefined;
  return `${model} is not a model id that ${adapter.name} knows; use one such as ${models.join(", ")}`;
}

/** `worker_model` serves every client, so it is changed only where no other client depends on it. */
function modelSetting(
  { project, draft }: Installation,
  { client, model: asked, version }: SetupRequest,
  others: Lifecycle[],
): Settings {
  const { config, configPath } = project;
  const { name } = client.adapter;
  const modelKey = workerModelKey(client.adapter);
  const model = chooseModel(client, config, asked, version);
  const configured = workerModel(client.adapter, config);
  if (!configPath) return { worker_model: model };
  if (model === configured) return {};
  if (!asked) {
    draft.notes.push(`${name} does not know the config's model ${configured}, so it gets ${modelKey}: ${model}.`);
  }
  const shared = others.some(({ adapter }) => workerModelKey(adapter) !== modelKey);
  return { [asked && !shared && !config[modelKey] ? "worker_model" : modelKey]: model };
}
