/** The conversation that the client is in, and what the levers asked for when it opened. */
import type { Effect, IdleFacts, ModEffect, ModFacts, RequestFacts } from "../../../core/event.ts";
import { isAttendedEntrypoint } from "../entrypoints.ts";
import type { Engine, ModelStep, Timer } from "./api.ts";
import { askBinary, findEffect } from "./binary.ts";
import { dropInheritedVariables, setOwnVariables, swapVariables } from "./variables.ts";

export interface LiveConversation {
  id: string;
  presence: Pick<ModFacts, "interactive" | "inApp">;
  followed: string[];
  /**
   * What the levers asked for when the conversation opened. It never changes once set, so the prefix stays the same.
   */
  opening?: Effect[];
  /** The values that the levers' variables replaced. */
  formerVariables: Record<string, string | undefined>;
  /** The models that the levers' variables were chosen for. */
  fitted?: { sessionModel: string; requestModel?: string };
  /** The binary gave no answer when it was last asked to choose the variables. */
  isUnanswered?: boolean;
  /** The model of the latest request. */
  model?: string;
  /** The latest request as the client made it, before any steering. */
  lastStep?: ModelStep;
  /** What a ping must match to read the latest request's cache. Undefined if no ping can read it. */
  cacheKey?: { sessionModel: string; effort: ModelStep["effort"] };
  /** The size of the latest request. */
  sentTokens?: number;
  compactedTokens?: IdleFacts["compactedTokens"];
  turn?: LiveTurn;
  /** Set while the main thread has no request under way. */
  pause?: LivePause;
}

export interface LiveTurn extends Pick<RequestFacts, "prompt" | "failures" | "sentTokens" | "cannotNudge"> {
  /** The levers have not yet been told of the turn, or of its latest failure. */
  hasNews: boolean;
  steering?: Extract<ModEffect, { kind: "steer" }>;
  /** The input that the next request waits for. */
  nudge?: string;
  /** Whether the turn left a task running. Undefined if the client skipped our `Stop` hook. */
  hasBackgroundTasks?: boolean;
  /** The reply with which the model ended the turn. A turn that the user or a fault cut short has none. */
  reply?: string;
}

export interface LivePause {
  since: number;
  inTurn?: boolean;
  pings: number;
  ping?: IdleFacts["ping"];
  compaction?: IdleFacts["compaction"];
  timer?: Timer;
}

let interactive = false;
let current: { conversation: LiveConversation; opened: Promise<void> } | undefined;

export function noteInteractive(isInteractive: boolean): void {
  interactive = isInteractive;
}

/**
 * Returns the current conversation, and opens one if the id is new. No event announces the one after `/clear` or
 * `/resume`.
 */
export async function joinConversation($: Engine): Promise<LiveConversation> {
  const id = await $.session.id();
  if (current?.conversation.id !== id) {
    const conversation = { id, presence: { interactive }, followed: [], formerVariables: {} };
    current = { conversation, opened: openConversation($, conversation, current?.conversation).catch(() => {}) };
  }
  const { conversation, opened } = current;
  await opened;
  return conversation;
}

/**
 * Returns the effects that shape the prefix. If it was built without an answer, a later one is ignored, to keep the
 * cache.
 */
export async function readOpening($: Engine): Promise<Effect[]> {
  const conversation = await joinConversation($);
  conversation.opening ??= [];
  return conversation.opening;
}

/**
 * A variable that suits one model can break another, so the levers choose again when a request's model changes. They
 * are also asked again after a miss, so that a slow start does not cost the rest of the conversation.
 */
export async function refitVariables($: Engine, conversation: LiveConversation, sent?: ModelStep): Promise<void> {
  const { fitted, formerVariables, isUnanswered } = conversation;
  const sessionModel = await $.session.model();
  const hasVariables = Object.keys(formerVariables).length > 0 || fitted?.requestModel || isUnanswered;
  const next = sent ? sent.model : fitted?.requestModel;
  const requestModel = hasVariables && next !== sessionModel ? next : undefined;
  if (!isUnanswered && sessionModel === fitted?.sessionModel && requestModel === fitted.requestModel) return;
  await askToOpen($, conversation, formerVariables, requestModel);
}

/** Stops the timer, so that any answer from the binary that is still on its way is ignored. */
export function endPause(): void {
  current?.conversation.pause?.timer?.cancel();
  if (current) current.conversation.pause = undefined;
}

async function openConversation($: Engine, conversation: LiveConversation, previous?: LiveConversation): Promise<void> {
  conversation.presence.inApp = !interactive && (await isRunByApp($));
  if (!previous) await dropInheritedVariables($);
  // The new conversation may be on the other side of a holdout.
  await askToOpen($, conversation, previous?.formerVariables ?? {});
}

/**
 * Sends the `open` event. The user's variables are restored first, so that the levers do not mistake ours for theirs.
 */
async function askToOpen(
  $: Engine,
  conversation: LiveConversation,
  ownVariables: LiveConversation["formerVariables"],
  requestModel?: string,
): Promise<void> {
  await swapVariables($, ownVariables);
  conversation.fitted = { sessionModel: await $.session.model(), requestModel };
  const effects = await askBinary($, conversation, { kind: "open", requestModel });
  conversation.isUnanswered = !effects;
  conversation.opening ??= effects;
  if (conversation.followed.length === 0) conversation.followed = findEffect(effects, "follow")?.events ?? [];
  conversation.formerVariables = await setOwnVariables($, findEffect(effects, "set_variables")?.values ?? {});
}

/** A client that an agent's command starts inherits the app's entrypoint, and is marked as a child. */
async function isRunByApp($: Engine): Promise<boolean> {
  const entrypoint = (await $.env.get("CLAUDE_CODE_ENTRYPOINT")) ?? "";
  return entrypoint !== "cli" && isAttendedEntrypoint(entrypoint) && !(await $.env.get("CLAUDE_CODE_CHILD_SESSION"));
}
