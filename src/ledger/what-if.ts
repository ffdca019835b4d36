/**
 * Shared code of the levers that choose a weaker model or effort. The logs can price that change, but not judge its
 * quality.
 */
import { nameModelKey, readModelKey } from "../config/model-settings.ts";
import { type Client, type ClientWith, loadCapabilities, modelId } from "../core/client.ts";
import type { SharedConfig } from "../core/config.ts";
import { estimateTokens, scaleStatedCost } from "../core/cost.ts";
import type { Aside, Conversation, Ledger, Thread } from "../core/ledger.ts";
import { changeThreads, copyRequest } from "../core/ledger.ts";
import type { ModelSetting } from "../core/model-settings.ts";
import { type Prices, priceOf } from "../core/prices.ts";
import { memoized } from "../lib/memoize.ts";
import type { Advisor, AdvisorInput, Proposal } from "./advisor.ts";
import type { EstimateRange } from "./capabilities.ts";

/** The share of requests that a weaker model is assumed to add to the same work. The figures are not measured. */
export const EXTRA_WORK: EstimateRange = { low: 0.5, expected: 0.15, high: 0 };
/** The share of its output that a request is assumed to lose at a lower effort. The figures are not measured. */
export const OUTPUT_CUT: EstimateRange = { low: 0, expected: 0.25, high: 0.5 };

/** An advisor that moves an actor's requests from dearer models to the client's middle one. */
export async function loadModelAdvisor(
  setting: "model" | "subagent_model",
  actor: Thread["actor"],
  words: string,
  clients: Client[],
): Promise<Advisor<SharedConfig>> {
  const able = await loadCapabilities(clients, "modelSettings");
  const isReached = (thread: Thread, { id }: Client): boolean => {
    const agents = actor === "worker" ? able.find((one) => one.id === id)?.modelSettings.subagents : undefined;
    return thread.actor === actor && (agents?.includes(thread.steps[0]?.agent ?? "") ?? true);
  };
  const move = (ledger: Ledger, { client, config }: AdvisorInput<SharedConfig>, extraWork: number): Ledger => {
    const name = readModelKey(config, setting, client);
    return name
      ? changeThreads(ledger, (thread, { prices }) =>
          isReached(thread, client) ? moveThread(thread, modelId(client, name), extraWork, prices) : thread,
        )
      : ledger;
  };
  return {
    stage: "requests",
    simulateBaseline: (ledger, input) => move(ledger, input, 0),
    propose(history, input) {
      const client = able.find(({ id }) => id === input.client.id);
      if (!client) return [];
      const { findMiddleModel, middleModel: usual } = client.modelSettings;
      const middleModel = findMiddleModel
        ? findMiddleModel((input.summaries ?? history).map(({ setup }) => setup))
        : usual;
      if (!middleModel) return [];
      const model = modelId(client, middleModel);
      const wouldMove = ({ threads, prices }: Conversation): boolean =>
        threads.some((one) => isReached(one, client) && one.steps.some((step) => isDearer(step.model, model, prices)));
      const chosen = client.modelSettings.findChosen(setting, input.env);
      if (!history.some(wouldMove) || (chosen && isDearer(model, modelId(client, `${chosen.value}`), undefined)))
        return [];
      return proposeSetting(setting, middleModel, client, input, {
        change: `Run ${words} on ${middleModel}`,
        caveat: "A weaker model may do worse work, and the logs cannot show that.",
        assumption: `It needs ${100 * EXTRA_WORK.expected}% more requests for the same work (${100 * EXTRA_WORK.high} to ${100 * EXTRA_WORK.low}%).`,
      });
    },
    simulate: (ledger, input, scenario) => move(ledger, input, EXTRA_WORK[scenario]),
  };
}

/** Proposes a value for a model setting, unless the client has no such setting or the config already has a value. */
export function proposeSetting(
  setting: ModelSetting,
  value: string,
  client: ClientWith<"modelSettings">,
  { config, env }: AdvisorInput<SharedConfig>,
  words: Omit<Proposal<SharedConfig>, "values">,
): Proposal<SharedConfig>[] {
  const place = client.modelSettings.locate(setting, env);
  const chosen = client.modelSettings.findChosen(setting, env);
  if (!place || readModelKey(config, setting, client) || chosen?.value === value) return [];
  return [
    {
      ...words,
      values: { [nameModelKey(setting, client)]: value },
      manualStep: "flag" in place ? `${client.executable} ${place.flag} ${value}` : undefined,
      obstacle: chosen && `${chosen.source} sets it to ${chosen.value}`,
      isReplaceable: chosen?.isReplaceable,
    },
  ];
}

function moveThread(thread: Thread, model: string, extraWork: number, prices: Prices | undefined): Thread {
  const isMovable = memoized((own: string) => isDearer(own, model, prices));
  let isMoved = false;
  const move = <Request extends Aside>(request: Request): Request => {
    if (!isMovable(request.model)) return request;
    isMoved = true;
    return moveRequest(request, model, extraWork, prices);
  };
  const [steps, asides] = [thread.steps.map(move), thread.asides.map(move)];
  return isMoved ? { ...thread, steps, asides } : thread;
}

/** The request on another model. Its `count` grows by the extra work, and by the tokens that the other tokenizer adds. */
export function moveRequest<Request extends Aside>(
  request: Request,
  model: string,
  extraWork: number,
  prices: Prices | undefined,
): Request {
  const growth = ((1 + extraWork) * estimateTokens(1, model)) / estimateTokens(1, request.model);
  const moved = copyRequest(request);
  moved.model = model;
  moved.count = (request.count ?? 1) * Math.max(1, growth);
  if (request.terms?.tier) moved.terms = { ...request.terms, tier: undefined };
  return scaleStatedCost(moved, request, prices);
}

export function isDearer(model: string, other: string, prices: Prices | undefined): boolean {
  return (priceOf(model, prices)?.output ?? 0) > (priceOf(other, prices)?.output ?? Infinity);
}

/** The first effort that a request's body names. Providers put it in different places, under one name. */
export function readEffort(body: unknown): string | undefined {
  return /"effort":"(\w+)"/.exec(JSON.stringify(body))?.[1];
}
