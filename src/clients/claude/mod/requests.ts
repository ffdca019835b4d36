/** Lets the levers set the model and effort of the main thread's requests. */
import type { Engine, Step } from "./api.ts";
import { askBinary, findEffect } from "./binary.ts";
import type { Conversation } from "./conversation.ts";

/** The user's choices outlast `/clear`, as the client's own settings do. */
const chosen = { model: false, effort: false };
let previous: Step | undefined;

export function noteCommand(command: string): void {
  if (command === "model" || command === "effort") chosen[command] = true;
}

/** The request as it should be sent. */
export async function steerRequest($: Engine, conversation: Conversation, step: Step): Promise<Step> {
  noteChange(step);
  const { turn, followed } = conversation;
  conversation.model = step.model;
  if (turn?.hasNews && followed.includes("request")) {
    turn.hasNews = false;
    const { prompt, failures } = turn;
    const facts = { prompt, failures, chosen, index: step.index, effort: step.effort?.toString() };
    const effects = await askBinary($, conversation, { kind: "request", ...facts });
    // A binary that has failed once gets no second chance to hold a request up.
    if (!effects) conversation.followed = followed.filter((event) => event !== "request");
    turn.steering = findEffect(effects, "steer");
  }
  const { model = step.model, effort = step.effort } = turn?.steering ?? {};
  conversation.model = model;
  return turn?.steering ? { ...step, model, effort } : step;
}

/** A key can change the model or effort with no command, and that shows only in the next request. */
function noteChange(step: Step): void {
  if (previous && previous.model !== step.model) chosen.model = true;
  else if (previous && previous.effort !== step.effort) chosen.effort = true;
  previous = step;
}
