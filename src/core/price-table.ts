/** Makes the price table at build time: the source's prices, with the corrections of `assets/prices.json` on top. */
import corrections from "../../assets/prices.json";
import type { Price } from "./config.ts";
import { type PriceHistory, readProvider } from "./price-source.ts";

export interface ListedModel {
  prices: PriceHistory;
  /** From `since` on, the price is multiplied in these hours of UTC, Monday to Friday. */
  peak?: { since: number; hours: number[]; factor: number };
  /** Set for a model with no published price: the models whose prices stand in for it. */
  standIns?: string[];
}

/** A correction's rates replace the source's, and null removes one. `earlier` lists what differed before a date. */
type Correction = { [Key in keyof Price]?: Price[Key] | null } & {
  peak?: { since: string; hours: number[]; factor: number };
  earlier?: (Partial<Price> & { until: string })[];
};

/**
 * The table as text, which a hook call searches for the one line that it needs. A line has the ids that share a price,
 * each between spaces, then a tab and their `ListedModel` as JSON. This is called as a macro.
 */
export function packPrices(): string {
  const byPrice = Map.groupBy(buildPriceTable(), ([, model]) => JSON.stringify(model));
  return [...byPrice].map(([json, models]) => ` ${models.map(([id]) => id).join(" ")} \t${json}\n`).join("");
}

export function buildPriceTable(): Map<string, ListedModel> {
  const table = new Map<string, ListedModel>();
  const own: Record<string, Correction> = corrections.models;
  const leftOut = new RegExp(Object.values(corrections.left_out).join("|"));
  for (const { ids, provider, terms } of corrections.makers) {
    const isTheirs = (id: string): boolean => new RegExp(`^(${ids})[\\w.-]*$`).test(id) && !leftOut.test(id);
    const source = readProvider(provider);
    for (const id of new Set([...Object.keys(own), ...source.keys()].filter(isTheirs))) {
      table.set(id, correctModel(id, source.get(id), terms, own[id]));
    }
  }
  const lost = Object.keys(own).find((id) => !table.has(id));
  if (lost) throw new Error(`assets/prices.json: ${lost} belongs to no maker`);

  const findModel = (id: string): ListedModel => {
    const model = table.get(id);
    if (!model) throw new Error(`assets/prices.json: ${id} has no price`);
    return model;
  };
  for (const [alias, id] of Object.entries(corrections.aliases)) table.set(alias, findModel(id));
  for (const [id, periods] of Object.entries(corrections.estimates)) {
    const prices = periods.flatMap(({ model, until }: { model: string; until?: string }) =>
      findModel(model)
        .prices.slice(-1)
        .map((price) => ({ ...price, until: until ? Date.parse(until) : undefined })),
    );
    table.set(id, { prices, standIns: periods.map(({ model }) => model) });
  }
  return table;
}

/** A maker's `terms` fill in what the source lacks. */
function correctModel(
  id: string,
  source: PriceHistory | undefined,
  terms: Partial<Price> = {},
  correction: Correction = {},
): ListedModel {
  const { earlier, peak, ...changes } = correction;
  const correct = (price: Partial<PriceHistory[number]>): PriceHistory[number] => {
    const tiers = changes.tiers !== null && { ...terms.tiers, ...price.tiers, ...changes.tiers };
    const parts = [terms, price, changes, { tiers: tiers && Object.keys(tiers).length > 0 ? tiers : null }];
    const stated = parts.flatMap(Object.entries).filter(([, value]) => value !== undefined);
    const merged = Object.fromEntries([...new Map(stated)].filter(([, value]) => value !== null));
    const { input, output, cache_read = input, cache_write = input, ...rest } = merged;
    if (input === undefined || output === undefined) throw new Error(`assets/prices.json: ${id} lacks a rate`);
    return { input, output, cache_read, cache_write, ...rest };
  };
  const today = correct(source?.at(-1) ?? {});
  const before =
    earlier?.map((change) => ({ ...today, ...change, until: Date.parse(change.until) })) ??
    source?.slice(0, -1).map(correct) ??
    [];
  return { prices: [...before, today], peak: peak && { ...peak, since: Date.parse(peak.since) } };
}
