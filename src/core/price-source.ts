/** Reads the prices of `@pydantic/genai-prices` into our terms. Only the build runs this. */
import { findProvider, type MatchLogic, type ModelInfo, type ModelPrice } from "@pydantic/genai-prices";
import type { Price } from "./config.ts";
import { splitModelId } from "./model-id.ts";

/** A model's prices, the oldest first. Each but the last ends at `until`, in milliseconds since 1970. */
export type PriceHistory = (Price & { until?: number })[];

/**
 * Reads a provider's models by plain id. If several share one, an exact id wins over a dated id, and that over an
 * alias.
 */
export function readProvider(providerId: string): Map<string, PriceHistory> {
  const models = findProvider({ providerId })?.models;
  if (!models) throw new Error(`The source of prices has no provider ${providerId}`);
  const isPlain = ({ id }: ModelInfo): boolean => splitModelId(id).id === id.toLowerCase();
  const named = [
    ...[...models.filter(isPlain), ...models].map((model) => [model.id, model] as const),
    ...models.flatMap((model) => listExactNames(model.match).map((name) => [name, model] as const)),
  ];
  const histories = new Map<string, PriceHistory>();
  for (const [name, model] of named) {
    const history = readHistory(model);
    if (history) histories.getOrInsert(splitModelId(name).id, history);
  }
  return histories;
}

/** Lists a model's exact names. The source's partial matches are skipped, as they would misprice new models. */
function listExactNames(match: MatchLogic): string[] {
  if ("or" in match) return match.or.flatMap(listExactNames);
  return "equals" in match ? [match.equals] : [];
}

/** Undefined for a model that is not billed by text in and text out. */
function readHistory(model: ModelInfo): PriceHistory | undefined {
  const all = Array.isArray(model.prices) ? model.prices : [{ prices: model.prices }];
  // The source cannot say since when, or on which weekdays, its prices by time of day hold. Our corrections say that.
  const dated = all.filter(({ constraint }) => constraint?.type !== "time_of_date");
  const tiers = readTiers(model, dated.at(-1)?.prices ?? {});
  const history = dated.flatMap(({ prices }, index) => {
    const [price, next] = [readPrice(prices), dated[index + 1]?.constraint];
    return price
      ? [{ ...price, tiers, until: next?.type === "start_date" ? Date.parse(next.start_date) : undefined }]
      : [];
  });
  return history.length === dated.length ? history : undefined;
}

function readPrice(rates: ModelPrice): Price | undefined {
  const [input, output] = [readRate(rates.input_mtok), readRate(rates.output_mtok)];
  if (!input || !output || Object.keys(rates).some((key) => /^output_(audio|image|video)/.test(key))) return undefined;
  const [longInput, longOutput] = [rates.input_mtok, rates.output_mtok].map((rate) =>
    typeof rate === "object" ? rate.tiers[0] : undefined,
  );
  const searches = readRate(rates.web_searches_kcount);
  return {
    input,
    output,
    cache_read: readRate(rates.cache_read_mtok) ?? input,
    cache_write: readRate(rates.cache_write_mtok) ?? input,
    cache_write_1h: readRate(rates.cache_write_1h_mtok),
    long: longInput && { above: longInput.start, input: longInput.price, output: longOutput?.price ?? output },
    web_search: searches && searches / 1000,
  };
}

/** The source gives a service tier's rates in full. We keep what they are as a multiple of today's standard rate. */
function readTiers({ price_variants = [] }: ModelInfo, standard: ModelPrice): Price["tiers"] {
  const tiers = price_variants.flatMap(({ when, prices }) => {
    const [tier, factor] = [
      when.service_tier ?? when.processing,
      Number(readRate(prices.input_mtok)) / Number(readRate(standard.input_mtok)),
    ];
    return tier && factor ? [[tier, Number(factor.toFixed(3))]] : [];
  });
  return tiers.length > 0 ? Object.fromEntries(tiers) : undefined;
}

function readRate(rate: ModelPrice[string]): number | undefined {
  return typeof rate === "object" ? rate.base : rate;
}
