import table from "../../assets/prices.json";
import type { Price } from "./config.ts";

export interface ListedPrice {
  price: Price;
  /** The parts of the price that were different before a date. */
  earlier?: { until: string; price: Partial<Price> };
}

/** Each model's `ListedPrice` as JSON. This is called as a macro, so that a hook call parses only what it prices. */
export function packPrices(): Record<string, string> {
  const changes: Record<string, ListedPrice["earlier"]> = table.earlier;
  return Object.fromEntries(
    Object.entries(table.models).map(([id, price]) => [id, JSON.stringify({ price, earlier: changes[id] })]),
  );
}
