/** Gives a child that the router authorised its model and effort. A spawn without one of our task names is not ours. */
import type { Spawn } from "../../core/routing.ts";
import { asFields, asText, type Fields } from "../../lib/values.ts";
import { OPENING } from "./advice.ts";
import { keyOf, type RoutingEvent } from "./event.ts";
import { isSensitiveTask } from "./prompt/floors.ts";
import { wordsOf } from "./prompt/words.ts";
import { TASK_PREFIX } from "./terms.ts";
import type { Refusal } from "./thread.ts";

const TASK_NAME = new RegExp(`^\\W*(${TASK_PREFIX}[0-9a-f]{8}_\\w+)`);

const DENIALS: Record<Refusal | "nested" | "sensitive", string> = {
  stale: "is not an assignment of this turn",
  reused: "has already been used",
  over_budget: "is over this turn's budget of children",
  nested: "cannot be started by a child",
  sensitive: "is on the low tier, and its task is sensitive",
};

export function guardSpawn(event: RoutingEvent): Fields | undefined {
  const { payload, router } = event;
  const input = asFields(payload.tool_input);
  const spawn = router.spawnIn(`${payload.tool_name}`.toLowerCase(), input);
  const name = spawn?.label.match(TASK_NAME)?.[1];
  if (!spawn || !name || event.isShadow) return undefined;

  const key = keyOf(asText(payload.tool_use_id), name);
  const deny = (rule: keyof typeof DENIALS, duplicate = false): Fields => {
    if (!duplicate) event.log("spawn_denied", rule, "");
    return router.adapter.deny(`${OPENING} ${name} ${DENIALS[rule]}. Do that work yourself.`);
  };
  if (payload.agent_id) return deny("nested");

  const assignment = event.recall()?.turn?.assignments.find((one) => one.name === name);
  if (assignment?.tier === "low" && isSensitive(spawn)) {
    return deny("sensitive", event.enter({ kind: "count", key, counter: "sensitivity_denials" }).duplicate);
  }
  if (assignment && spawn.conflict) {
    event.log("spawn_denied", "conflict", "");
    return router.adapter.deny(
      `${OPENING} ${spawn.conflict} would override the model of ${name}. Call it again without.`,
    );
  }
  // An unknown name is the model's own text, so it is not stored.
  const { refusal, duplicate } = event.enter({ kind: "spawn", key, turn: event.turn, name: assignment?.name });
  if (refusal || !assignment) return deny(refusal ?? "stale", duplicate);
  if (!duplicate) event.log("spawn_routed", assignment.role, `model=${assignment.model} effort=${assignment.effort}`);
  return router.assign(input, assignment);
}

/** Codex encrypts the message, and ciphertext has no spaces, so there only the prompt's own floor protects. */
function isSensitive({ message }: Spawn): boolean {
  return message.includes(" ") && isSensitiveTask(wordsOf(message));
}
