/** Whether there is a worker, whether it was seen to work, and on which model. Asked for and seen are kept apart. */
import { resolve } from "node:path";
import { type Fixture, readFixture, staleness } from "../clients/shared/probe-record.ts";
import { holdsBack } from "../config/mode.ts";
import { workerModel } from "../config/worker.ts";
import type { Check } from "../core/check.ts";
import { broken, ok, warning } from "../core/check.ts";
import type { Mode } from "../core/config.ts";
import type { Lifecycle } from "../core/lifecycle.ts";
import { isSameModel } from "../core/model-names.ts";
import type { Installation } from "../install/installation.ts";
import { modelProblem } from "../install/setup.ts";
import { lastWorkerModel } from "../levers/read-gate/worker-model.ts";
import { agentsOf } from "./inspect/agents.ts";

export function delegationChecks(
  installation: Installation,
  client: Lifecycle,
  version: string | undefined,
  mode: Mode,
): Check[] {
  const fixture = readFixture(installation.draft, client);
  const stale = staleness(fixture, version, mode);
  return [
    verified(client, version, mode, fixture, stale),
    requested(installation, client),
    observed(installation, client, stale ? undefined : fixture),
  ];
}

function verified(
  client: Lifecycle,
  version: string | undefined,
  mode: Mode,
  fixture: Fixture | undefined,
  stale: string | undefined,
): Check {
  const label = "delegation verified";
  const fix = `run: token-optimizer probe --client ${client.adapter.id}`;
  if (client.unverified) return ok(label, "no (unverified: this client cannot be probed)");
  if (version && client.adapter.hooks.redirectObstacle?.(version)) return ok(label, "no (unsupported)");
  if (!stale && fixture?.delegation_verified) return ok(label, `yes (probe on ${version})`);
  if (!holdsBack(mode)) return ok(label, `no (${stale ?? "the last probe failed"})`);
  return stale
    ? warning(label, `no (${stale})`, fix)
    : broken(label, "no (the last probe failed)", `${fix}, or set mode: audit`);
}

function requested({ project, env }: Installation, client: Lifecycle): Check {
  const { config, root } = project;
  const label = "worker model requested";
  const model = workerModel(client.adapter, config);
  const setup = `run: token-optimizer setup --client ${client.adapter.id}`;
  if (config.worker_agent.includes(":")) return ok(label, `${model} (config; a plugin's frontmatter is not checked)`);
  const agent = agentsOf(client, root, env).find(({ name, dead }) => name === config.worker_agent && !dead);
  if (!agent) return broken(label, `${model} (config; no agent is named ${config.worker_agent})`, setup);

  const problem = agent.model && modelProblem(client, agent.model);
  const fix = `${setup} --model MODEL, or edit ${resolve(root, agent.path)}`;
  if (agent.model !== model) {
    return broken(label, `${model} (config; FRONTMATTER DISAGREES: ${agent.model ?? "no model"})`, fix);
  }
  return problem
    ? broken(label, `${model} (config; frontmatter agrees, but ${problem})`, fix)
    : ok(label, `${model} (config; frontmatter agrees)`);
}

function observed({ project }: Installation, { adapter }: Lifecycle, fixture: Fixture | undefined): Check {
  const label = "worker model observed";
  const model = workerModel(adapter, project.config);
  const inUse = project.stateDir && lastWorkerModel(project.stateDir, adapter.id, model);
  const probed = (fixture?.worker_model_requested ?? model) === model ? fixture?.worker_model_resolved : undefined;
  const seen = inUse || probed;
  if (!seen) return ok(label, "unverified (no probe run recorded for this model and client version)");

  const source = inUse
    ? "named by the client in the worker's last call"
    : `probe ${fixture?.client_version}, from ${fixture?.model_verification_source ?? "its fixture"}`;
  const value = `${seen} (${source}${!inUse && fixture?.live ? "" : "; not proof of what the provider served"})`;
  if (isSameModel(model, seen)) return ok(label, value);
  return broken(
    label,
    `${value}; NOT THE REQUESTED ${model}`,
    "look for a variable or setting of the client that overrides subagents' models",
  );
}
