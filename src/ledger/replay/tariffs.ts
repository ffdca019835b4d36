/** A request's prices in a form that holds for any size of prompt, so that a replay looks nothing up. */
import type { Aside } from "../../core/ledger.ts";
import { findEntry, findListPrice } from "../../core/price-list.ts";
import {
  costAt,
  costOfRequest,
  type Prices,
  priceOf,
  promptSize,
  type Rates,
  ratesOfRequest,
} from "../../core/prices.ts";

export interface Tariff {
  rates: Rates;
  /** The rates of a prompt of more than `longAbove` tokens. */
  longRates: Rates;
  longAbove: number;
  /** A model with no price has rates of zero, so it is left out of every amount. */
  isPriced: boolean;
  /** What the request was charged besides its tokens, such as for web searches. */
  fee: number;
}

const FREE: Rates = { input: 0, cacheWrite: 0, cacheWrite1h: 0, cacheRead: 0, output: 0 };
const UNPRICED: Tariff = { rates: FREE, longRates: FREE, longAbove: Infinity, isPriced: false, fee: 0 };
/** Prices change only on the hour. */
const HOUR_MILLISECONDS = 3_600_000;

/** Returns a function that finds a request's tariff. Consecutive requests on the same terms get the same object. */
export function createTariffFinder(prices: Prices | undefined): (request: Aside) => Tariff {
  let last: { request: Aside; tariff: Tariff } | undefined;
  return (request) => {
    if (!last || !hasSameTerms(request, last.request)) {
      const tariff = findListTariff(request, prices);
      last = { request, tariff: last && Bun.deepEquals(tariff, last.tariff) ? last.tariff : tariff };
    }
    const isPlain = request.billedUsd === undefined && !request.terms?.webSearches;
    return isPlain ? last.tariff : fitToBill(last.tariff, request, prices);
  };
}

export function chooseRates({ rates, longRates, longAbove }: Tariff, promptTokens: number): Rates {
  return promptTokens > longAbove ? longRates : rates;
}

function hasSameTerms(a: Aside, b: Aside): boolean {
  return (
    a.model === b.model &&
    (a.purpose === "unitemised") === (b.purpose === "unitemised") &&
    Math.floor(a.time / HOUR_MILLISECONDS) === Math.floor(b.time / HOUR_MILLISECONDS) &&
    a.terms?.tier === b.terms?.tier &&
    a.terms?.residency === b.terms?.residency &&
    a.terms?.cloud === b.terms?.cloud
  );
}

function findListTariff({ model, time, terms, purpose }: Aside, prices: Prices | undefined): Tariff {
  const findRates = (input: number): Rates | undefined =>
    ratesOfRequest({ model, time, terms, purpose, tokens: { ...FREE, input } }, prices);
  const [rates, longRates] = [findRates(0), findRates(Infinity)];
  if (!rates || !longRates) return UNPRICED;
  if (rates.input === longRates.input && rates.output === longRates.output)
    return { rates, longRates: rates, longAbove: Infinity, isPriced: true, fee: 0 };
  // A price step that today's list has dropped is found in the list of the request's own day.
  const step = priceOf(model, prices)?.long ?? findListPrice(findEntry(model), time)?.long;
  return { rates, longRates, longAbove: step?.above ?? Infinity, isPriced: true, fee: 0 };
}

/** Scales a tariff to the cost that the client stated, so that this cost changes as the list price does. */
function fitToBill(tariff: Tariff, request: Aside, prices: Prices | undefined): Tariff {
  const listed = costOfRequest({ ...request, billedUsd: undefined }, prices);
  if (!listed) return { ...UNPRICED, fee: request.billedUsd ?? 0 };
  const factor = (costOfRequest(request, prices) ?? listed) / listed;
  const scale = (rates: Rates): Rates => ({
    input: rates.input * factor,
    cacheWrite: rates.cacheWrite * factor,
    cacheWrite1h: rates.cacheWrite1h * factor,
    cacheRead: rates.cacheRead * factor,
    output: rates.output * factor,
  });
  const fee = factor * (listed - costAt(request.tokens, chooseRates(tariff, promptSize(request.tokens))));
  return { ...tariff, rates: scale(tariff.rates), longRates: scale(tariff.longRates), fee };
}
