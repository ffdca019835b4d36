/** A user's prompt: decide, store, log and advise. */
import type { Effect, PromptEvent } from "../../core/event.ts";
import { firstError } from "../../core/project.ts";
import { shortHash } from "../../lib/text.ts";
import { composeAdvice, composeNotices } from "./advice.ts";
import { verifyModels } from "./catalogue.ts";
import {
  addToThread,
  advise,
  hashTold,
  identifyEvent,
  isShadow,
  needsAdvice,
  type RoutingContext,
  routesMainThread,
} from "./context.ts";
import { decideRoute, type RouteDecision, type RoutingFacts } from "./decide.ts";
import { readSignals, type Signals } from "./prompt/signals.ts";
import { readPin, touchPin, writePin } from "./store.ts";
import type { CounterName, TurnDecision } from "./thread.ts";

export async function routePrompt(
  { prompt, turnId }: PromptEvent,
  context: RoutingContext,
): Promise<Effect | Effect[] | undefined> {
  const { client: router, project, env, stateDir, conversation } = context;
  const signals = readSignals(prompt);
  // The key is salted with the turn's id, which is not stored, so a short prompt cannot be guessed from it.
  const key = identifyEvent(turnId, prompt);
  const isNotice = signals.idle === "task_notice";
  // Adding this entry ends the last turn's assignments, whatever happens next.
  const thread = addToThread(context, { kind: isNotice ? "notice" : "prompt", key, turn: turnId && shortHash(turnId) });
  if (thread.duplicate) return undefined;
  const mainThread = routesMainThread(context) ? await import("./main-thread/on-prompt.ts") : undefined;
  if (signals.idle && signals.controls.length === 0) return mainThread?.prepareTurn(context, signals).effect;

  const problem = firstError(project);
  if (problem) {
    const cause = [problem.key, problem.cause].filter(Boolean).join(": ");
    return declineRouting(context, signals, "invalid_config", `the config is invalid (${cause})`);
  }
  const models = await verifyModels(router, project, env, { keep: true });
  if (typeof models === "string") {
    return declineRouting(context, signals, "models_unverified", `its models cannot be verified (${models})`);
  }

  const pin = readPin(stateDir, conversation);
  // The transcript matters only to a prompt about the last turn or a failure.
  const transcript = signals.move && (await import("./transcript.ts"));
  const goesOn = signals.move === "follow_up" || signals.move === "correction";
  const facts = {
    signals,
    models,
    config: project.config.routing,
    pin,
    steersMainThread: Boolean(mainThread && router.routing.mainThread),
    retryEscalations: thread.counters.retry_escalations,
    lastTurn: thread.lastTurn ?? (goesOn ? transcript?.recoverLastTurn(context) : undefined),
    failedCalls: transcript?.countFailedCalls(context),
  };
  const ruled = decideRoute(facts);
  const decision = ruled.open && !isShadow(context) ? await withClassifier(context, prompt, facts) : ruled;
  if (decision.pin !== pin) writePin(stateDir, conversation, decision.pin);
  else if (pin) touchPin(stateDir, conversation);
  const { effect, isEnforced } = mainThread?.prepareTurn(context, signals, decision) ?? {};
  if (effect?.kind === "hold_prompt") return effect;
  return [(await applyDecision(context, decision, key, thread.told, isEnforced)) ?? [], effect ?? []].flat();
}

/**
 * Stores a decision, and then advises the model. `heard` has the hashes of the last turn's advice, which is not
 * repeated.
 */
async function applyDecision(
  context: RoutingContext,
  decision: RouteDecision,
  key: string,
  heard: string[] = [],
  isEnforced = false,
): Promise<Effect | undefined> {
  const { client: router } = context;
  const hasChildren = decision.children.length > 0;
  const running = decision.pin || hasChildren ? (await import("./transcript.ts")).findRunningModel(context) : undefined;
  const { route, work, profile, budget, reasons, children, lastTurn } = decision;
  const nonce = identifyEvent();
  const assignments = hasChildren
    ? (await import("./children.ts")).assignChildren(context, decision, nonce, running)
    : [];
  const decided: TurnDecision = { route, work, profile, budget, assignments };
  const labels = Object.fromEntries(assignments.map(({ name }, index) => [name, children[index]?.label]));
  const advice = needsAdvice(context, decided) ? composeAdvice(decided, decision.pin, router, labels) : "";
  const notices = composeNotices(decision, router, running, isEnforced);
  // An error answers a request of this turn, so it is shown however often it comes.
  const isNew = (text: string): boolean => decision.errors.includes(text) || !heard.includes(hashTold(text));
  // Assignments last for one turn, so advice that names them is not remembered as heard.
  const standing = assignments.length > 0 ? notices : [advice, ...notices];
  const told = advice && !isShadow(context) ? standing.map(hashTold) : undefined;
  addToThread(context, {
    kind: "decision",
    key: nonce,
    prompt: key,
    decided,
    lastTurn,
    told,
    counts: countDecision(decision),
  });
  if (route !== "passthrough") {
    context.log({
      outcome: `${isShadow(context) ? "would_" : ""}route_${route}`,
      rule: reasons.join(","),
      details: { work: profile && work, model: profile?.model, effort: profile?.effort, children: children.length },
    });
  }
  return advise(context, isNew(advice) ? advice : "", notices, notices.filter(isNew));
}

/** Keeps the work in the parent. It says why once per thread, and again whenever that discards a change of pin. */
function declineRouting(context: RoutingContext, { controls }: Signals, rule: string, why: string): Effect | undefined {
  const isAboutPin = controls.some(({ kind }) => kind === "pin" || kind === "unpin");
  if (addToThread(context, { kind: "once", key: rule }).duplicate && !isAboutPin) return undefined;
  context.log({ outcome: "degraded", rule, text: `routing: ${why}` });
  return advise(context, "Keep the work in the parent.", [
    `Nothing is routed, because ${why}. Run: token-optimizer doctor`,
  ]);
}

async function withClassifier(context: RoutingContext, prompt: string, facts: RoutingFacts): Promise<RouteDecision> {
  const { consultClassifier, buildLogLine } = await import("./classifier.ts");
  const consultation = await consultClassifier(prompt, facts, context.event.transcript, context.env);
  context.log(buildLogLine(consultation));
  return decideRoute({ ...facts, verdict: consultation.verdict });
}

function countDecision({ work, reasons }: RouteDecision): CounterName[] {
  const counts: CounterName[] = [];
  // A follow-up inherits the work of a recurring failure, and is not one more of them.
  const recurs =
    reasons.includes("recurring_failure") || (work === "recurring_failure" && reasons.includes("classifier"));
  if (recurs && (work === "recurring_failure" || work === "escalated")) counts.push("retry_escalations");
  if (reasons.includes("sensitive_not_cheap")) counts.push("sensitivity_denials");
  if (reasons.some((reason) => reason.startsWith("classifier_"))) counts.push("fallbacks");
  return counts;
}
