/** Requests added up, and priced. */
import { type Static, Type } from "@sinclair/typebox";
import type { UsageRecord } from "../core/logs.ts";
import { costOfRequest, type Prices } from "../core/prices.ts";

const Count = Type.Integer({ minimum: 0 });

export const SpendRowSchema = Type.Object({
  day: Type.String(),
  client: Type.String(),
  model: Type.String(),
  actor: Type.String(),
  requests: Count,
  input_tokens: Count,
  cache_write_tokens: Count,
  cache_read_tokens: Count,
  output_tokens: Count,
  /** The cost of the requests that have a price. Null if there are requests and none has a price. */
  cost_usd: Type.Union([Type.Number({ minimum: 0 }), Type.Null()]),
  unpriced_requests: Count,
});

export type SpendRow = Static<typeof SpendRowSchema>;
export type Dimension = "day" | "client" | "model" | "actor";
export type Spend = Omit<SpendRow, Dimension>;

export function spendOf(records: UsageRecord[], prices: Prices | undefined): Spend {
  const spend = startSpend();
  for (const record of records) addToSpend(spend, record, prices);
  return finishSpend(spend);
}

export function totalOf(rows: Spend[]): Spend {
  const spend = startSpend();
  for (const row of rows) {
    spend.requests += row.requests;
    spend.input_tokens += row.input_tokens;
    spend.cache_write_tokens += row.cache_write_tokens;
    spend.cache_read_tokens += row.cache_read_tokens;
    spend.output_tokens += row.output_tokens;
    spend.cost_usd = (spend.cost_usd ?? 0) + (row.cost_usd ?? 0);
    spend.unpriced_requests += row.unpriced_requests;
  }
  return finishSpend(spend);
}

export function startSpend(): Spend {
  return {
    requests: 0,
    input_tokens: 0,
    cache_write_tokens: 0,
    cache_read_tokens: 0,
    output_tokens: 0,
    cost_usd: 0,
    unpriced_requests: 0,
  };
}

export function addToSpend(spend: Spend, record: UsageRecord, prices: Prices | undefined): void {
  const { tokens, requests = 1 } = record;
  const cost = costOfRequest(record, prices);
  spend.requests += requests;
  spend.input_tokens += tokens.input;
  spend.cache_write_tokens += tokens.cacheWrite;
  spend.cache_read_tokens += tokens.cacheRead;
  spend.output_tokens += tokens.output;
  if (cost !== undefined) spend.cost_usd = (spend.cost_usd ?? 0) + cost;
  else spend.unpriced_requests += requests;
}

/** Marks the cost as unknown if no request has a price. */
export function finishSpend<Row extends Spend>(spend: Row): Row {
  return spend.requests > 0 && spend.unpriced_requests === spend.requests ? { ...spend, cost_usd: null } : spend;
}

/** One row for each day, client, model and actor. */
export function mergeSpendRows(rows: SpendRow[]): SpendRow[] {
  return spendBy(rows, "day", "client", "model", "actor");
}

/** Adds up the rows by these dimensions, and sorts the result by them. */
export function spendBy<D extends Dimension>(rows: SpendRow[], ...dimensions: D[]): (Pick<SpendRow, D> & Spend)[] {
  const groups = Map.groupBy(rows, (row) => dimensions.map((dimension) => row[dimension]).join("\0"));
  return [...groups.keys()].sort().map((key) => {
    const members = groups.get(key) as [SpendRow, ...SpendRow[]];
    const names: Partial<SpendRow> = {};
    for (const dimension of dimensions) names[dimension] = members[0][dimension];
    return Object.assign(names as Pick<SpendRow, D>, totalOf(members));
  });
}
