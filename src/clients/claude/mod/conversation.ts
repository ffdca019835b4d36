/** The conversation that the client is in, and what the levers asked for when it opened. */
import type { IdleFacts, ModEffect, RequestFacts } from "../../../core/event.ts";
import type { Engine, Step, Timer } from "./api.ts";
import { askBinary, findEffect } from "./binary.ts";
import { swapVariables } from "./variables.ts";

export interface Conversation {
  id: string;
  interactive: boolean;
  followed: string[];
  deferredTools: string[];
  /** The values that the levers' variables replaced. */
  formerVariables: Record<string, string | undefined>;
  /** The model of the latest request. */
  model?: string;
  /** That request as the client made it, before any steering. */
  lastStep?: Step;
  turn?: Turn;
  /** Set while the main thread has no request under way. */
  pause?: Pause;
}

export interface Turn extends Pick<RequestFacts, "prompt" | "failures" | "sentTokens"> {
  /** The levers have not heard of the turn, or of its latest failure. */
  hasNews: boolean;
  steering?: Extract<ModEffect, { kind: "steer" }>;
  /** The input that the next request waits for. */
  nudge?: string;
}

export interface Pause {
  since: number;
  inTurn?: boolean;
  pings: number;
  ping?: IdleFacts["ping"];
  timer?: Timer;
}

let interactive = false;
let current: { conversation: Conversation; opened: Promise<void> } | undefined;

export function noteInteractive(isInteractive: boolean): void {
  interactive = isInteractive;
}

/** No event announces the conversation that follows `/clear` or `/resume`, so a new id is what opens one. */
export async function joinConversation($: Engine): Promise<Conversation> {
  const id = await $.session.id();
  if (current?.conversation.id !== id) {
    const conversation = { id, interactive, followed: [], deferredTools: [], formerVariables: {} };
    current = { conversation, opened: openConversation($, conversation, current?.conversation).catch(() => {}) };
  }
  const { conversation, opened } = current;
  await opened;
  return conversation;
}

/** Stops the timer, and makes void any answer that is still on its way. */
export function endPause(): void {
  current?.conversation.pause?.timer?.cancel();
  if (current) current.conversation.pause = undefined;
}

async function openConversation($: Engine, conversation: Conversation, previous?: Conversation): Promise<void> {
  // The new conversation may be on the other side of a holdout.
  await swapVariables($, previous?.formerVariables ?? {});
  const effects = await askBinary($, conversation, { kind: "open" });
  conversation.followed = findEffect(effects, "follow")?.events ?? [];
  conversation.deferredTools = findEffect(effects, "defer_tools")?.tools ?? [];
  conversation.formerVariables = await swapVariables($, findEffect(effects, "set_variables")?.values ?? {});
}
