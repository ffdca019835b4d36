/** What a report needs of one conversation. The history keeps it, so that a repeated report is a sum. */
import { type Aside, type Conversation, listRequests } from "../core/ledger.ts";
import { plainId, priceOf, promptSize } from "../core/prices.ts";
import { dayOf } from "../lib/local-time.ts";
import { type CauseTotals, sumCauses } from "./causes.ts";
import { addToSpend, finishSpend, type Spend, type SpendRow, startSpend } from "./spend.ts";
import { sumUses, type Uses } from "./uses.ts";

export interface ConversationTotals {
  /** The times of the conversation's first and last dated requests. Null if it has none. */
  start: number | null;
  end: number | null;
  /** The number of steps, which is a measure of how long the conversation takes to load. */
  steps: number;
  rows: TotalRow[];
  causes: CauseTotals;
  uses: Uses;
  /** Whether any request is not at a list price. */
  isRepriced: boolean;
}

/** A conversation's facts and totals, which are at hand without loading it. */
export interface Summary extends Omit<Conversation, "threads"> {
  totals: ConversationTotals;
}

/** The requests of one day that are alike. `model` is as it was logged. */
export interface TotalRow extends Spend, Pick<Aside, "model" | "actor" | "agent" | "purpose" | "isEstimated"> {
  day: string;
  /** The largest of `CONTEXT_SIZES` that their prompts reach. Null for spend that a log gives only as a total. */
  size: number | null;
}

export const CONTEXT_SIZES = [0, 50_000, 100_000, 200_000, 400_000];

export function sumConversation(conversation: Conversation): ConversationTotals {
  const { prices, threads } = conversation;
  const rows: TotalRow[] = [];
  let [start, end] = [Infinity, -Infinity];
  for (const request of listRequests(conversation)) {
    addToSpend(findRow(rows, request), request, prices);
    if (request.time < start) start = request.time;
    if (request.time > end) end = request.time;
  }
  return {
    start: start <= end ? start : null,
    end: start <= end ? end : null,
    steps: threads.reduce((count, { steps }) => count + steps.length, 0),
    rows: rows.map(finishSpend),
    causes: sumCauses(
      conversation,
      rows.some(({ requests, unpriced_requests }) => unpriced_requests < requests),
    ),
    uses: sumUses(threads),
    isRepriced: Boolean(prices) && rows.some(({ model }) => priceOf(model, prices) !== priceOf(model)),
  };
}

/** Converts a row, and names its model by the plain id, which holds no account or region. */
export function toSpendRow(client: string, row: TotalRow): SpendRow {
  const { day, model, actor, agent, purpose, isEstimated, size, ...spend } = row;
  return { day, client, model: plainId(model), actor, ...spend };
}

/** Finds a request's row, or adds one. The search starts from the end, since the latest rows match most often. */
function findRow(rows: TotalRow[], { time, model, actor, agent, purpose, isEstimated, tokens }: Aside): TotalRow {
  const day = dayOf(time);
  const size = purpose === "unitemised" ? null : findSize(promptSize(tokens));
  for (let index = rows.length - 1; index >= 0; index--) {
    const row = rows[index] as TotalRow;
    const isAlike = row.size === size && row.day === day && row.model === model && row.actor === actor;
    if (isAlike && row.agent === agent && row.purpose === purpose && row.isEstimated === isEstimated) return row;
  }
  const row = { day, model, actor, agent, purpose, isEstimated, size, ...startSpend() };
  rows.push(row);
  return row;
}

function findSize(tokens: number): number {
  let index = CONTEXT_SIZES.length - 1;
  while (index > 0 && (CONTEXT_SIZES[index] as number) > tokens) index--;
  return CONTEXT_SIZES[index] as number;
}
