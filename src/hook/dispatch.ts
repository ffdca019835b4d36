/**
 * Turns a payload into a reply: the client parses an event, the levers return effects, and the client writes the reply.
 */
import { parseEvent, parsePayload, writeReply } from "../clients/shared/events.ts";
import { identifyClient, NO_CLIENT } from "../clients/table.ts";
import { assignGroup, findOffSwitch, isOffByEnv } from "../config/switches.ts";
import type { Client, HookClient } from "../core/client.ts";
import { settlesCall } from "../core/effects.ts";
import { type Effect, type HookEvent, isModEvent } from "../core/event.ts";
import type { HookContext, Lever, LogLine } from "../core/lever.ts";
import { MOD_PROBE_VARIABLE } from "../core/mod.ts";
import type { Project } from "../core/project.ts";
import { ensureFolder, firstError } from "../core/project.ts";
import type { Config } from "../levers/table.ts";
import { LEVERS, listStateFiles } from "../levers/table.ts";
import { attempt, UserError } from "../lib/errors.ts";
import type { Env, Fields } from "../lib/values.ts";
import { changesCalls, findCap, seesCalls } from "../project/interceptors.ts";
import { openUser } from "../project/user.ts";
import { storeCall } from "../store/calls.ts";
import { appendLog } from "../store/log.ts";
import { expireState, noteFired } from "../store/state.ts";
import { openEventProject, openFaultProject } from "./project.ts";

/** What the command line tells the hook. */
export interface HookOptions {
  platform: string;
  config: string | undefined;
}

/** Where no lever has an effect there is no reply: an `allow` would skip the user's permission prompt. */
export async function dispatch(text: string, options: HookOptions, env: Env): Promise<Fields | string | undefined> {
  if (isOffByEnv(env)) return undefined;
  const payload = parsePayload(text);
  const client = identifyClient(options.platform, payload);
  const event = client === NO_CLIENT ? undefined : parseEvent(payload, client, env);
  const probed = event?.kind === "open" && env[MOD_PROBE_VARIABLE];
  if (probed) return writeReply([{ kind: "defer_tools", tools: [probed] }], event, client);
  const concerned = LEVERS.filter(({ reactsTo }) => event && reactsTo?.(event));
  if (!event || concerned.length === 0) return undefined;

  const project = await openEventProject(event, client, options.config, env);
  const levers = concerned.filter(({ isOn }) => isOn?.(project, event));
  if (!project.configPath || !project.config.enabled || levers.length === 0) return undefined;
  attempt(() => maintainStateFolder(project, client));

  const context = createContext(event, client, project, env);
  const problem = firstError(project);
  if (problem && event.kind === "tool") {
    if (!event.result)
      context.logOnce(buildDegradedLine(["config", problem.key, problem.cause].filter(Boolean).join(": ")));
    return undefined;
  }
  if (problem && isModEvent(event)) return undefined;
  // These two events come before any lever has acted, so both sides are logged alike.
  const isStart = event.kind === "open" || event.kind === "prompt";
  if (context.group && isStart && levers.some(({ onlyWatches }) => !onlyWatches?.(project))) {
    (await import("./holdout.ts")).logSide(context, context.group);
  }
  let effects: Effect[] = [];
  for (const lever of levers) {
    effects = effects.concat(await askLever(lever, context));
    if (effects.some(settlesCall)) break;
  }
  return effects.length > 0 ? writeReply(effects, event, client) : undefined;
}

/** Logs a fault that no single lever caused, such as a payload that does not parse. */
export function logFault(error: unknown, options: HookOptions, env: Env): void {
  const client = identifyClient(options.platform, {});
  const project = openFaultProject(client, options.config, env);
  if (client === NO_CLIENT || findOffSwitch(project, env) || !seesCalls(project)) return;
  appendLog(project, { client: client.id }, buildDegradedLine(describeFault(error)));
}

/** A lever that throws has no effect on this event, and the other levers keep theirs. */
async function askLever({ id, load }: Lever<Config>, context: HookContext<Config>): Promise<Effect | Effect[]> {
  try {
    return (await (await load.hook?.())?.(context)) ?? [];
  } catch (error) {
    const { project, client, event } = context;
    // The line has no group, since a fault on one side of the holdout must not enter the comparison.
    appendLog(
      project,
      { client: client.id, conversation: event.conversation },
      buildDegradedLine(`${id}: ${describeFault(error)}`),
    );
    return [];
  }
}

function createContext(event: HookEvent, client: HookClient, project: Project<Config>, env: Env): HookContext<Config> {
  const { conversation } = event;
  const version = client.hooks.runningVersion?.(env);
  const isValid = !firstError(project);
  const isCapped = isValid && findCap(project.config, client, version) !== undefined;
  const group = isCapped ? undefined : assignGroup(conversation, project.config);
  // A line with a group enters its conversation in the comparison. Tool calls are logged alike on both sides, while a
  // line that only one side can have, such as a ping's, would favour that side's long conversations.
  const isCompared = event.kind === "tool" && isValid && changesCalls(project.config);
  const author = { group: isCompared ? group : undefined, client: client.id, conversation };
  const log = (line: LogLine): void => appendLog(project, author, line);
  const logOnce = (line: LogLine): void => {
    if (event.kind !== "tool" || !storeCall(project.stateDir, event, {})?.at(-1)?.duplicate) log(line);
  };
  const readUserConfig = (): Config => openUser(env).config;
  return { event, client, version, project, readUserConfig, env, isCapped, group, log, logOnce };
}

function maintainStateFolder(project: Project, client: Client): void {
  const { stateDir } = project;
  if (!stateDir) return;
  ensureFolder(project, stateDir);
  noteFired(stateDir, client.id);
  expireState(stateDir, listStateFiles);
}

/** Only our own messages are logged. Anyone else's could quote a command or a file. */
function describeFault(error: unknown): string {
  if (error instanceof UserError) return error.message;
  return `unexpected ${error instanceof Error ? error.name : "fault"}`;
}

function buildDegradedLine(cause: string): LogLine {
  return { outcome: "degraded", rule: "optimizer_unavailable", text: cause };
}
