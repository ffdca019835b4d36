/** Looks a model up in the embedded price table. */
import type { Price } from "./config.ts";
import { type ModelId, splitModelId } from "./model-id.ts";
import { packPrices } from "./price-table.ts" with { type: "macro" };
import type { ListedModel } from "./price-table.ts";

/** A model that is not listed has no prices. */
export type ListEntry = ModelId & ListedModel;

const entries = new Map<string, ListEntry>();

export function findEntry(model: string): ListEntry {
  const known = entries.get(model);
  if (known) return known;
  const entry = readEntry(model);
  entries.set(model, entry);
  return entry;
}

/** Returns the list price at a time, apart from peak hours. With no time, it returns the newest price. */
export function findListPrice({ prices }: ListEntry, time = Number.NaN): Price | undefined {
  for (const price of prices) if (price.until === undefined || time < price.until) return price;
  return undefined;
}

/** What the hour of a request multiplies its list price by. */
export function findPeakFactor({ peak }: ListEntry, time = Number.NaN): number {
  if (!peak || !(time >= peak.since)) return 1;
  const date = new Date(time);
  const isWeekday = date.getUTCDay() % 6 !== 0;
  return isWeekday && peak.hours.includes(date.getUTCHours()) ? peak.factor : 1;
}

export function hashTable(): string {
  return Bun.hash(readTable()).toString(36);
}

function readTable(): string {
  return packPrices();
}

function readEntry(model: string): ListEntry {
  // Most ids are listed as they stand, which spares a hook call the compiling of the patterns for the others.
  const exact = searchTable(model);
  if (exact) return { id: model, ...exact };
  const parts = splitModelId(model);
  return { ...parts, ...(searchVariants(model, parts.id) ?? { prices: [] }) };
}

function searchVariants(model: string, id: string): ListedModel | undefined {
  // A model on the user's own machine is not billed at its maker's prices.
  if (/^(ollama(_chat)?|lm[_-]?studio|llama[.-]?cpp|(hosted_)?vllm)\//i.test(model)) return undefined;
  const paid = id.replace(/[:-]free$/, "");
  // Some gateways allow no dot in a name, and write a version with a dash.
  const listed = searchTable(paid) ?? searchTable(paid.replace(/(?<=\d)-(?=\d(-|$))/, "."));
  return listed && paid !== id ? { prices: [{ input: 0, output: 0, cache_read: 0, cache_write: 0 }] } : listed;
}

function searchTable(id: string): ListedModel | undefined {
  const table = readTable();
  const found = id.includes(" ") ? -1 : table.indexOf(` ${id} `);
  if (found < 0) return undefined;
  const start = table.indexOf("\t", found);
  return JSON.parse(table.slice(start, table.indexOf("\n", start)));
}
