import { date } from "../../assets/prices.json";
import type { Price } from "./config.ts";
import { findEntry, findListPrice, findPeakFactor, hashTable } from "./price-list.ts";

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
  tier?: "fast" | "ultrafast" | "priority" | "flex" | "batch";
  /** The region that inference was kept in, such as `us`. */
  residency?: string;
  webSearches?: number;
  /** A cloud whose price depends on a region that the log does not name. */
  cloud?: "vertex";
  /** `billedUsd` is the client's own calculation, so a price in the config wins over it. */
  isQuoted?: boolean;
}

/** USD per token. */
export type Rates = Tokens;
/** A price that may state its cache rates for long prompts. If it does not, they rise in step with the input rate. */
export type FullPrice = Price & { long?: Partial<Pick<Price, "cache_read" | "cache_write" | "cache_write_1h">> };

/** What a client's own settings say about the prices that its user pays. */
export interface Contract {
  /** The rates that an organisation has agreed for a model. No tier or region adds to them. */
  findPrice(model: string): FullPrice | undefined;
  /** The factor for every cost, whether at agreed or at list rates. It replaces a region's premium. */
  multiplier: number | undefined;
  /** Whether the client sends a model's Vertex requests to one region, which costs more than the global endpoint. */
  isRegional(model: string): boolean;
  /** A text that differs between two contracts whenever their prices may. */
  key: string;
}

const CONTRACT = Symbol("contract");

/** The config's prices by model. They win over a contract, which wins over the list. */
export type Prices = Record<string, Price> & { [CONTRACT]?: Contract };

export const PRICES_DATE: string = date;

/** A user's own price applies to every tier for which neither that price nor the list gives a factor. */
const FLAT_TIERS = { fast: 1, ultrafast: 1, priority: 1, flex: 1, batch: 1 };

/** What a request's price depends on. A `UsageRecord` is one. */
export interface Billable {
  model: string;
  tokens: Tokens;
  time?: number;
  terms?: BillingTerms;
  billedUsd?: number;
  purpose?: string;
}

/** What a request cost in USD, or undefined if its model or one of its terms has no known price. */
export function costOfRequest(request: Billable, overrides?: Prices): number | undefined {
  const { billedUsd, terms, model } = request;
  if (billedUsd !== undefined && !(terms?.isQuoted && findOwnPrice(model, overrides))) return billedUsd;
  const rates = ratesOfRequest(request, overrides);
  if (!rates) return undefined;
  const searches = terms?.webSearches;
  if (!searches) return costAt(request.tokens, rates);
  const fee = findPrice(request, overrides)?.web_search;
  return fee === undefined ? undefined : costAt(request.tokens, rates) + searches * fee;
}

/** Returns a request's token rates, given its date and its terms. They leave out web searches and `billedUsd`. */
export function ratesOfRequest(request: Billable, overrides?: Prices): Rates | undefined {
  const price = findPrice(request, overrides);
  if (!price) return undefined;
  const { terms, model } = request;
  let factor = 1;
  if (terms?.tier) factor *= price.tiers?.[terms.tier] ?? Number.NaN;
  if (terms?.residency) factor *= price.residency ?? Number.NaN;
  const isRegional = findEntry(model).region || (terms?.cloud && overrides?.[CONTRACT]?.isRegional(model));
  if (isRegional) factor *= price.regional ?? Number.NaN;
  if (Number.isNaN(factor)) return undefined;
  // A total of many requests says nothing about the size of any one prompt.
  return ratesAt(price, request.purpose === "unitemised" ? 0 : promptSize(request.tokens), factor);
}

/**
 * The config's price, else the contract's, else the list's. There is no nearest match: a model that is in none of them
 * is unpriced.
 */
export function priceOf(model: string, overrides?: Prices): Price | undefined {
  return findOwnPrice(model, overrides) ?? applyContract(model, findListPrice(findEntry(model)), overrides);
}

export function withContract(prices: Prices | undefined, contract: Contract | undefined): Prices | undefined {
  return contract ? { ...prices, [CONTRACT]: contract } : prices;
}

/** A text that changes whenever the list, the config's prices or the contract does. */
export function identifyPrices(prices: Prices | undefined): string {
  return JSON.stringify([hashTable(), prices, prices?.[CONTRACT]?.key]);
}

/** A model's id without what providers add: a path or region before it, a date, version or window size after it. */
export function plainId(model: string): string {
  return findEntry(model).id;
}

/** For a model with no published price, the models whose list prices are used as an estimate. */
export function findStandIns(model: string): string[] | undefined {
  return findEntry(model).standIns;
}

function findPrice({ model, time }: Billable, overrides?: Prices): Price | undefined {
  const entry = findEntry(model);
  const own = findOwnPrice(model, overrides);
  if (own) {
    const { residency = 1, web_search = 0, tiers } = findListPrice(entry) ?? {};
    return { residency, web_search, regional: 1, ...own, tiers: { ...FLAT_TIERS, ...tiers, ...own.tiers } };
  }
  // GovCloud has rates of its own, which the list does not hold.
  const listed = entry.region === "us-gov" ? undefined : findListPrice(entry, time);
  return applyContract(model, listed && scalePrice(listed, findPeakFactor(entry, time)), overrides);
}

function applyContract(model: string, listed: Price | undefined, overrides?: Prices): Price | undefined {
  const contract = overrides?.[CONTRACT];
  if (!contract) return listed;
  const agreed = contract.findPrice(model);
  const price = agreed
    ? { ...agreed, tiers: FLAT_TIERS, residency: 1, regional: 1, web_search: listed?.web_search ?? 0 }
    : listed;
  return price && contract.multiplier ? scalePrice({ ...price, regional: 1 }, contract.multiplier) : price;
}

function scalePrice(price: Price, factor: number): Price {
  if (factor === 1) return price;
  const scale = <Part extends Partial<Price>>(part: Part): Part => {
    const scaled = { ...part };
    for (const key of ["input", "output", "cache_read", "cache_write", "cache_write_1h", "web_search"] as const) {
      const rate = part[key];
      if (rate) scaled[key] = rate * factor;
    }
    return scaled;
  };
  return { ...scale(price), long: price.long && scale(price.long) };
}

function findOwnPrice(model: string, overrides?: Prices): Price | undefined {
  return overrides && (lookUp(overrides, model.toLowerCase()) ?? lookUp(overrides, plainId(model)));
}

function lookUp<T>(entries: Record<string, T>, id: string): T | undefined {
  return Object.hasOwn(entries, id) ? entries[id] : undefined;
}

/** Past the long-context limit the whole request is dearer. */
export function ratesAt(price: FullPrice, promptTokens: number, factor = 1): Rates {
  const long = price.long && promptTokens > price.long.above ? price.long : undefined;
  const { input, output } = long ?? price;
  const step = price.input > 0 ? input / price.input : 1;
  return {
    input: (input * factor) / 1e6,
    cacheWrite: (long?.cache_write ?? price.cache_write * step) * (factor / 1e6),
    cacheWrite1h: (long?.cache_write_1h ?? (price.cache_write_1h ?? price.cache_write) * step) * (factor / 1e6),
    cacheRead: (long?.cache_read ?? price.cache_read * step) * (factor / 1e6),
    output: (output * factor) / 1e6,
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
