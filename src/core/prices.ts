import { date } from "../../assets/prices.json";
import type { Price } from "./config.ts";
import { packPrices } from "./price-table.ts" with { type: "macro" };
import type { ListedPrice } from "./price-table.ts";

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
}

/** USD a token. */
export type Rates = Tokens;
export type Prices = Record<string, Price>;

export const PRICES_DATE: string = date;

/** A user's own price holds on every tier that neither it nor the list says more about. */
const FLAT_TIERS = { fast: 1, ultrafast: 1, priority: 1, flex: 1, batch: 1 };

interface ParsedModel {
  id: string;
  /** The geography of a Bedrock inference profile, unless it is global. */
  region: string | undefined;
  listed: Price | undefined;
  /** The list price before a time, if it was different. */
  earlier: { until: number; price: Price } | undefined;
}
const parsedModels = new Map<string, ParsedModel>();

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
  if (request.billedUsd !== undefined) return request.billedUsd;
  const rates = ratesOfRequest(request, overrides);
  if (!rates) return undefined;
  const searches = request.terms?.webSearches;
  if (!searches) return costAt(request.tokens, rates);
  const fee = findPrice(request, overrides)?.web_search;
  return fee === undefined ? undefined : costAt(request.tokens, rates) + searches * fee;
}

/** The token rates of a request on its day and its terms. They leave out web searches and `billedUsd`. */
export function ratesOfRequest(request: Billable, overrides?: Prices): Rates | undefined {
  const price = findPrice(request, overrides);
  if (!price) return undefined;
  const { terms, model } = request;
  let factor = 1;
  if (terms?.tier) factor *= price.tiers?.[terms.tier] ?? Number.NaN;
  if (terms?.residency) factor *= price.residency ?? Number.NaN;
  if (parseModel(model).region) factor *= price.regional ?? Number.NaN;
  if (Number.isNaN(factor)) return undefined;
  // A total of many requests says nothing about the size of any one prompt.
  return ratesAt(price, request.purpose === "unitemised" ? 0 : promptSize(request.tokens), factor);
}

/** The config's price, else the list price. There is no nearest match: a model that is in neither is unpriced. */
export function priceOf(model: string, overrides?: Prices): Price | undefined {
  return ownPriceOf(model, overrides) ?? parseModel(model).listed;
}

/** A model's id without what providers add: a path or region before it, a date, version or window size after it. */
export function plainId(model: string): string {
  return parseModel(model).id;
}

function findPrice({ model, time = Number.NaN }: Billable, overrides?: Prices): Price | undefined {
  const { region, listed, earlier } = parseModel(model);
  const own = ownPriceOf(model, overrides);
  if (own) {
    const { residency = 1, web_search = 0 } = listed ?? {};
    return { residency, web_search, regional: 1, ...own, tiers: { ...FLAT_TIERS, ...listed?.tiers, ...own.tiers } };
  }
  // GovCloud has rates of its own, which the list does not hold.
  if (region === "us-gov") return undefined;
  return earlier && time < earlier.until ? earlier.price : listed;
}

function ownPriceOf(model: string, overrides?: Prices): Price | undefined {
  return overrides && (lookUp(overrides, model.toLowerCase()) ?? lookUp(overrides, plainId(model)));
}

function lookUp<T>(entries: Record<string, T>, id: string): T | undefined {
  return Object.hasOwn(entries, id) ? entries[id] : undefined;
}

function parseModel(model: string): ParsedModel {
  const known = parsedModels.get(model);
  if (known) return known;
  const list = packPrices();
  // Most ids are listed as they stand, which spares a hook call the compiling of the patterns for the others.
  const { id, region } = Object.hasOwn(list, model) ? { id: model, region: undefined } : splitModelId(model);
  const { price: listed, earlier: change }: Partial<ListedPrice> = JSON.parse(lookUp(list, id) ?? "{}");
  const earlier = listed && change && { until: Date.parse(change.until), price: { ...listed, ...change.price } };
  const parsed = { id, region, listed, earlier };
  parsedModels.set(model, parsed);
  return parsed;
}

function splitModelId(model: string): Pick<ParsedModel, "id" | "region"> {
  const name = model
    .trim()
    .toLowerCase()
    .replace(/^.*\/|\[\w+\]$/g, "");
  const [prefix = "", region] = /^(?:([a-z-]+)\.)?(?:anthropic|openai)(?:\.|--)|^databricks-/.exec(name) ?? [];
  let id = name
    .slice(prefix.length)
    .replace(/:(thinking|beta|nitro|floor)$/, "")
    .replace(/(-v\d(?=@))?([-@](\d{8}|\d{4}-\d\d-\d\d|latest|default|preview))?(-v\d(:\d)?)?$/, "");
  if (id.startsWith("claude-")) {
    // From version 4 on the family comes before the number, but some gateways keep the older order.
    id = id.replaceAll(".", "-").replace(/-0$|-1m$/, "");
    id = id.replace(/^claude-([4-9](?:-\d)?)-([a-z]+)$/, "claude-$2-$1");
  }
  return { id, region: region === "global" ? undefined : region };
}

/** Past the long-context limit the whole request is dearer, its cache rates in step with its input. */
export function ratesAt(price: Price, promptTokens: number, factor = 1): Rates {
  const { input, output } = price.long && promptTokens > price.long.above ? price.long : price;
  const scale = ((price.input > 0 ? input / price.input : 1) * factor) / 1e6;
  return {
    input: (input * factor) / 1e6,
    cacheWrite: price.cache_write * scale,
    cacheWrite1h: (price.cache_write_1h ?? price.cache_write) * scale,
    cacheRead: price.cache_read * scale,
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
