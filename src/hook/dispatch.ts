import { parseCall, parsePayload } from "../clients/payload.ts";
import { adapterFor, NO_CLIENT } from "../clients/table.ts";
import { effectiveMode, groupOf, holdsBack, isOffByEnv } from "../config/mode.ts";
import { ensureFolder, firstError, openProject, type Project } from "../config/project.ts";
import { workerModel } from "../config/worker.ts";
import type { Adapter, Call } from "../core/client.ts";
import { assess } from "../levers/read-gate/assess.ts";
import { isDelegate, runsAs } from "../levers/read-gate/decide.ts";
import { gate } from "../levers/read-gate/hook.ts";
import { guardOverwrite } from "../levers/read-gate/overwrite.ts";
import { recordDegraded, recordEdit } from "../levers/read-gate/record.ts";
import { TASK_PREFIX } from "../levers/router/terms.ts";
import { routeDiscovery } from "../levers/subagent-model/hook.ts";
import { attempt, UserError } from "../lib/errors.ts";
import { asText, type Env, type Fields } from "../lib/values.ts";
import { expireState, noteFired, noteWorkerModel } from "../store/state.ts";
import type { HookOptions } from "./options.ts";

/** One call, from payload to reply. A pass has no reply: an `allow` would skip the user's permission prompt. */
export async function handle(text: string, options: HookOptions, env: Env): Promise<Fields | undefined> {
  if (isOffByEnv(env)) return undefined;
  const payload = parsePayload(text);
  const client = adapterFor(options.platform, payload);
  const call = client === NO_CLIENT ? undefined : parseCall(payload, client, env);
  if (mayBeRouted(payload, call, text)) {
    const { route } = await import("../levers/router/hook.ts");
    const reply = await route(
      payload,
      client,
      projectFor(asText(payload.cwd) ?? process.cwd(), client, options, env),
      env,
    );
    if (reply) return reply;
  }
  if (!call) return undefined;

  const project = projectFor(call.cwd, client, options, env);
  const version = client.runningVersion?.(env);
  const { mode, override } = effectiveMode(project, client, version, env, call.conversation);
  const problem = override?.rule === "degraded" ? firstError(project) : undefined;
  if ((mode === "off" && !problem) || (call.result && mode !== "outline")) return undefined;
  attempt(() => keepHouse(project, client, call));
  if (problem) {
    recordDegraded(project, client, ["config", problem.key, problem.cause].filter(Boolean).join(": "), call);
    return undefined;
  }
  const { request } = call;
  // A client that can only audit is in neither group.
  const caller = {
    client,
    group: override?.rule === "capped" ? undefined : groupOf(call.conversation, project.config),
  };
  if (request.kind === "discovery")
    return holdsBack(mode) || caller.group ? routeDiscovery(call, caller, project) : undefined;
  const refusal = holdsBack(mode) ? guardOverwrite(call, caller, project) : undefined;
  if (refusal) return refusal;
  if (request.kind === "edit") {
    if (project.config.cost_gate) recordEdit(project, call, request.paths);
    return undefined;
  }
  return isDelegate(call, project.config)
    ? undefined
    : gate(await assess(call, client, project, { mode, version, env }), caller, project);
}

/** Only our own messages are logged. Anyone else's could quote a command or a file. */
export function logFault(error: unknown, options: HookOptions, env: Env): void {
  const client = adapterFor(options.platform, {});
  const project = projectFor(process.cwd(), client, options, env);
  const { mode, override } = effectiveMode(project, client, undefined, env);
  if (client === NO_CLIENT || (mode === "off" && override?.rule !== "degraded")) return;
  const kind = error instanceof Error ? error.name : "fault";
  recordDegraded(project, client, error instanceof UserError ? error.message : `unexpected ${kind}`);
}

/** A cheap test, so that an ordinary tool call loads none of the router. */
function mayBeRouted({ hook_event_name: event }: Fields, call: Call | undefined, text: string): boolean {
  if (call && call.request.kind !== "discovery") return false;
  if (event === "PreToolUse") return text.includes(TASK_PREFIX);
  return event === "UserPromptSubmit" || event === "SessionStart" || event === "SessionEnd";
}

/** An agent that has left the repository with `cd` is still in that repository's conversation. */
function projectFor(cwd: string, client: Adapter, { config }: HookOptions, env: Env): Project {
  const project = openProject(cwd, config);
  const launched = env[client.projectVariable ?? ""];
  return !project.configPath && launched ? openProject(launched) : project;
}

function keepHouse({ root, stateDir, config }: Project, client: Adapter, call: Call): void {
  if (!stateDir) return;
  ensureFolder(root, stateDir);
  noteFired(stateDir, client.id);
  if (call.agentId && call.model && runsAs(call, config.worker_agent)) {
    noteWorkerModel(stateDir, client.id, workerModel(client, config), call.model);
  }
  expireState(stateDir);
}
