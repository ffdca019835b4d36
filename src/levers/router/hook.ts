/** The router's side of the hook: prompts, the start and end of a session, and spawns. */
import { routerFor } from "../../clients/routers.ts";
import { ensureFolder, firstError, type Project } from "../../config/project.ts";
import type { Adapter } from "../../core/client.ts";
import { attempt } from "../../lib/errors.ts";
import { shortHash } from "../../lib/text.ts";
import { asText, type Env, type Fields } from "../../lib/values.ts";
import { expireState } from "../../store/state.ts";
import { adviceFor } from "./advice.ts";
import { RoutingEvent } from "./event.ts";
import { onPrompt } from "./on-prompt.ts";
import { dropThread, readPin, writePin } from "./store.ts";
import { openAssignments } from "./thread.ts";

export async function route(payload: Fields, client: Adapter, project: Project, env: Env): Promise<Fields | undefined> {
  const router = routerFor(client);
  const session = asText(payload.session_id);
  const { root, configPath, config, stateDir } = project;
  // A config that does not parse has no mode, but only `setup --routing` makes a client send prompts here.
  const isUnreadable = project.problems.some(
    ({ severity, key }) => severity === "error" && (!key || key === "routing_mode"),
  );
  const isWanted = config.enabled && (config.routing_mode !== "off" || isUnreadable);
  if (!router || !session || !configPath || !stateDir || !isWanted) return undefined;

  ensureFolder(root, stateDir);
  const event = new RoutingEvent(payload, router, project, env, stateDir, shortHash(session));
  if (payload.hook_event_name === "PreToolUse") {
    return firstError(project) ? undefined : (await import("./guard.ts")).guardSpawn(event);
  }
  if (payload.agent_id) return undefined;
  return payload.hook_event_name === "UserPromptSubmit" ? onPrompt(event) : onSession(event);
}

/** Compaction keeps the decision. All else drops it, and a fresh start or a clear drops the pin too. */
function onSession(event: RoutingEvent): Fields | undefined {
  const { payload, router, stateDir, conversation } = event;
  const cause = payload.source ?? payload.reason;
  if (cause === "compact") {
    const thread = event.recall();
    const turn = thread?.turn && { ...thread.turn, assignments: openAssignments(thread) };
    return event.reply(adviceFor(turn, readPin(stateDir, conversation), router));
  }
  dropThread(stateDir, conversation);
  if (cause === "startup" || cause === "clear") writePin(stateDir, conversation, undefined);
  attempt(() => expireState(stateDir));
  return undefined;
}
