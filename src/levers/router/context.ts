/** One hook call, as the router sees it. */
import type { ClientWith, HookClient } from "../../core/client.ts";
import type { Effect } from "../../core/event.ts";
import type { HookContext } from "../../core/lever.ts";
import { shortHash } from "../../lib/text.ts";
import { OPENING } from "./advice.ts";
import type { RouterConfig } from "./config.ts";
import { findLevel } from "./main-thread/level.ts";
import { locateThread } from "./store.ts";
import type { TurnDecision } from "./thread.ts";
import { appendToThread, type EntryResult, type RouterState, readThread, type ThreadEntry } from "./thread.ts";

/** A client that can be routed. */
export type Router = ClientWith<"routing", HookClient>;

export interface RoutingContext extends HookContext<RouterConfig> {
  client: Router;
  stateDir: string;
  conversation: string;
}

/** In shadow mode, and in the holdout, the router decides and logs, and changes nothing. */
export function isShadow({ project, group }: RoutingContext): boolean {
  return project.config.routing_mode === "shadow" || group === "holdout";
}

export function routesMainThread(context: RoutingContext): boolean {
  return !isShadow(context) && findLevel(context) !== "off";
}

/** Where the mod applies a turn's route, the model needs to hear only of its assignments. */
export function needsAdvice(context: RoutingContext, turn: TurnDecision | undefined): boolean {
  return (
    !turn?.profile || turn.assignments.length > 0 || !context.client.routing.mainThread || !routesMainThread(context)
  );
}

export function addToThread({ stateDir, conversation, project }: RoutingContext, entry: ThreadEntry): EntryResult {
  return appendToThread(locateThread(stateDir, conversation), entry, project.config.routing.state_ttl_minutes);
}

export function recallThread({ stateDir, conversation, project }: RoutingContext): RouterState | undefined {
  return readThread(locateThread(stateDir, conversation), project.config.routing.state_ttl_minutes);
}

/**
 * Makes the effect that gives advice. `news` are the notices that also go to the model, because a client without a
 * screen shows no system message.
 */
export function advise(
  context: RoutingContext,
  advice: string,
  notices: string[] = [],
  news: string[] = notices,
): Effect | undefined {
  if (isShadow(context) || (!advice && notices.length === 0)) return undefined;
  const lines = [advice, news.length > 0 && `Tell the user: ${news.join(" ")}`].filter(Boolean);
  return {
    kind: "tell",
    toModel: lines.length > 0 ? `${OPENING} ${lines.join("\n")}` : undefined,
    toUser: notices.length > 0 ? `${OPENING} ${notices.join(" ")}` : undefined,
  };
}

/** Hashes a text that was told. A notice may quote a name from the prompt, so the hash is too short to reveal that. */
export function hashTold(text: string): string {
  return shortHash(text).slice(0, 5);
}

/** Makes a key on which two registrations of the hook agree. An event without an id gets a unique key. */
export function identifyEvent(id?: string, content = ""): string {
  return shortHash(id ? `${id} ${content}` : `${Date.now()} ${Bun.nanoseconds()}`);
}
