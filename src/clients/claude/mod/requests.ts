/** Lets the levers set the model and effort of the main thread's requests. */
import type { Engine, ModelStep, ResultRow, StepResult } from "./api.ts";
import { askBinary, findEffect } from "./binary.ts";
import { noteSize } from "./compact.ts";
import type { LiveConversation } from "./conversation.ts";

const ERROR_CHARACTERS = 500;

/** What the user has chosen by hand. It outlasts `/clear`, as the client's own settings do. */
const chosen = { model: false, effort: false };
let justChosen = { ...chosen };

export function noteUserChoice(command: string): void {
  if (command !== "model" && command !== "effort") return;
  chosen[command] = true;
  justChosen[command] = true;
}

/** Returns the request as it should be sent, or undefined if a nudge must come first. */
export async function steerRequest(
  $: Engine,
  conversation: LiveConversation,
  step: ModelStep,
): Promise<ModelStep | undefined> {
  noteChange(conversation, step);
  const { turn, followed } = conversation;
  conversation.model = step.model;
  if (turn?.hasNews && followed.includes("request")) {
    turn.hasNews = false;
    const { prompt, failures, sentTokens, cannotNudge } = turn;
    const facts = {
      prompt,
      failures,
      sentTokens,
      cannotNudge,
      chosen,
      justChosen,
      index: step.index,
      effort: step.effort?.toString(),
    };
    justChosen = { model: false, effort: false };
    const effects = await askBinary($, conversation, { kind: "request", ...facts });
    turn.steering = findEffect(effects, "steer");
    // Without the `Stop` hook, a skipped step would end the turn.
    turn.nudge = cannotNudge ? undefined : turn.steering?.nudge;
    if (turn.nudge) return undefined;
  }
  const { model = step.model, effort = step.effort } = turn?.steering ?? {};
  conversation.model = model;
  return turn?.steering ? { ...step, model, effort } : step;
}

/**
 * Skips a step, so that a new effort can take effect: the client sends one only with new input. The empty answer costs
 * no request and ends the turn, and the `Stop` hook then continues the turn with the nudge as input.
 */
export function skipStep({ turnId, index }: ModelStep): StepResult {
  return { turnId, index, answer: "", toolUses: [], stopReason: "end_turn", usage: null };
}

export function takeNudge({ turn }: LiveConversation): string | undefined {
  const nudge = turn?.nudge;
  if (turn) turn.nudge = undefined;
  return nudge;
}

export function noteAnswer(conversation: LiveConversation, { usage, answer, stopReason }: StepResult): void {
  const { turn } = conversation;
  // A refused approval or question ends the turn as an answer would, so only the last step tells them apart.
  if (turn) turn.reply = stopReason === "end_turn" ? answer : undefined;
  if (!turn || !usage) return;
  // A lever can name a model by its alias, and the answer has the id.
  if (turn.steering?.model) conversation.model = usage.model;
  turn.sentTokens = usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens;
  noteSize(conversation, turn.sentTokens);
  if (turn.sentTokens > (turn.steering?.untilTokens ?? Infinity)) turn.hasNews = true;
}

/** A failure is a result that is marked as an error, here as in the logs that the forecast replays. */
export function noteFailures({ turn }: LiveConversation, { origin, message }: ResultRow): void {
  if (!turn) return;
  for (const { content = "" } of message.content.filter((block) => block.is_error)) {
    const error = typeof content === "string" ? content : content.map(({ text = "" }) => text).join("");
    turn.failures.push({ tool: origin.tool ?? "unknown", error: error.slice(0, ERROR_CHARACTERS) });
    turn.hasNews = true;
  }
}

/**
 * Notices a change of model or effort. A keyboard shortcut makes one with no command, and only the next request shows
 * it.
 */
function noteChange(conversation: LiveConversation, step: ModelStep): void {
  const previous = conversation.lastStep;
  if (previous && previous.model !== step.model) noteUserChoice("model");
  else if (previous && previous.effort !== step.effort) noteUserChoice("effort");
  conversation.lastStep = step;
}
