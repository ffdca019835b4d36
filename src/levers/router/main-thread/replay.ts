/** A logged main thread as it would have gone under the live decision, with all that the router adds. */
import { LIFETIME_MILLISECONDS } from "../../../core/conversation-state.ts";
import { type Caching, cachingOf, reviseRequest } from "../../../core/cost.ts";
import type { Aside, ContextItem, Step, Thread } from "../../../core/ledger.ts";
import { type Prices, promptSize } from "../../../core/prices.ts";
import type { Scenario } from "../../../ledger/capabilities.ts";
import { resizeContext } from "../../../ledger/replay/resize.ts";
import { EXTRA_WORK, isDearer, moveRequest, OUTPUT_CUT } from "../../../ledger/what-if.ts";
import type { SteeringTerms } from "../capability.ts";
import type { RouterConfig } from "../config.ts";
import { chooseTierModel, type Models } from "../models.ts";
import { findPrompt, readRouteNote } from "../notes.ts";
import {
  chooseSteering,
  type Demand,
  FAILURES_BEFORE_RAISING,
  findModelId,
  ROOM_TOKENS,
  rankEffort,
  type Steering,
} from "./choose.ts";

export interface RouterReplayInput {
  config: RouterConfig;
  models: Models;
  terms: SteeringTerms;
  cannotNudge?: boolean;
  scenario: Scenario;
}

/** Assumed sizes, in tokens. Every classifier call is taken to end in advice, and nothing to be saved by following it. */
const SKILL_LISTING = 50;
const ADVICE = 150;
const NUDGE = 120;
const CLASSIFIER_INPUT = 1000;
const CLASSIFIER_OUTPUT = 300;

const NOTHING_FIXED = { model: false, effort: false };
/** The scenario that saves least by lowering an effort also pays most for raising it. */
const OPPOSITE: Record<Scenario, Scenario> = { low: "high", expected: "expected", high: "low" };

export function replayRouting(thread: Thread, replay: RouterReplayInput, prices: Prices | undefined): Thread {
  const { config, terms, cannotNudge, scenario } = replay;
  const growth = new Map<number, number>();
  const addTokens = (index: number, tokens: number): unknown => growth.set(index, (growth.get(index) ?? 0) + tokens);
  const added: Aside[] = [];
  let demand: Demand = { basis: "own" };
  let steering: Steering = {};
  let caching: Caching = "5m";
  let failures = 0;
  let goesBadly = false;

  const steps = thread.steps.map((logged, index) => {
    const previous = thread.steps[index - 1] ?? thread.earlier.at(-1);
    const prompt = findPrompt(logged, previous);
    const before = steering;
    const own = { model: logged.model, effort: logged.effort };
    const tokens = promptSize(logged.tokens);
    if (logged.tokens.cacheWrite > 0) caching = cachingOf(logged.tokens);
    if (logged.opening) addTokens(index, SKILL_LISTING);
    const failed = prompt ? 0 : (previous?.added.filter((item) => item.failed).length ?? 0);
    failures = prompt ? 0 : failures + failed;
    if (prompt) {
      demand = readDemand(prompt, replay);
      goesBadly &&= Boolean(demand.followsUp);
      const call = findClassifierCall(prompt, logged, replay);
      if (call) added.push(call);
      if (call || readRouteNote(prompt).hasControl) addTokens(index, ADVICE);
    }
    goesBadly ||= failures >= FAILURES_BEFORE_RAISING;
    if (prompt || failed > 0 || (before.model && tokens > ROOM_TOKENS)) {
      const idle = logged.time - (previous?.time ?? 0);
      const isCold = Boolean(
        prompt && (logged.opening || idle > LIFETIME_MILLISECONDS[caching === "1h" ? "1h" : "5m"]),
      );
      const [level, context] = [config.main_thread, { tokens, isCold, caching }];
      const steeredTo = before.model;
      steering = chooseSteering({
        level,
        demand,
        own,
        fixed: NOTHING_FIXED,
        steeredTo,
        goesBadly,
        cannotNudge,
        context,
        terms,
        prices,
      });
      if (!prompt && steering.effort !== before.effort) addTokens(index, NUDGE);
    }

    let step = logged;
    if (steering.effort) {
      const output = step.tokens.output * scaleOutput(own.effort, steering.effort, scenario);
      addTokens(index, output - step.tokens.output);
      step = reviseRequest(step, { effort: steering.effort, tokens: { ...step.tokens, output } }, prices);
    }
    if (steering.model) {
      const model = findModelId(steering.model, { own, terms });
      const extraWork = isDearer(own.model, model, prices) ? EXTRA_WORK[scenario] : 0;
      step = { ...moveRequest(step, model, extraWork, prices), isRerouted: true };
    }
    return steering.model === before.model ? step : loseCache(step, caching, prices);
  });
  return { ...thread, steps: resizeContext(steps, growth, prices), asides: thread.asides.concat(added) };
}

function readDemand(prompt: ContextItem, { config, models }: RouterReplayInput): Demand {
  const { basis, work, followsUp } = readRouteNote(prompt);
  if (!work) return { basis };
  const { tier, effort } = config.routing.profiles[work];
  return { basis, work, followsUp, ...chooseTierModel(tier, effort, models) };
}

/**
 * Returns the classifier call that a prompt would have caused. Its answer is not known, so the rules' route is kept.
 */
function findClassifierCall(
  prompt: ContextItem,
  { id, time }: Step,
  { config, models, terms }: RouterReplayInput,
): Aside | undefined {
  const { enabled, min_prompt_bytes: least, max_prompt_bytes: most } = config.routing.smart_classifier;
  const { isSettled, uncertain } = readRouteNote(prompt);
  if (!enabled || isSettled || prompt.characters < least || !(config.routing.dynamic_agents || uncertain))
    return undefined;
  const input = CLASSIFIER_INPUT + prompt.tokens * Math.min(1, most / prompt.characters);
  const tokens = { input, cacheWrite: 0, cacheWrite1h: 0, cacheRead: 0, output: CLASSIFIER_OUTPUT };
  const model = terms.findId(models.tiers.low) ?? models.tiers.low;
  return { id, time, model, tokens, actor: "worker", purpose: "fallback" };
}

function scaleOutput(own: string | undefined, effort: string, scenario: Scenario): number {
  const levels = rankEffort(effort) - rankEffort(own);
  return levels < 0 ? 1 - OUTPUT_CUT[scenario] : (1 + OUTPUT_CUT[OPPOSITE[scenario]]) ** levels;
}

/** Rebills a step as a cache miss. Each model has its own cache, and none is assumed to be left from earlier use. */
function loseCache(step: Step, caching: Caching, prices: Prices | undefined): Step {
  const cacheWrite = step.tokens.cacheWrite + step.tokens.cacheRead;
  const tokens = { ...step.tokens, cacheRead: 0, cacheWrite, cacheWrite1h: caching === "1h" ? cacheWrite : 0 };
  return reviseRequest(step, { tokens, missReason: "model_switch" }, prices);
}
