/**
 * Exports of version 1 have only totals by day, with no owner and no conversations. Two exports with exactly the same
 * tokens on a day are taken for copies of one history, and each day's fullest totals count.
 */
import { costOfRequest } from "../../core/prices.ts";
import { mergeSpendRows, type Spend, type SpendRow, totalOf } from "../../ledger/spend.ts";
import { packGroups, unpackGroups } from "../holdout/groups.ts";
import { FORMAT, type ReportSummary } from "../report/summary.ts";
import { divide, hasOwnPrice, isDayWithin, type MergeTerms, scaleAmounts, scalePlan } from "./cut-source.ts";
import type { AnySource } from "./export-file.ts";
import { KIND, sumRequests } from "./runs.ts";

const COUNTS = ["requests", "input_tokens", "cache_write_tokens", "cache_read_tokens", "output_tokens"] as const;

/** One history's fullest totals so far, by day, client, model and actor. */
interface HistoryTotals {
  label: string | undefined;
  name: string;
  rows: Map<string, SpendRow>;
}

export class DayCounter {
  private readonly histories = new Map<string, HistoryTotals>();

  /** Notes an export's totals. Returns what they add, and the name of an earlier export of the same history. */
  count(name: string, label: string | undefined, rows: SpendRow[]): { added: SpendRow[]; twin: string | undefined } {
    const marks = listFingerprints(rows);
    const found = new Set(marks.flatMap((mark) => this.histories.get(mark) ?? []));
    const twins = [...found].filter((one) => !label || !one.label || one.label === label);
    const own = twins[0] ?? { label, name, rows: new Map<string, SpendRow>() };
    for (const mark of marks) this.histories.set(mark, own);
    const added = rows.flatMap((row) => {
      const key = nameRow(row);
      const known = twins.flatMap((one) => one.rows.get(key) ?? []).sort((a, b) => b.requests - a.requests)[0];
      if (known && known.requests >= row.requests) return [];
      own.rows.set(key, row);
      return known ? subtractRow(row, known) : row;
    });
    return { added, twin: twins[0]?.name };
  }
}

/** A source's totals by the days of the machine that exported it. */
export function listDayRows(source: AnySource): SpendRow[] {
  if (source.origin === "version 1") return source.summary.spend ?? [];
  const { conversations, kinds } = source;
  const rows = conversations.flatMap(({ client, runs }) =>
    runs.flatMap(({ day, model, requests }) =>
      Array.from(
        Map.groupBy(requests, (row) => kinds[row[KIND]]?.actor ?? ""),
        ([actor, own]) => ({ day, client, model, actor, ...sumRequests(own, kinds) }),
      ),
    ),
  );
  return mergeSpendRows(rows);
}

export function listFingerprints(rows: SpendRow[]): string[] {
  return rows
    .filter(({ actor }) => actor === "parent")
    .map((row) => [nameRow(row), ...COUNTS.map((key) => row[key])].join());
}

/**
 * Cuts and reprices a version 1 export, keeping only `rows` of its spend. Its causes and its plan are scaled with its
 * cost. Its other totals have no day, so they are kept only if all of the spend is.
 */
export function cutOlderExport(summary: ReportSummary, rows: SpendRow[], terms: MergeTerms): ReportSummary {
  const spend = rows.filter(({ day }) => isDayWithin(day, terms)).map((row) => priceRow(row, terms));
  const all = summary.spend ?? [];
  const [before, after, priced] = [totalOf(all), totalOf(spend), totalOf(all.map((row) => priceRow(row, terms)))];
  const findShare = ({ cost_usd }: Spend): number => divide(cost_usd ?? 0, before.cost_usd ?? 0);
  const isWhole = after.requests === before.requests;
  const { causes, plans, people, groups, group_facts, ...rest } = summary;
  const members = isWhole ? unpackGroups([summary]) : [];
  const bare = { format: FORMAT, version: 1, prices_dates: summary.prices_dates, label: summary.label, decisions: {} };
  return {
    ...(isWhole ? scaleAmounts(rest, /_usd$|^balance$/, findShare(after)) : (bare as typeof rest)),
    spend: summary.spend && spend,
    causes: causes?.map((cause) => priceCause(cause, after)),
    plans: spend.length > 0 || isWhole ? scalePlan(plans, findShare(after), findShare(priced)) : undefined,
    people: isWhole ? scaleAmounts(people, /_usd$/, findShare(after)) : undefined,
    ...packGroups(scaleAmounts(members, /^usd$/, findShare(after))),
  };
}

function priceCause<Cause extends { share: number; parts?: { share: number }[] }>(cause: Cause, bill: Spend): Cause {
  const parts = cause.parts?.map((part) => priceCause(part, bill));
  return { ...cause, cost_usd: bill.cost_usd && cause.share * bill.cost_usd, ...(parts && { parts }) };
}

/** A day's totals say nothing of tiers, long prompts or the cache's lifetime, so they get the standard rates. */
function priceRow(row: SpendRow, { prices }: MergeTerms): SpendRow {
  if (!hasOwnPrice(row.model, prices)) return row;
  const {
    input_tokens: input,
    cache_write_tokens: cacheWrite,
    cache_read_tokens: cacheRead,
    output_tokens: output,
  } = row;
  const tokens = { input, cacheWrite, cacheWrite1h: 0, cacheRead, output };
  const usd = costOfRequest({ model: row.model, tokens, purpose: "unitemised" }, prices);
  return usd === undefined ? row : { ...row, cost_usd: usd, unpriced_requests: 0 };
}

function subtractRow(row: SpendRow, known: SpendRow): SpendRow {
  const keys = [...COUNTS, "cost_usd", "unpriced_requests"] as const;
  const amounts = keys.map((key) => [key, row[key] && Math.max(0, row[key] - (known[key] ?? 0))]);
  return { ...row, ...Object.fromEntries(amounts) };
}

function nameRow({ day, client, model, actor }: SpendRow): string {
  return [day, client, model, actor].join();
}
