/** Between requests: tells the levers of the cache's state, keeps their timer, and pings or compacts for them. */
import type { IdleFacts } from "../../../core/event.ts";
import type { Engine, ModelStep } from "./api.ts";
import { askBinary, findEffect } from "./binary.ts";
import { compactConversation, findPending } from "./compact.ts";
import type { LiveConversation, LivePause } from "./conversation.ts";
import { convertUsage } from "./tokens.ts";
import { swapVariables } from "./variables.ts";

const PING_PROMPT = "This message only keeps the cache warm. Reply at once with one dot.";
/** The shortest wait, so that a lever that asks for a time in the past cannot make the mod spin. */
const LEAST_WAIT_MILLISECONDS = 1000;
/** The binary is told of a running tool only after this long. Most tools finish sooner. */
const TOOL_WAIT_MILLISECONDS = 10_000;
/** After one of these commands, the next request may not find the previous request's cache. */
const SWITCHING_COMMANDS = ["model", "effort", "fast"];

/** Notes what a ping must match. The client sends a ping to its own model, so none can follow a rerouted request. */
export async function noteCacheKey(
  $: Engine,
  conversation: LiveConversation,
  own: ModelStep,
  sent: ModelStep,
): Promise<void> {
  const canPing = conversation.followed.includes("idle") && sent.model === own.model;
  conversation.cacheKey = canPing ? { sessionModel: await $.session.model(), effort: sent.effort } : undefined;
}

export function noteSwitch(conversation: LiveConversation, command: string): void {
  if (SWITCHING_COMMANDS.includes(command)) conversation.cacheKey = undefined;
}

export async function startToolWait($: Engine, conversation: LiveConversation): Promise<void> {
  if (!conversation.followed.includes("tool_wait")) return;
  const pause: LivePause = { since: 0, pings: 0, inTurn: true };
  conversation.pause = pause;
  wakeAfter($, conversation, pause, TOOL_WAIT_MILLISECONDS);
  pause.since = await $.clock.now();
}

export async function startPause($: Engine, conversation: LiveConversation): Promise<void> {
  if (!conversation.followed.includes("idle")) return;
  const pause = { since: 0, pings: 0 };
  conversation.pause = pause;
  pause.since = await $.clock.now();
  await reportIdle($, conversation, pause, "turn");
}

async function reportIdle(
  $: Engine,
  conversation: LiveConversation,
  pause: LivePause,
  after: IdleFacts["after"],
): Promise<void> {
  const { since, inTurn, pings, ping, compaction } = pause;
  const { followed, compactedTokens } = conversation;
  // A keyboard shortcut or an app can change the model with no command.
  const isSwitched = conversation.cacheKey?.sessionModel !== (await $.session.model());
  const mayCompact = after === "wake" && !inTurn && followed.includes("compaction");
  const pending = mayCompact ? await findPending($, conversation).catch(() => undefined) : undefined;
  const facts = { after, since, inTurn, pings, ping, isSwitched, pending, compactedTokens, compaction };
  const effects = await askBinary($, conversation, { kind: "idle", ...facts });
  const now = await $.clock.now();
  if (conversation.pause !== pause) return;
  $.ui.status(findEffect(effects, "show_row")?.text);
  if (after === "wake" && findEffect(effects, "ping")) {
    pause.pings++;
    pause.ping = await sendPing($, conversation);
    // A ping is billed, so it is reported even if the user has come back meanwhile.
    return reportIdle($, conversation, pause, "ping");
  }
  if (mayCompact && findEffect(effects, "compact")) {
    pause.compaction = await compactConversation($, conversation);
    return reportIdle($, conversation, pause, "compaction");
  }
  const wake = findEffect(effects, "wake");
  if (wake) wakeAfter($, conversation, pause, Math.max(wake.at - now, LEAST_WAIT_MILLISECONDS));
}

function wakeAfter($: Engine, conversation: LiveConversation, pause: LivePause, milliseconds: number): void {
  pause.timer = $.clock.after(milliseconds, () => reportIdle($, conversation, pause, "wake").catch(() => {}));
}

async function sendPing($: Engine, { model, cacheKey }: LiveConversation): Promise<IdleFacts["ping"]> {
  const { promptCache } = await $.session.usage();
  // The client gives a fork the subagents' cache lifetime, and a ping must ask for the conversation's own.
  const former = await swapVariables($, { CLAUDE_CODE_SUBAGENT_PROMPT_CACHE_TTL: promptCache?.ttl });
  // On older models the effort is part of the cache's key. A fork does not accept a numeric effort.
  const effort = typeof cacheKey?.effort === "string" ? cacheKey.effort : undefined;
  const { isAnswered, usage } = await $.model
    .fork({ prompt: PING_PROMPT, effort })
    .finally(() => swapVariables($, former));
  return { answered: isAnswered, model, tokens: usage && convertUsage(usage, promptCache?.ttl) };
}
