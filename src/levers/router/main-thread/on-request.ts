/** The main thread's part in the mod: gives each request what the prompt hook has stored for its turn. */
import { LIFETIME_MILLISECONDS } from "../../../core/conversation-state.ts";
import { cachingOf, estimateTokens } from "../../../core/cost.ts";
import type { Effect, ModEvent, RequestFacts } from "../../../core/event.ts";
import { contextAfter, plainId } from "../../../core/prices.ts";
import { shortHash } from "../../../lib/text.ts";
import { findLastRequest, findLastStart, isCompactedSince } from "../../../store/last-request.ts";
import { OPENING } from "../advice.ts";
import type { RoutingContext } from "../context.ts";
import type { SteeringReason } from "./choose.ts";
import {
  chooseSteering,
  FAILURES_BEFORE_RAISING,
  findModelId,
  isOfFamily,
  ROOM_TOKENS,
  type Steering,
  type SteeringFacts,
} from "./choose.ts";
import { findLevel } from "./level.ts";
import { readSteeringState, type SteeringState, writeSteeringState } from "./state.ts";

type RequestEvent = ModEvent & RequestFacts;

const CAUSES: Partial<Record<SteeringReason, string>> = {
  pin: "pinned",
  choice: "as you asked",
  talk: "its cache is warm",
};

/** The nudge does not mention the change of effort, which is not the model's concern. */
const NUDGE = "Go on with the task.";

/**
 * A mod's event uses the user's config, in which routing can be off while the repository has it on. So a turn is
 * steered only if the prompt hook has stored a demand for it.
 */
export async function steerMainThread(event: ModEvent, context: RoutingContext): Promise<Effect[]> {
  const level = findLevel(context);
  const mainThread = level !== "off" && (await context.client.routing.mainThread?.());
  if (!mainThread) return [];
  if (event.kind !== "request") return [{ kind: "follow", events: ["request"] }];
  const stored = readSteeringState(context);
  const named = event.state.model;
  if (!stored || !named) return [];

  const isStale = event.index === 0 && stored.turn !== shortHash(event.turnId ?? "");
  const state: SteeringState = isStale ? { ...stored, demand: { basis: "own" } } : stored;
  const { demand, steering: before = {} } = state;
  const { chosen, justChosen } = event;
  // What the user chose before the prompt that set a pin does not overrule it.
  const overruled = state.overruled
    ? { model: state.overruled.model || justChosen.model, effort: state.overruled.effort || justChosen.effort }
    : { model: false, effort: false };
  const terms = mainThread.readTerms(context.env[context.client.hooks.projectVariable ?? ""] ?? event.cwd, context.env);
  const launched = mainThread.readLaunch(context.env);
  const byHand = { model: chosen.model || launched.model, effort: chosen.effort || launched.effort };
  // A resumed client continues on the model that answered last, even if that model was our choice.
  const isInherited = named === stored.models?.named || (before.model && isOfFamily(named, before.model, terms));
  const own = (!byHand.model && isInherited && stored.models?.own) || named;
  const facts: SteeringFacts = {
    level,
    demand,
    own: { model: own, effort: event.effort },
    fixed: demand.basis === "pin" ? overruled : byHand,
    steeredTo: before.model,
    goesBadly: Boolean(state.wentBadly) || event.failures.length >= FAILURES_BEFORE_RAISING,
    cannotNudge: event.cannotNudge,
    context: measureContext(event, context),
    terms,
    prices: context.project.config.prices,
  };
  const steering = chooseSteering(facts);
  writeSteeringState(context, {
    ...state,
    steering,
    models: { named, own },
    overruled,
    isWaiting: false,
    wentBadly: facts.goesBadly,
  });

  const isInTurn = event.index > 0;
  const changesEffort = steering.effort !== before.effort;
  const isSteered = Boolean(steering.model ?? steering.effort);
  const isNews = changesEffort || steering.model !== before.model || (isSteered && !isInTurn);
  const steer: Effect = {
    kind: "steer",
    model: steering.model ?? (own === named ? undefined : own),
    effort: steering.effort,
    untilTokens: steering.model && facts.context.tokens <= ROOM_TOKENS ? ROOM_TOKENS : undefined,
    nudge: isInTurn && changesEffort && terms.keepsCache(findModelId(steering.model, facts)) ? NUDGE : undefined,
  };
  return isNews ? [steer, announceSteering(context, steering, facts)] : isSteered || own !== named ? [steer] : [];
}

/**
 * Measures the context. After a resume the client knows nothing of the cache, so its state is read from the transcript.
 */
function measureContext(event: RequestEvent, { client }: RoutingContext): SteeringFacts["context"] {
  const { contextTokens = 0, cache, model = "" } = event.state;
  const format = client.hooks.transcript;
  const last = format && findLastRequest(event, format);
  const caching = cache?.lifetime ?? (last && cachingOf(last.tokens) === "5m" ? "5m" : "1h");
  if (event.index > 0) return { tokens: event.sentTokens ?? contextTokens, isCold: false, caching };

  const promptTokens = estimateTokens(event.prompt.length, model);
  // A conversation with a context and no transcript to read is taken to be warm.
  if (!format || !last || isCompactedSince(event, format, last.time)) {
    const tokens = Math.max(last ? 0 : contextTokens, client.routing.childStartTokens) + promptTokens;
    return { tokens, isCold: Boolean(last) || contextTokens === 0, caching };
  }
  const expiresAt = Math.max(
    cache?.expiresAt ?? 0,
    findLastStart(event, format, last) + LIFETIME_MILLISECONDS[caching],
  );
  return { tokens: contextAfter(last.tokens) + promptTokens, isCold: expiresAt <= Date.now(), caching };
}

/** Logs what runs, and tells the user. */
function announceSteering({ log }: RoutingContext, steering: Steering, facts: SteeringFacts): Effect {
  const { own, demand, goesBadly } = facts;
  const [model, effort] = [plainId(findModelId(steering.model, facts)), steering.effort ?? own.effort];
  const spell = (...parts: (string | undefined)[]): string => parts.filter(Boolean).join("/");
  const isSteered = Boolean(steering.model ?? steering.effort);
  const rule = isSteered ? demand.basis : goesBadly ? "failures" : "own";
  log({ outcome: isSteered ? "main_steered" : "main_restored", rule, details: { work: demand.work, model, effort } });
  const cause = CAUSES[demand.basis] ?? demand.work;
  const text = isSteered
    ? `This turn runs on ${spell(model, effort)} (${cause}), in place of ${spell(plainId(own.model), own.effort)}.`
    : `Back on your own ${spell(model, effort)}${goesBadly ? ", after repeated failures" : ""}.`;
  return { kind: "tell", toUser: `${OPENING} ${text}` };
}
