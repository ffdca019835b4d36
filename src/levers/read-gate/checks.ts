/** The read gate's lines in `doctor`: whether reads are held back, and whether the worker was seen to work. */
import { resolve } from "node:path";
import { listAgents } from "../../clients/shared/agent-files.ts";
import { adviseSetup, broken, type Check, type CheckContext, type LeverChecks, ok, warning } from "../../core/check.ts";
import { type HookClient, modelId } from "../../core/client.ts";
import { READ_KINDS } from "../../core/hooks.ts";
import { isSameModel } from "../../core/model-names.ts";
import { PRICES_DATE, priceOf } from "../../core/prices.ts";
import { findOutlineObstacle } from "./assess.ts";
import type { GateConfig } from "./config.ts";
import { chooseRemedy } from "./decide.ts";
import { formatWorkerBudgets } from "./denial.ts";
import type { Mode } from "./mode.ts";
import { describeMode, findEffectiveMode, holdsBack, withOutlineObstacle } from "./mode.ts";
import { findModelProblem } from "./setup/choose-model.ts";
import { explainGateStaleness, type GateFixture, readGateFixture } from "./setup/fixture.ts";
import { readChosenModel, resolveWorkerModel } from "./worker.ts";
import { readLastWorkerModel } from "./worker-model.ts";

type Context = CheckContext<GateConfig>;

export async function checkGate(context: Context): Promise<LeverChecks> {
  const { project, client, version, env, cwd, files } = context;
  const { config, root } = project;
  const effective = findEffectiveMode(project, client, version, env);
  const search = { root, cwd, env, kinds: READ_KINDS };
  const obstacle = effective.mode === "outline" ? await findOutlineObstacle(client, version, search) : undefined;
  const safeMode = withOutlineObstacle(effective, obstacle);
  const fixture = readGateFixture(files, client);
  const stale = explainGateStaleness(fixture, version, effective.mode);
  const outlineChecks = checkOutlineEntries(context);
  const assumedLimit = config.default_read_limit && `${config.default_read_limit} (assumed, from the config)`;
  // A mode that is lower than the config asks for is shown without --verbose.
  const modeCheck = ok("effective mode", describeMode(safeMode));
  return {
    headlines: [
      checkDelegation(context, effective.mode, fixture, stale),
      checkRequestedModel(context),
      checkObservedModel(context, stale ? undefined : fixture),
      ok("read redirection active", describeRedirection(context, safeMode.mode, outlineChecks)),
      ok("default read limit", assumedLimit || client.settings.readLimit),
      ...(safeMode.override ? [modeCheck] : []),
    ],
    details: [
      ...(safeMode.override ? [] : [modeCheck]),
      ok("cost gate", describeCostGate(client, config)),
      ...outlineChecks,
      ok("worker budgets", `${formatWorkerBudgets(config)} (instruction-only: nothing enforces them)`),
    ],
  };
}

function checkDelegation({ client, version }: Context, mode: Mode, fixture?: GateFixture, stale?: string): Check {
  const label = "delegation verified";
  const fix = `run: token-optimizer probe --client ${client.id}`;
  if (client.unverified) return ok(label, "no (unverified: this client cannot be probed)");
  if (version && client.hooks.redirectObstacle?.(version)) return ok(label, "no (unsupported)");
  if (!stale && fixture?.delegation_verified) return ok(label, `yes (probe on ${version})`);
  const value = `no (${stale ?? "the last probe failed"})`;
  if (!holdsBack(mode)) return ok(label, value);
  return stale ? warning(label, value, fix) : broken(label, value, `${fix}, or set mode: audit`);
}

function checkRequestedModel({ project: { config, root }, client, env }: Context): Check {
  const label = "worker model requested";
  const model = resolveWorkerModel(client, config);
  if (config.worker_agent.includes(":")) return ok(label, `${model} (config; a plugin's frontmatter is not checked)`);
  const agent = listAgents(client, root, env).find(({ name, dead }) => name === config.worker_agent && !dead);
  if (!agent) return broken(label, `${model} (config; no agent is named ${config.worker_agent})`, adviseSetup(client));

  const fix = `${adviseSetup(client)} --model MODEL, or edit ${resolve(root, agent.path)}`;
  if (agent.model !== model) {
    // A config that names no model follows our default, which can change from one release to the next.
    if (agent.ours && !readChosenModel(client, config) && client.agents.models.includes(agent.model ?? "")) {
      return warning(label, `${agent.model} (frontmatter; the config names none, and the default is ${model})`, fix);
    }
    return broken(label, `${model} (config; FRONTMATTER DISAGREES: ${agent.model ?? "no model"})`, fix);
  }
  const problem = findModelProblem(client, model);
  return problem
    ? broken(label, `${model} (config; frontmatter agrees, but ${problem})`, fix)
    : ok(label, `${model} (config; frontmatter agrees)`);
}

function checkObservedModel({ project, client }: Context, fixture: GateFixture | undefined): Check {
  const label = "worker model observed";
  const model = resolveWorkerModel(client, project.config);
  const inUse = project.stateDir && readLastWorkerModel(project.stateDir, client.id, model);
  const probed = (fixture?.worker_model_requested ?? model) === model ? fixture?.worker_model_resolved : undefined;
  const seen = inUse || probed;
  if (!seen) return ok(label, "unverified (no probe run recorded for this model and client version)");

  const source = inUse
    ? "named by the client in the worker's last call"
    : `probe ${fixture?.client_version}, from ${fixture?.model_verification_source ?? "its fixture"}`;
  const value = `${seen} (${source}${!inUse && fixture?.live ? "" : "; not proof of what the provider served"})`;
  const fix = "look for a variable or setting of the client that overrides subagents' models";
  return isSameModel(model, seen) ? ok(label, value) : broken(label, `${value}; NOT THE REQUESTED ${model}`, fix);
}

/** Checks the post-tool entries. Only outline mode needs them, so changing the mode by hand leaves them wrong. */
function checkOutlineEntries({ project, client, findRegistrations }: Context): Check[] {
  const label = "post-tool hook";
  const fix = adviseSetup(client);
  const { present } = findRegistrations("after_read");
  if (project.config.mode !== "outline") {
    return present ? [warning(label, "registered, but only outline mode uses it", fix)] : [];
  }
  const unguarded = broken("write hook", "not registered, so an outlined file can be overwritten unread", fix);
  return [
    present
      ? ok(label, `yes (${client.settings.hookFile.name})`)
      : broken(label, "not registered, so nothing is outlined", fix),
    ...(findRegistrations("before_write").missing ? [unguarded] : []),
  ];
}

function describeRedirection({ client, version, hookChecks }: Context, mode: Mode, outlineChecks: Check[]): string {
  const obstacle = client.hooks.redirectObstacle?.(version);
  if (obstacle) return `no (unsupported on this client: ${obstacle})`;
  if (!holdsBack(mode)) return mode === "off" ? "no (off)" : `no (${mode} only)`;
  const blocker = [...hookChecks, ...outlineChecks].find(({ status }) => status === "broken");
  return blocker ? `no (see "${blocker.label}")` : mode === "outline" ? "yes (as outlines)" : "yes";
}

function describeCostGate(client: HookClient, config: GateConfig): string {
  if (!config.cost_gate) return "off: the thresholds alone decide";
  if (!client.hooks.transcript) return "on, but this client names no model, so only edits and repeats are weighed";
  const worker = resolveWorkerModel(client, config);
  const unpriced = chooseRemedy(config) === "redirect" && !priceOf(modelId(client, worker), config.prices);
  return unpriced
    ? `on, but ${worker} is unpriced, so only edits and repeats are weighed`
    : `on, for models that have a price (list prices of ${PRICES_DATE})`;
}
