/** Cuts a source to the merge's period, and reprices the models for which the merging user has their own price. */
import { type Prices, priceOf } from "../../core/prices.ts";
import type { TimeLimits } from "../../ledger/threads.ts";
import { findLocalTime } from "../../lib/local-time.ts";
import { sum } from "../../lib/statistics.ts";
import type { ExportedConversation, ExportedRequestKind, ExportSource, RequestRow } from "./export-format.ts";
import { keepRequests, priceRun, sumRowCosts, TIME } from "./runs.ts";

export interface MergeTerms extends TimeLimits {
  prices?: Prices;
}

/** Savings cannot be replayed from an export, so they are scaled in proportion to the cost that they are part of. */
export function cutSource(source: ExportSource, terms: MergeTerms): ExportSource {
  const { since = -Infinity, until = Infinity, prices } = terms;
  if (!isLimited(terms) && !prices) return source;
  const priced = source.conversations.map((one) => priceConversation(one, source.kinds, prices));
  const conversations = priced.flatMap((one) => cutConversation(one, terms));
  const findShare = (after: ExportedConversation[], limits: TimeLimits = {}): number =>
    divide(sumWithin(after, limits), sumWithin(source.conversations, limits));
  const months = source.months
    .filter((month) => month.since < until && month.until > since)
    .map((month) => {
      const share = findShare(conversations, month);
      const applied = month.applied
        .filter(({ applied_utc }) => Date.parse(applied_utc) < until)
        .map((row) => ({
          ...scaleAmounts(row, /^(predicted|realised)_saving_usd$/, share),
          conversations: Math.ceil(row.conversations * divide(share, findShare(priced, month))),
        }));
      return { since: Math.max(since, month.since), until: Math.min(until, month.until), applied };
    });
  const hasRequests = conversations.some(({ runs }) => runs.length > 0);
  const plan = hasRequests ? scalePlan(source.plan, findShare(conversations), findShare(priced)) : undefined;
  return { ...source, conversations, months, plan, until: source.until && Math.min(source.until, until) };
}

/** Scales a plan's amounts. A monthly saving is scaled by the prices, and not by the length of the period. */
export function scalePlan<Plan>(plan: Plan, costShare: number, priceFactor: number): Plan {
  return scaleAmounts(scaleAmounts(plan, /^(?!monthly_).*_usd$/, costShare), /^monthly_.*_usd$/, priceFactor);
}

/** Multiplies every number that is at or under a matching key. */
export function scaleAmounts<T>(data: T, keys: RegExp, factor: number, isUnder = false): T {
  if (factor === 1 || !data) return data;
  if (typeof data === "number") return (isUnder ? data * factor : data) as T;
  if (typeof data !== "object") return data;
  if (Array.isArray(data)) return data.map((one) => scaleAmounts(one, keys, factor, isUnder)) as T;
  return Object.fromEntries(
    Object.entries(data).map(([key, value]) => [key, scaleAmounts(value, keys, factor, isUnder || keys.test(key))]),
  ) as T;
}

export function hasOwnPrice(model: string, prices: Prices | undefined): prices is Prices {
  return prices !== undefined && priceOf(model, prices) !== priceOf(model);
}

export function isLimited({ since, until }: TimeLimits): boolean {
  return since !== undefined || until !== undefined;
}

/** Whether any part of a day is in the period. */
export function isDayWithin(day: string, limits: TimeLimits): boolean {
  const { since = -Infinity, until = Infinity } = limits;
  return !isLimited(limits) || (findLocalTime(day, "23:59") >= since && findLocalTime(day) < until);
}

/** Divides, and takes a share of nothing to be 1. */
export function divide(part: number, whole: number): number {
  return whole > 0 ? part / whole : 1;
}

function priceConversation(
  one: ExportedConversation,
  kinds: ExportedRequestKind[],
  prices?: Prices,
): ExportedConversation {
  if (!one.runs.some(({ model }) => hasOwnPrice(model, prices))) return one;
  const runs = one.runs.map((run) => (hasOwnPrice(run.model, prices) ? priceRun(run, kinds, prices) : run));
  const factor = divide(sumWithin([{ runs }], {}), sumWithin([one], {}));
  const levers = scaleAmounts(one.levers, /_usd$|^balance$/, factor);
  return { ...one, runs, own_prices: true, levers, member: scaleAmounts(one.member, /^usd$/, factor) };
}

/** Cuts a conversation to a period. Figures that are known only for all of it go to the period in which it starts. */
function cutConversation(one: ExportedConversation, limits: TimeLimits): ExportedConversation[] {
  if (!isLimited(limits)) return [one];
  const runs = one.runs
    .map((run) => keepRequests(run, (row) => isWithin(row, limits)))
    .filter((run) => run.requests[0]);
  const decisions = Object.entries(one.decisions ?? {}).filter(([day]) => isDayWithin(day, limits));
  if (runs.length + decisions.length === 0) return [];
  const isEarly = (row: RequestRow): boolean => (row[TIME] ?? Infinity) < (limits.since ?? -Infinity);
  const startsWithin = runs.length > 0 && !one.runs.some(({ requests }) => requests.some(isEarly));
  const cut = { ...one, runs, decisions: Object.fromEntries(decisions) };
  return [startsWithin ? cut : { ...cut, levers: undefined, member: undefined }];
}

function sumWithin(conversations: Pick<ExportedConversation, "runs">[], limits: TimeLimits): number {
  const select = (rows: RequestRow[]): RequestRow[] =>
    isLimited(limits) ? rows.filter((row) => isWithin(row, limits)) : rows;
  return sum(conversations.flatMap(({ runs }) => runs.map(({ requests }) => sumRowCosts(select(requests)))));
}

function isWithin(row: RequestRow, { since = -Infinity, until = Infinity }: TimeLimits): boolean {
  const time = row[TIME];
  return time !== null && time >= since && time < until;
}
