/** Packs requests into an export's runs, and cuts, prices and adds up runs. A run's causes always add up to its cost. */
import type { Aside, Conversation, Thread } from "../../core/ledger.ts";
import { listRequests } from "../../core/ledger.ts";
import { costOfRequest, type Prices, plainId } from "../../core/prices.ts";
import { type CauseId, chargeThreads, type Payment, splitCost, UNPAID } from "../../ledger/causes.ts";
import { type Spend, startSpend } from "../../ledger/spend.ts";
import { cutThread } from "../../ledger/threads.ts";
import { dayOf } from "../../lib/local-time.ts";
import { memoized } from "../../lib/memoize.ts";
import { sum } from "../../lib/statistics.ts";
import { findPartWords } from "../report/cause-words.ts";
import type { CauseCost, ExportedRequestKind, ExportedRun, RequestRow } from "./export-format.ts";

/** Returns the index of a kind of request in a source's `kinds`, and adds the kind if it is new. */
export type KindIndex = (kind: ExportedRequestKind) => number;

/** The indexes of fields in a `RequestRow`. */
export const [KEY, TIME, KIND, USD] = [0, 1, 2, 8] as const;
const UNEXPLAINED = "other.unexplained";
const POOLS = [0, 1, 2] as const;

/** A part that we have no words for is a name of the user's, so it is left out. */
const nameCause = memoized((cause: CauseId) =>
  memoized((part: string) => `${cause}.${findPartWords(cause, part) ? part : ""}`),
);

export function packRuns(conversation: Conversation, indexKind: KindIndex): ExportedRun[] {
  const { id, threads, prices } = conversation;
  const byDay = Map.groupBy(listRequests(conversation), ({ time }) => dayOf(time));
  return [...byDay].flatMap(([day, requests]) => {
    const isOnDay = ({ time }: Aside): boolean => dayOf(time) === day;
    const cut = byDay.size > 1 ? threads.flatMap((thread) => cutThread(thread, isOnDay)) : threads;
    return Array.from(
      Map.groupBy(requests, ({ model }) => plainId(model)),
      ([model, own]) => {
        const rows = own.map((request) => packRequest(request, id, prices, indexKind));
        return { day, model, requests: rows, causes: splitCauses(cut, new Set(own), prices, isPriced(rows)) };
      },
    );
  });
}

/** Hashes a request's facts to 48 bits. That is enough, since keys are compared only among one person's requests. */
export function makeKey(...facts: unknown[]): number {
  return Number(Bun.hash(facts.join(" ")) >> 16n);
}

/** Keeps some of a run's requests, and scales its causes with the cost. */
export function keepRequests(run: ExportedRun, isKept: (row: RequestRow) => boolean): ExportedRun {
  const requests = run.requests.filter(isKept);
  if (requests.length === run.requests.length) return run;
  const share = isPriced(run.requests)
    ? sumRowCosts(requests) / sumRowCosts(run.requests)
    : requests.length / run.requests.length;
  return { ...run, requests, causes: scaleCauses(run.causes, [share || 0, share || 0, share || 0]) };
}

/** Reprices a run. Each cause is scaled by the price of the kinds of token that it is made of. */
export function priceRun(run: ExportedRun, kinds: ExportedRequestKind[], prices: Prices): ExportedRun {
  const paid: CauseCost = [0, 0, 0];
  const requests = run.requests.map((row) => {
    const request = unpackRequest(row, run.model, kinds[row[KIND]] as ExportedRequestKind);
    const { read, prompt, output, fees } = splitCost(request, prices, true);
    paid[0] += read * request.tokens.cacheRead;
    paid[1] += prompt - read * request.tokens.cacheRead;
    paid[2] += output + fees;
    return row.with(USD, costOfRequest(request, prices) ?? null) as RequestRow;
  });
  const before = POOLS.map((pool) => sum(Object.values(run.causes).map((cost) => cost[pool])));
  const factors = POOLS.map((pool) => (before[pool] ? paid[pool] / before[pool] : 0));
  const causes = scaleCauses(run.causes, factors);
  // The cost of tokens that used to be free has no causes to scale, so it counts as unexplained.
  const rest = POOLS.map((pool) => (before[pool] ? (causes[UNEXPLAINED]?.[pool] ?? 0) : paid[pool])) as CauseCost;
  return { ...run, requests, causes: { ...causes, [UNEXPLAINED]: rest } };
}

export function isPriced(rows: RequestRow[]): boolean {
  return rows.some((row) => row[USD] !== null);
}

export function sumRowCosts(rows: RequestRow[]): number {
  let usd = 0;
  for (const row of rows) usd += row[USD] ?? 0;
  return usd;
}

/** Adds up requests. The cost is 0, and not null, if nothing has a price. */
export function sumRequests(rows: RequestRow[], kinds: ExportedRequestKind[]): Spend {
  const spend = startSpend();
  for (const row of rows) {
    const count = kinds[row[KIND]]?.requests ?? 1;
    spend.requests += count;
    spend.input_tokens += row[3];
    spend.cache_write_tokens += row[4];
    spend.cache_read_tokens += row[6];
    spend.output_tokens += row[7];
    if (row[USD] === null) spend.unpriced_requests += count;
  }
  return { ...spend, cost_usd: sumRowCosts(rows) };
}

function packRequest(
  request: Aside,
  conversation: string,
  prices: Prices | undefined,
  indexKind: KindIndex,
): RequestRow {
  const { id, time, actor, requests, purpose, isRemainder, isEstimated, billedUsd, terms, tokens } = request;
  const total = purpose === "unitemised" || isRemainder;
  const kind = indexKind({
    actor,
    requests,
    total: total || undefined,
    estimated: isEstimated || undefined,
    billed: billedUsd !== undefined || undefined,
    terms: terms && { tier: terms.tier, residency: terms.residency, webSearches: terms.webSearches },
  });
  const usd = costOfRequest(request, prices);
  const { input, cacheWrite, cacheWrite1h, cacheRead, output } = tokens;
  // A fork repeats its original's requests, so only a total's key depends on the conversation.
  const key = makeKey(id, time, total ? conversation : "");
  const cost = usd === undefined ? null : round(usd);
  return [key, Number.isNaN(time) ? null : time, kind, input, cacheWrite, cacheWrite1h, cacheRead, output, cost];
}

function unpackRequest(row: RequestRow, model: string, { total, billed, terms }: ExportedRequestKind): Aside {
  const [, time, , input, cacheWrite, cacheWrite1h, cacheRead, output, usd] = row;
  return {
    id: "",
    actor: "parent",
    model,
    time: time ?? Number.NaN,
    tokens: { input, cacheWrite, cacheWrite1h, cacheRead, output },
    terms: terms as Aside["terms"],
    purpose: total ? "unitemised" : undefined,
    billedUsd: billed ? (usd ?? undefined) : undefined,
  };
}

/**
 * Splits the cost of some requests by cause, and each cause into the three amounts of a `CauseCost`. The amount for
 * cache reads is the whole minus the other two.
 */
function splitCauses(
  threads: Thread[],
  own: Set<Aside>,
  prices: Prices | undefined,
  priced: boolean,
): ExportedRun["causes"] {
  const payments = new Map(Array.from(own, (request) => [request, splitCost(request, prices, priced)]));
  const pools: ((paid: Payment, request: Aside) => Payment)[] = [
    (paid) => paid,
    ({ fresh, prompt, read }, { tokens }) => ({ ...UNPAID, fresh, prompt: prompt - read * tokens.cacheRead }),
    ({ output, fees }) => ({ ...UNPAID, output, fees }),
  ];
  const costs = new Map<string, CauseCost>();
  for (const [pool, select] of pools.entries()) {
    const pay = (request: Aside): Payment => {
      const paid = payments.get(request);
      return paid ? select(paid, request) : UNPAID;
    };
    chargeThreads(threads, pay, ({ cause, part }, usd) => {
      if (!usd) return;
      const cost = costs.getOrInsertComputed(nameCause(cause)(part), () => [0, 0, 0]);
      cost[pool as 0] += usd;
    });
  }
  return Object.fromEntries(
    Array.from(costs, ([id, [all, fresh, output]]) => [
      id,
      [all - fresh - output, fresh, output].map(round) as CauseCost,
    ]),
  );
}

function scaleCauses(causes: ExportedRun["causes"], factors: number[]): ExportedRun["causes"] {
  const scale = (cost: CauseCost): CauseCost => cost.map((usd, pool) => usd * (factors[pool] ?? 0)) as CauseCost;
  return Object.fromEntries(Object.entries(causes).map(([id, cost]) => [id, scale(cost)]));
}

/** Drops the digits that are only the noise of arithmetic, which would double a file's size. */
function round(usd: number): number {
  return Math.round(usd * 1e12) / 1e12;
}
