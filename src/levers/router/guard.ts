/**
 * Sets the model and effort of a child that the router authorised. A spawn without one of our task names is left alone.
 */
import type { Call, Effect, SpawnRequest } from "../../core/event.ts";
import { shortHash } from "../../lib/text.ts";
import { OPENING } from "./advice.ts";
import { addToThread, identifyEvent, isShadow, type RoutingContext, recallThread } from "./context.ts";
import { TASK_PREFIX } from "./lever.ts";
import { isSensitiveTask } from "./prompt/floors.ts";
import { toWords } from "./prompt/words.ts";
import type { Refusal } from "./thread.ts";

const TASK_NAME = new RegExp(`^\\W*(${TASK_PREFIX}[0-9a-f]{8}_\\w+)`);

const DENIALS: Record<Refusal | "nested" | "sensitive", string> = {
  stale: "is not an assignment of this turn",
  reused: "has already been used",
  over_budget: "is over this turn's budget of children",
  nested: "cannot be started by a child",
  sensitive: "is on the low tier, and its task is sensitive",
};

export function guardSpawn(call: Call, context: RoutingContext): Effect | undefined {
  const spawn = call.request.kind === "spawn" ? call.request : undefined;
  const name = spawn?.label.match(TASK_NAME)?.[1];
  if (!spawn || !name || isShadow(context)) return undefined;

  const key = identifyEvent(call.callId, name);
  const deny = (rule: keyof typeof DENIALS, duplicate = false): Effect => {
    if (!duplicate) context.log({ outcome: "spawn_denied", rule });
    return { kind: "deny", reason: `${OPENING} ${name} ${DENIALS[rule]}. Do that work yourself.` };
  };
  if (call.agentId) return deny("nested");

  const assignment = recallThread(context)?.turn?.assignments.find((one) => one.name === name);
  if (assignment?.tier === "low" && isSensitive(spawn)) {
    return deny("sensitive", addToThread(context, { kind: "count", key, counter: "sensitivity_denials" }).duplicate);
  }
  if (assignment && spawn.conflict) {
    context.log({ outcome: "spawn_denied", rule: "conflict" });
    const reason = `${OPENING} ${spawn.conflict} would override the model of ${name}. Call it again without.`;
    return { kind: "deny", reason };
  }
  // An unknown name is the model's own text, so it is not stored.
  const turn = call.turnId && shortHash(call.turnId);
  const { refusal, duplicate } = addToThread(context, { kind: "spawn", key, turn, name: assignment?.name });
  if (refusal || !assignment) return deny(refusal ?? "stale", duplicate);
  const { role, model, effort } = assignment;
  if (!duplicate) context.log({ outcome: "spawn_routed", rule: role, details: { model, effort } });
  return { kind: "assign_model", model, effort };
}

/**
 * Whether a child's task is sensitive. An encrypted task has no spaces and is not judged, so only the prompt's floor
 * applies.
 */
function isSensitive({ message }: SpawnRequest): boolean {
  return message.includes(" ") && isSensitiveTask(toWords(message));
}
