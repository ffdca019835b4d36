/** What a limit's windows need of one conversation: when each request was made, and what it counted for. */
import { type Conversation, listRequests } from "../core/ledger.ts";
import type { LimitReading } from "../core/limits.ts";
import { measureReadsFree } from "../core/meters.ts";
import { costOfRequest, plainId, ratesOfRequest } from "../core/prices.ts";
import { type CauseId, chargeConversation } from "./causes.ts";
import { type Spend, spendBy } from "./spend.ts";
import { type ConversationTotals, toSpendRow } from "./totals.ts";

/** The columns have a row for each dated request, oldest first. */
export interface Timeline {
  times: Float64Array;
  /** What each request counts for under the `usd` meter, and under `reads_free`. NaN for an unpriced request. */
  usd: Float64Array;
  readsFree: Float64Array;
  /** Indexes into `models`, which are plain ids. */
  modelIndexes: Uint16Array;
  models: string[];
  readings: LimitReading[];
}

/** The rows of a timeline from `first` to `last`, both included. With a `scope`, only those of the models that it names. */
export interface Stretch {
  first: number;
  last: number;
  scope: string | undefined;
}

export interface StretchTotals {
  models: (Spend & { model: string })[];
  /** USD for each cause. Empty where no request has a price. */
  causes: Partial<Record<CauseId, number>>;
  /** What each model and cause counts for under the `reads_free` meter. It is computed only for that meter. */
  readsFree?: Weights;
}

export type Weights = Record<"models" | "causes", Record<string, number>>;

export function makeTimeline(conversation: Conversation, readings: LimitReading[]): Timeline {
  const { prices } = conversation;
  const requests = listRequests(conversation)
    .filter(({ time }) => !Number.isNaN(time))
    .sort((a, b) => a.time - b.time);
  const { length } = requests;
  const [times, usd, readsFree] = [new Float64Array(length), new Float64Array(length), new Float64Array(length)];
  const modelIndexes = new Uint16Array(length);
  const indexes = new Map<string, number>();
  for (const [row, request] of requests.entries()) {
    const { input, cacheWrite, output } = request.tokens;
    const rates = ratesOfRequest(request, prices);
    times[row] = request.time;
    usd[row] = costOfRequest(request, prices) ?? Number.NaN;
    readsFree[row] = rates ? measureReadsFree(rates, input + cacheWrite, output) : Number.NaN;
    modelIndexes[row] = indexes.getOrInsert(request.model, indexes.size);
  }
  return { times, usd, readsFree, modelIndexes, models: Array.from(indexes.keys(), plainId), readings };
}

/** Whether a limit with this scope counts a model's requests. */
export function isInScope(model: string, scope: string | undefined): boolean {
  return scope === undefined || model.toLowerCase().includes(scope);
}

export function condenseTotals(client: string, { rows, causes }: ConversationTotals): StretchTotals {
  const byCause: StretchTotals["causes"] = {};
  for (const [cause, , usd] of causes.isPriced ? causes.parts : []) byCause[cause] = (byCause[cause] ?? 0) + usd;
  const spend = rows.map((row) => toSpendRow(client, row));
  return { models: spendBy(spend, "model"), causes: byCause };
}

export function weighReadsFree(conversation: Conversation): Weights {
  const { models, readsFree, modelIndexes } = makeTimeline(conversation, []);
  const weights: Weights = { models: {}, causes: {} };
  const add = (totals: Record<string, number>, name: string, amount: number): void => {
    totals[name] = (totals[name] ?? 0) + amount;
  };
  for (const [row, amount] of readsFree.entries())
    if (amount > 0) add(weights.models, models[modelIndexes[row] as number] as string, amount);
  chargeConversation(conversation, true, ({ cause }, amount) => add(weights.causes, cause, amount), "reads_free");
  return weights;
}
