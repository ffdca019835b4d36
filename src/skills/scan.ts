/** The whole picture: every skill, the other always-on text, and the assumptions behind the figures. */
import { PRICES_DATE } from "../core/prices.ts";
import { sum } from "../lib/statistics.ts";
import { type Audit, auditAll } from "./audit.ts";
import { type ListingBudget, summarizeBudget } from "./budget.ts";
import type { Skipped } from "./capability.ts";
import { type AuditContext, type Survey, shortenPath, shortenPaths, surveySkills } from "./context.ts";
import { computeTierRates, priceTokens } from "./cost.ts";
import type { Counting, TokenCounter } from "./counter.ts";
import { openCounter } from "./counter.ts";
import { auditTexts, type TextAudit } from "./instructions.ts";

export interface ScanAssumptions {
  model: string;
  sessions: number;
  requests: number;
  /** Undefined where each skill has its own measured count. */
  invocations: number | undefined;
  cache: "5m" | "1h" | "none";
  t1_multiplier: number | undefined;
  /** Undefined for an unpriced model. */
  prices_date: string | undefined;
  sources: Record<"model" | "sessions" | "requests" | "invocations", string>;
}

export interface Scan {
  assumptions: ScanAssumptions;
  counting: Counting;
  /** The skill with the largest listing entry comes first. */
  skills: Audit[];
  other_always_on: TextAudit[];
  totals: Record<"t1_tokens" | "t2_tokens" | "t3_tokens" | "other_tokens" | "always_on_tokens", number> &
    Record<"t1_monthly_usd" | "monthly_usd" | "always_on_monthly_usd", number | undefined>;
  budget: ListingBudget;
  not_loaded: Skipped[];
}

/** Scans the skills at these paths, or with none the installed ones. */
export async function scanPaths(context: AuditContext, paths: string[], exact: boolean): Promise<Scan> {
  return scanSkills(surveySkills(context, paths), await openCounter(context, exact));
}

export async function scanSkills(found: Survey, counter: TokenCounter): Promise<Scan> {
  const { context, listing, paths } = found;
  const rate = computeTierRates(context).t1;
  const skills = (await auditAll(context, listing.entries, counter)).sort(
    (a, b) => b.t1_tokens - a.t1_tokens || b.t2_tokens - a.t2_tokens,
  );
  const others = auditTexts(context, context.launch.listAlwaysOnText(paths), counter);
  const total = (figure: (audit: Audit) => number | undefined): number =>
    sum(skills.map((audit) => figure(audit) ?? 0));
  const t1 = total(({ t1_tokens }) => t1_tokens);
  const other = sum(others.map(({ tokens = 0, always_on }) => (always_on ? tokens : 0)));
  return {
    assumptions: listAssumptions(context),
    counting: counter.counting,
    skills,
    other_always_on: others,
    totals: {
      t1_tokens: t1,
      t2_tokens: total(({ t2_tokens }) => t2_tokens),
      t3_tokens: total(({ t3_tokens }) => t3_tokens),
      other_tokens: other,
      always_on_tokens: t1 + other,
      t1_monthly_usd: priceTokens(t1, rate),
      monthly_usd: rate === undefined ? undefined : total(({ monthly_usd }) => monthly_usd),
      always_on_monthly_usd: priceTokens(t1 + other, rate),
    },
    budget: summarizeBudget(found),
    not_loaded: listNotLoaded(found),
  };
}

export function listAssumptions(context: AuditContext): ScanAssumptions {
  const { model, sessions, requests, invocations, cached, cacheTtl } = context;
  const rates = computeTierRates(context);
  const from = (source = "measured by skills setup"): string => shortenPaths(context, source);
  return {
    model: model.value,
    sessions: sessions.value,
    requests: requests.value,
    invocations: invocations?.value,
    cache: cached ? cacheTtl.value : "none",
    t1_multiplier: rates.multiplier,
    prices_date: rates.t1 === undefined ? undefined : PRICES_DATE,
    sources: {
      model: from(model.source),
      sessions: from(sessions.source),
      requests: from(requests.source),
      invocations: from(invocations?.source),
    },
  };
}

export function listNotLoaded({ context, skipped }: Survey): Skipped[] {
  return skipped.map(({ path, why }) => ({ path: shortenPath(context, path), why: shortenPaths(context, why) }));
}
