/** What the model and the user are told. Every later request pays for this text again, so it is short. */
import { modelId } from "../../core/client.ts";
import { plainId } from "../../core/prices.ts";
import type { Pair, Running } from "./capability.ts";
import type { Router } from "./context.ts";
import type { RouteDecision } from "./decide.ts";
import { spellPair } from "./models.ts";
import type { Assignment, TurnDecision } from "./thread.ts";

export const OPENING = "token-optimizer routing:";

const FALLBACKS: Record<string, string> = {
  classifier_timeout: "The classifier timed out",
  classifier_failed: "The classifier failed",
  classifier_off_schema: "The classifier's answer did not fit its schema",
  classifier_low_confidence: "The classifier was unsure",
};

/** Tells the model what to do with this turn. `labels` is keyed by task name. */
export function composeAdvice(
  turn: TurnDecision | undefined,
  pin: Pair | undefined,
  router: Router,
  labels: Record<string, string | undefined> = {},
): string {
  if (pin) return `This thread is pinned to ${spellPair(pin)}. Do the work yourself, and start no routed child.`;
  if (!turn || turn.route === "passthrough") return "";
  const { route, work, profile, assignments } = turn;
  if (!profile) return "Route parent: do this turn's work yourself, and start no routed child.";
  const verdict = `Route ${route} (${work}), which suits ${spellPair(profile)}.`;
  if (assignments.length === 0) return `${verdict} This is advice only: no routed child is authorised.`;
  return [
    `${verdict} You may delegate these assignments. Each task name is valid once, in this turn only:`,
    ...assignments.map((assignment) => describeAssignment(assignment, labels[assignment.name])),
    `${router.routing.spawnHint} A child has none of this conversation, so give it the objective, the scope and how to verify. Its model and effort are set for you.`,
  ].join("\n");
}

/** What the user must see, whether or not the model repeats it. */
export function composeNotices(
  { reasons, errors, pin }: RouteDecision,
  router: Router,
  running: Running | undefined,
  isEnforced = false,
): string[] {
  const notices = [...errors];
  const fallback = reasons.map((reason) => FALLBACKS[reason]).find(Boolean);
  if (fallback) notices.push(`${fallback}, so the rules chose this route.`);
  if (reasons.includes("pin_cleared")) notices.push("The pin is cleared, and routing is automatic again.");
  if (reasons.includes("pin_set") && pin) notices.push(`Pinned to ${spellPair(pin)}.`);
  const isActive = reasons.includes("pin_set") || reasons.includes("pinned");
  const mismatch =
    pin && isActive && !isEnforced ? describeMismatch(pin, router, running, reasons.includes("pin_set")) : undefined;
  return mismatch ? [...notices, mismatch] : notices;
}

/** Whether the thread runs on a pair. An unknown effort is assumed to match. */
export function runsOn({ model, effort }: Pair, running: Running, router: Router): boolean {
  return plainId(running.model) === plainId(modelId(router, model)) && (running.effort ?? effort) === effort;
}

function describeMismatch(pin: Pair, router: Router, running: Running | undefined, isNew: boolean): string | undefined {
  const how = `To switch, ${router.routing.howToSwitch(pin)}.`;
  if (running && !runsOn(pin, running, router)) {
    const seen = [running.model, running.effort].filter(Boolean).join("/");
    return `The pin is ${spellPair(pin)}, but this thread was last seen on ${seen}. ${how}`;
  }
  return isNew && !running?.effort ? `The running ${running ? "effort" : "model"} is not known. ${how}` : undefined;
}

function describeAssignment({ name, role, wasteful, ...pair }: Assignment, label: string | undefined): string {
  const doubt = wasteful ? " Its start-up is likely to cost more than it saves, so prefer to do this yourself." : "";
  return `- ${name}: ${role}${label ? ` for "${label}"` : ""}, on ${spellPair(pair)}.${doubt}`;
}
