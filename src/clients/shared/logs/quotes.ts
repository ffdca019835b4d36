/** Prices for a client that reaches many providers, and logs what each request cost by a catalogue of its own. */
import type { UsageRecord } from "../../../core/logs.ts";
import { findEntry } from "../../../core/price-list.ts";
import type { BillingTerms } from "../../../core/prices.ts";

const LOCAL_PROVIDER = /^(ollama|lm[_-]?studio|llama[.-]?cpp|vllm)$/i;
/** These providers serve open models at prices of their own, where our list has the maker's. */
const HOST =
  /^(alibaba|amazon-bedrock|azure|baseten|cerebras|cloudflare|deepinfra|fireworks|groq|huggingface|nebius|opencode|openrouter|together|vercel)/;
const CLOSED_MODEL = /^(claude|gemini|grok|gpt-\d|o\d)/;
/** The providers and the model names for which a cost of zero means that the request was free. */
const FREE = /^opencode |[:-]free$/;
const QUOTED: BillingTerms = { isQuoted: true };

/** A model on the user's own machine keeps its provider's name, by which the price list knows not to price it. */
export function nameModel(provider: string | undefined, model: string): string {
  return provider && LOCAL_PROVIDER.test(provider) ? `${provider}/${model}` : model;
}

/**
 * Gives a request the client's cost, where our list has no price for it or only another seller's. A cost of zero is
 * mostly what a client logs when it knows no price. A reader that calls this must add `hashTable()` to its identity.
 */
export function addQuote(record: UsageRecord, provider: string | undefined, usd: number | undefined): void {
  if (usd === undefined || (usd === 0 && !FREE.test(`${provider} ${record.model}`))) return;
  const { id, prices } = findEntry(record.model);
  if (prices.length > 0 && (CLOSED_MODEL.test(id) || !HOST.test(provider ?? ""))) return;
  record.billedUsd = usd;
  record.terms = record.terms ? { ...record.terms, ...QUOTED } : QUOTED;
}
