/** Requests added up, and priced. */
import { type Static, Type } from "@sinclair/typebox";
import { sum } from "../statistics.ts";
import { costAt, type Prices, plainId, priceOf, promptSize, type Rates, ratesAt } from "./prices.ts";
import type { Conversation } from "./scan.ts";
import type { UsageRecord } from "./types.ts";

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
  /** Of the requests that have a price. Null if there are requests and none has. */
  cost_usd: Type.Union([Type.Number({ minimum: 0 }), Type.Null()]),
  unpriced_requests: Count,
});

export type SpendRow = Static<typeof SpendRowSchema>;
export type Dimension = "day" | "client" | "model" | "actor";
export type Spend = Omit<SpendRow, Dimension>;

/** A request's rates, or undefined if its model is unpriced. */
export type Pricer = (record: UsageRecord) => Rates | undefined;

export function pricerFor(prices: Prices | undefined): Pricer {
  const priceFor = memoized((model) => priceOf(model, prices));
  return (record) => {
    const price = priceFor(record.model);
    return price && ratesAt(price, promptSize(record));
  };
}

export function spendOf(records: UsageRecord[], pricer: Pricer): Spend {
  const costs = records.flatMap((record) => {
    const rates = pricer(record);
    return rates ? [costAt(record, rates)] : [];
  });
  return {
    requests: records.length,
    input_tokens: sum(records.map(({ input }) => input)),
    cache_write_tokens: sum(records.map(({ cacheWrite }) => cacheWrite)),
    cache_read_tokens: sum(records.map(({ cacheRead }) => cacheRead)),
    output_tokens: sum(records.map(({ output }) => output)),
    cost_usd: costs.length === 0 && records.length > 0 ? null : sum(costs),
    unpriced_requests: records.length - costs.length,
  };
}

export function totalOf(rows: Spend[]): Spend {
  const total = (key: keyof Spend): number => sum(rows.map((row) => row[key] ?? 0));
  const [requests, unpriced] = [total("requests"), total("unpriced_requests")];
  return {
    requests,
    input_tokens: total("input_tokens"),
    cache_write_tokens: total("cache_write_tokens"),
    cache_read_tokens: total("cache_read_tokens"),
    output_tokens: total("output_tokens"),
    cost_usd: unpriced > 0 && unpriced === requests ? null : total("cost_usd"),
    unpriced_requests: unpriced,
  };
}

/** One row for each day, client, model and actor. A model goes by its plain id, which holds no account or region. */
export function spendRows(conversations: Conversation[], pricer: Pricer): SpendRow[] {
  const idOf = memoized(plainId);
  const rows = conversations.flatMap(({ client, requests }) => {
    const groups = Map.groupBy(requests, ({ time, model, actor }) => `${dayOf(time)}\n${actor}\n${idOf(model)}`);
    return [...groups].map(([key, records]) => {
      const [day = "", actor = "", model = ""] = key.split("\n");
      return { day, client: client.adapter.id, model, actor, ...spendOf(records, pricer) };
    });
  });
  return spendBy(rows, "day", "client", "model", "actor");
}

/** Sorted by the dimensions. */
export function spendBy<D extends Dimension>(rows: SpendRow[], ...dimensions: D[]): (Pick<SpendRow, D> & Spend)[] {
  const groups = Map.groupBy(rows, (row) => JSON.stringify(dimensions.map((dimension) => [dimension, row[dimension]])));
  return [...groups]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(
      ([key, members]) =>
        ({ ...Object.fromEntries(JSON.parse(key)), ...totalOf(members) }) as Pick<SpendRow, D> & Spend,
    );
}

/** In local time, as people count their days. */
export function dayOf(time: number): string {
  if (Number.isNaN(time)) return "undated";
  return new Date(time - new Date(time).getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

function memoized<T>(compute: (key: string) => T): (key: string) => T {
  const known = new Map<string, T>();
  return (key) => (known.has(key) ? known : known.set(key, compute(key))).get(key) as T;
}
