/** A user's prompt: decide, store, log and advise. */
import { firstError } from "../../config/project.ts";
import { contextAfter } from "../../core/prices.ts";
import type { Running } from "../../core/routing.ts";
import { asText, type Fields } from "../../lib/values.ts";
import { appendLog } from "../../store/log.ts";
import { findInTail, readTail } from "../../store/transcript-tail.ts";
import { adviceFor, noticesFor } from "./advice.ts";
import { verifiedModels } from "./catalogue.ts";
import { type Decision, decideRoute, type Facts } from "./decide.ts";
import { keyOf, type RoutingEvent } from "./event.ts";
import { type Signals, signalsOf } from "./prompt/signals.ts";
import { readPin, touchPin, writePin } from "./store.ts";
import { TASK_PREFIX } from "./terms.ts";
import type { Assignment, Counter, Turn } from "./thread.ts";
import { isWasteful } from "./worth.ts";

export async function onPrompt(event: RoutingEvent): Promise<Fields | undefined> {
  const { payload, router, project, env, stateDir, conversation, turn: turnId } = event;
  const prompt = asText(payload.prompt) ?? "";
  const signals = signalsOf(prompt);
  // The key is salted with the turn's id, which is not stored, so a short prompt cannot be guessed from it.
  const key = keyOf(asText(payload[router.turnKey]), prompt);
  const isNotice = signals.idle === "task_notice";
  // This ends the last turn's assignments, whatever happens next.
  const thread = event.enter({ kind: isNotice ? "notice" : "prompt", key, turn: turnId });
  if (thread.duplicate || (signals.idle && signals.controls.length === 0)) return undefined;

  const problem = firstError(project);
  if (problem) {
    const cause = [problem.key, problem.cause].filter(Boolean).join(": ");
    return standDown(event, signals, "invalid_config", `the config is invalid (${cause})`);
  }
  const models = await verifiedModels(router, project, env, { keep: true });
  if (typeof models === "string") {
    return standDown(event, signals, "models_unverified", `its models cannot be verified (${models})`);
  }

  const pin = readPin(stateDir, conversation);
  const facts = {
    signals,
    models,
    config: project.config.routing,
    pin,
    retryEscalations: thread.counters.retry_escalations,
  };
  const ruled = decideRoute(facts);
  const decision = ruled.open && !event.isShadow ? await withClassifier(event, prompt, facts) : ruled;
  if (decision.pin !== pin) writePin(stateDir, conversation, decision.pin);
  else if (pin) touchPin(stateDir, conversation);
  return carryOut(event, decision, key);
}

/** The assignments are stored before the model hears of them. */
function carryOut(event: RoutingEvent, decision: Decision, key: string): Fields | undefined {
  const { router } = event;
  const running = decision.pin || decision.children.length > 0 ? runningOf(event) : undefined;
  const { route, work, profile, budget, reasons, children } = decision;
  const nonce = keyOf();
  const assignments = assign(event, decision, nonce, running);
  const decided: Turn = { route, work, profile, budget, assignments };
  event.enter({ kind: "decision", key: nonce, prompt: key, decided, counts: countsOf(decision) });
  if (route !== "passthrough") {
    const pair = profile ? `work=${work} model=${profile.model} effort=${profile.effort} ` : "";
    event.log(
      `${event.isShadow ? "would_" : ""}route_${route}`,
      reasons.join(","),
      `${pair}children=${children.length}`,
    );
  }
  const labels = Object.fromEntries(assignments.map(({ name }, index) => [name, children[index]?.label]));
  return event.reply(adviceFor(decided, decision.pin, router, labels), noticesFor(decision, router, running));
}

/** Keeps the work in the parent, and says why once in a thread, and whenever a change of pin is lost to it. */
function standDown(event: RoutingEvent, { controls }: Signals, rule: string, why: string): Fields | undefined {
  const isAboutPin = controls.some(({ kind }) => kind === "pin" || kind === "unpin");
  if (event.enter({ kind: "once", key: rule }).duplicate && !isAboutPin) return undefined;
  event.log("degraded", rule, `routing: ${why}`);
  return event.reply("Keep the work in the parent.", [
    `Nothing is routed, because ${why}. Run: token-optimizer doctor`,
  ]);
}

async function withClassifier(event: RoutingEvent, prompt: string, facts: Facts): Promise<Decision> {
  const { consult, logLineOf } = await import("./classifier.ts");
  const consultation = await consult(prompt, facts, asText(event.payload.transcript_path), event.env);
  appendLog(event.project, logLineOf(consultation, event.who));
  return decideRoute({ ...facts, verdict: consultation.verdict });
}

/** The user's own request for an agent is not argued with. */
function assign(
  event: RoutingEvent,
  { children }: Decision,
  nonce: string,
  running: Running | undefined,
): Assignment[] {
  if (children.length === 0) return [];
  const { payload, router, project } = event;
  const isPlanned = children.some(({ role }) => role !== "agent");
  const last = isPlanned ? readTail(asText(payload.transcript_path), router.adapter.transcript, []).last : undefined;
  const parent = {
    model: running?.model,
    effort: running?.effort,
    contextTokens: last && contextAfter(last),
  };
  return children.map(({ label: _, ...child }, index) => ({
    ...child,
    name: `${TASK_PREFIX}${nonce.slice(0, 8)}_${index + 1}_${child.role}`,
    wasteful: isPlanned && isWasteful(child, parent, router, project.config.prices),
  }));
}

function runningOf({ payload, router }: RoutingEvent): Running | undefined {
  const recorded = findInTail(asText(payload.transcript_path), router.running.mark, router.running.of);
  const model = asText(payload.model);
  return model && model !== recorded?.model ? { model, effort: undefined } : recorded;
}

function countsOf({ work, reasons }: Decision): Counter[] {
  const counts: Counter[] = [];
  if (work === "recurring_failure" || (work === "escalated" && reasons.includes("recurring_failure"))) {
    counts.push("retry_escalations");
  }
  if (reasons.includes("sensitive_not_cheap")) counts.push("sensitivity_denials");
  if (reasons.some((reason) => reason.startsWith("classifier_"))) counts.push("fallbacks");
  return counts;
}
