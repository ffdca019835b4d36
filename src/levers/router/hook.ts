/** The router's side of the hook: prompts, the start and end of a session, spawns, and the mod's events. */
import { loadCapabilities } from "../../core/client.ts";
import type { Effect, SessionEvent } from "../../core/event.ts";
import { isModEvent } from "../../core/event.ts";
import type { HookContext } from "../../core/lever.ts";
import { composeAdvice } from "./advice.ts";
import type { RouterConfig } from "./config.ts";
import {
  addToThread,
  advise,
  hashTold,
  identifyEvent,
  isShadow,
  needsAdvice,
  type RoutingContext,
  recallThread,
} from "./context.ts";
import { routePrompt } from "./on-prompt.ts";
import { dropThread, readPin, writePin } from "./store.ts";
import { listOpenAssignments } from "./thread.ts";

export async function routeEvent(hook: HookContext<RouterConfig>): Promise<Effect | Effect[] | undefined> {
  const { event, client, project } = hook;
  const [router] = await loadCapabilities([client], "routing");
  if (!router || !event.conversation || !project.stateDir) return undefined;

  const context: RoutingContext = {
    ...hook,
    client: router,
    stateDir: project.stateDir,
    conversation: event.conversation,
  };
  if (event.kind === "tool") return (await import("./guard.ts")).guardSpawn(event, context);
  if (event.agentId) return undefined;
  if (isModEvent(event)) return (await import("./main-thread/on-request.ts")).steerMainThread(event, context);
  if (event.kind === "session") return followSession(event, context);
  return event.kind === "prompt" ? routePrompt(event, context) : undefined;
}

/**
 * A compaction keeps the thread's decision. Any other session event drops it, and a fresh start or a clear drops the
 * pin too.
 */
async function followSession({ cause }: SessionEvent, context: RoutingContext): Promise<Effect | undefined> {
  const { client, stateDir, conversation } = context;
  if (cause === "compact") {
    const thread = recallThread(context);
    const turn = thread?.turn && { ...thread.turn, assignments: listOpenAssignments(thread) };
    const advice = needsAdvice(context, turn) ? composeAdvice(turn, readPin(stateDir, conversation), client) : "";
    // The summary has replaced all that the model was told, so only this advice is now in its context.
    const told = advice && !isShadow(context) ? [hashTold(advice)] : [];
    if (thread || advice) addToThread(context, { kind: "context", key: identifyEvent(), told });
    return advise(context, advice);
  }
  dropThread(stateDir, conversation);
  if (cause === "startup" || cause === "clear") writePin(stateDir, conversation, undefined);
  const standing = cause === "resume" && (await import("./transcript.ts")).recoverAdvice(context);
  if (standing) addToThread(context, { kind: "context", key: identifyEvent(), told: [hashTold(standing)] });
  return undefined;
}
