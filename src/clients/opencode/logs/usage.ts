/** OpenCode's figures for a request, in the ledger's terms. */
import type { ClientSetup, UsageRecord } from "../../../core/logs.ts";
import { findEntry } from "../../../core/price-list.ts";
import type { BillingTerms, Tokens } from "../../../core/prices.ts";
import { memoized } from "../../../lib/memoize.ts";
import { asAmount, asFields } from "../../../lib/values.ts";
import { nameModel } from "../../shared/logs/quotes.ts";

/** Which tokens the version that began a session may have counted twice. */
export interface DoubleCounting {
  /** `output` may include `reasoning`. */
  repeatsReasoning: boolean;
  /** `input` includes the cache reads, except on Anthropic's API and on Bedrock. */
  repeatsReads: boolean;
}

/** The figures as they were logged. */
export const DISJOINT: DoubleCounting = { repeatsReasoning: false, repeatsReads: false };

/** The providers for which OpenCode logs a cost of zero when the user has a plan. */
const PLAN_PROVIDER = /^(anthropic|openai)|(coding|token)-plan|for-coding/;
/** The models whose makers' APIs leave reasoning out of the output. */
const REASONS_APART = /gemini|grok/;

/** Each bound is the first version on npm that is known to count the tokens once. */
export const findCounting = memoized((version: string): DoubleCounting => {
  // A preview's version is 0.0.0 with its channel and date.
  const isBefore = (bound: string): boolean => Bun.semver.satisfies(version, `>0.0.0 <${bound}`);
  return { repeatsReasoning: isBefore("1.14.34"), repeatsReads: isBefore("1.0.98") };
});

/** A session can be resumed by a later version than its own, so a row's `total` has the last word. */
export function countTokens(logged: unknown, counting = DISJOINT, provider = "", model = ""): Tokens {
  const own = asFields(logged);
  const { read, write } = asFields(own.cache);
  const [cacheRead, cacheWrite] = [asAmount(read) ?? 0, asAmount(write) ?? 0];
  let [input, output] = [asAmount(own.input) ?? 0, asAmount(own.output) ?? 0];
  const total = counting === DISJOINT ? undefined : own.total;
  const reasoning = asAmount(own.reasoning) ?? 0;
  const isIncluded = total
    ? total === input + cacheRead + cacheWrite + output
    : counting.repeatsReasoning && !REASONS_APART.test(model);
  if (!isIncluded || reasoning > output) output += reasoning;
  if (counting.repeatsReads && !total && input >= cacheRead && !/anthropic|bedrock/.test(provider)) input -= cacheRead;
  return { input, cacheWrite, cacheWrite1h: 0, cacheRead, output };
}

/** OpenCode offers a model's faster tier as a model of its own, whose id ends in `-fast`. */
export const identifyModel = memoized((provider: string | undefined) =>
  memoized((id: string): Pick<UsageRecord, "model" | "terms"> => {
    const model = nameModel(provider, id);
    const [, base = "", mode] = /^(.+)-(fast|ultrafast|flex)$/.exec(model) ?? [];
    const tiers = findEntry(model).prices.length === 0 ? findEntry(base).prices.at(-1)?.tiers : undefined;
    const tier = (mode === "fast" && !tiers?.fast ? "priority" : mode) as NonNullable<BillingTerms["tier"]>;
    return tiers?.[tier] ? { model: base, terms: { tier } } : { model };
  }),
);

export function findBilling(provider: string | undefined, usd: number | undefined): ClientSetup["billing"] {
  if (!provider || usd === undefined) return undefined;
  return usd > 0 ? "key" : PLAN_PROVIDER.test(provider) ? "subscription" : undefined;
}
