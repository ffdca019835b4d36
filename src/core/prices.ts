import table from "../../assets/prices.json";
import type { Price } from "./config.ts";

/** Tokens by billing unit. The four units do not overlap. */
export interface Tokens {
  input: number;
  cacheWrite: number;
  cacheRead: number;
  output: number;
  /** The part of `cacheWrite` that is kept for an hour. */
  cacheWrite1h: number;
}

/** The terms of one request that change its price. An absent one is the standard. */
export interface BillingTerms {
  tier?: "fast" | "priority" | "flex" | "batch";
  /** The region that inference was kept in, such as `us`. */
  residency?: string;
  webSearches?: number;
}

/** USD a token. */
export type Rates = Tokens;
export type Prices = Record<string, Price>;

export const PRICES_DATE: string = table.date;
const LIST: Prices = table.models;

/** The config's price, else the list price. There is no nearest match: a model that is in neither is unpriced. */
export function priceOf(model: string, overrides: Prices = {}): Price | undefined {
  const find = (prices: Prices, id: string): Price | undefined => (Object.hasOwn(prices, id) ? prices[id] : undefined);
  const id = plainId(model);
  return find(overrides, model.toLowerCase()) ?? find(overrides, id) ?? find(LIST, id);
}

/** A model's id without what providers add: a path or region before it, a date, version or window size after it. */
export function plainId(model: string): string {
  if (Object.hasOwn(LIST, model)) return model;
  const id = model
    .toLowerCase()
    .replace(/^.*\/|\[\w+\]$/g, "")
    .replace(/^([a-z-]+\.)?(anthropic|openai)\./, "")
    .replace(/([-@](\d{8}|\d{4}-\d\d-\d\d|latest))?(-v\d(:\d)?)?$/, "");
  return id.startsWith("claude-") ? id.replaceAll(".", "-").replace(/-0$/, "") : id;
}

/** Past the long-context limit the whole request is dearer, its cache rates in step with its input. */
export function ratesAt(price: Price, promptTokens: number): Rates {
  const { input, output } = price.long && promptTokens > price.long.above ? price.long : price;
  const scale = (price.input > 0 ? input / price.input : 1) / 1e6;
  return {
    input: input / 1e6,
    cacheWrite: price.cache_write * scale,
    cacheWrite1h: (price.cache_write_1h ?? price.cache_write) * scale,
    cacheRead: price.cache_read * scale,
    output: output / 1e6,
  };
}

export function promptSize({ input, cacheWrite, cacheRead }: Tokens): number {
  return input + cacheWrite + cacheRead;
}

/** The size of the conversation once a request has been answered. */
export function contextAfter(tokens: Tokens): number {
  return promptSize(tokens) + tokens.output;
}

export function costAt(tokens: Tokens, rates: Rates): number {
  const { input, cacheWrite, cacheWrite1h, cacheRead, output } = tokens;
  const writes = (cacheWrite - cacheWrite1h) * rates.cacheWrite + cacheWrite1h * rates.cacheWrite1h;
  return input * rates.input + writes + cacheRead * rates.cacheRead + output * rates.output;
}
