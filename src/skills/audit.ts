/** Counts and prices each skill, tier by tier, and gathers its findings. */

import { sum } from "../lib/statistics.ts";
import { joinRows, splitSections } from "../outline/markdown-parts.ts";
import { type BundledFile, MAX_FILES, measureBundle } from "./bundle.ts";
import type { Skill, SkillDocument } from "./capability.ts";
import { type AuditContext, shortenPath } from "./context.ts";
import { computeTierRates, countMonthlyInvocations, priceTokens } from "./cost.ts";
import type { TokenCounter } from "./counter.ts";
import { checkBody } from "./findings/body.ts";
import { ENTRY_RULES } from "./findings/entry.ts";
import { checkBundledFiles } from "./findings/files.ts";
import { type BodySection, type FindingRule, type MeasuredSkill, type Remark, SEVERITIES } from "./findings/finding.ts";
import { FRONTMATTER_RULES } from "./findings/frontmatter.ts";
import type { ListingEntry, ListingStatus } from "./listing.ts";

export interface SkillFinding extends Omit<Remark, "saves" | "file"> {
  tier: string;
  file: string;
  saving_tokens: number;
  /** Undefined for an unpriced model. */
  saving_usd: number | undefined;
  /** Text that has no monthly use to go by is priced for one invocation or one read. */
  saving_per: "month" | "invocation" | "read";
}

/** What one token costs, and per what: a month, an invocation or a read. */
interface TokenRate {
  usd: number | undefined;
  per: SkillFinding["saving_per"];
}

export interface Audit extends Pick<Skill, "name" | "kind" | "source"> {
  path: string;
  status: ListingStatus;
  t1_tokens: number;
  /** The entry's tokens with its description, even if the budget leaves that out. */
  t1_full_tokens: number;
  t2_tokens: number;
  t3_tokens: number;
  /** Whether the skill has more bundled files than were counted. */
  t3_partial: boolean;
  invocations: number;
  t1_monthly_usd: number | undefined;
  t2_monthly_usd: number | undefined;
  /** What the body costs each time that it is loaded. */
  t2_invocation_usd: number | undefined;
  monthly_usd: number | undefined;
  sections: BodySection[];
  files: BundledFile[];
  findings: SkillFinding[];
}

const RULES: FindingRule[] = [...ENTRY_RULES, ...FRONTMATTER_RULES, checkBody, checkBundledFiles];

export async function auditAll(
  context: AuditContext,
  entries: ListingEntry[],
  { count, estimate }: TokenCounter,
): Promise<Audit[]> {
  const sent = await count(entries.map(({ line }) => line));
  const full = await count(entries.map(({ status, fullLine }) => (status === "demoted" ? fullLine : "")));
  const bodies = await count(entries.map(({ skill }) => skill.document.body));
  const rates = computeTierRates(context);

  return entries.map((entry, index) => {
    const { skill, status } = entry;
    const [t1 = 0, t2 = 0] = [sent[index], bodies[index]];
    const sections = measureSections(skill.document, t2, estimate);
    const files = measureBundle(context, skill, estimate);
    const subject: MeasuredSkill = { context, entry, t1, t2, sections, files, estimate };
    const invocations = countMonthlyInvocations(context, skill);
    const t2Rate = priceTokens(invocations, rates.load);
    const rateOf = ({ code }: Remark): TokenRate => {
      if (code.startsWith("T1")) return { usd: rates.t1, per: "month" };
      if (code.startsWith("T3")) return { usd: rates.load, per: "read" };
      return invocations > 0 ? { usd: t2Rate, per: "month" } : { usd: rates.load, per: "invocation" };
    };
    const findings = RULES.flatMap((rule) => rule(subject) ?? []).map((remark) =>
      priceRemark(remark, shortenPath(context, remark.file ?? skill.path), rateOf(remark)),
    );
    const [t1Usd, t2Usd] = [priceTokens(t1, rates.t1), priceTokens(t2, t2Rate)];
    return {
      name: skill.name,
      kind: skill.kind,
      source: skill.source,
      path: shortenPath(context, skill.path),
      status,
      t1_tokens: t1,
      t1_full_tokens: full[index] || t1,
      t2_tokens: t2,
      t3_tokens: sum(files.map(({ tokens = 0 }) => tokens)),
      t3_partial: files.length === MAX_FILES,
      invocations,
      t1_monthly_usd: t1Usd,
      t2_monthly_usd: t2Usd,
      t2_invocation_usd: priceTokens(t2, rates.load),
      monthly_usd: t1Usd === undefined ? undefined : t1Usd + (t2Usd ?? 0),
      sections,
      files,
      findings: findings.sort(compareUrgency),
    };
  });
}

export function priceRemark(
  { code, severity, line, message, fix, saves }: Remark,
  file: string,
  rate: TokenRate,
): SkillFinding {
  const saving = { saving_tokens: saves, saving_usd: priceTokens(saves, rate.usd), saving_per: rate.per };
  return { code, tier: code.slice(0, 2), severity, file, line, message, fix, ...saving };
}

/**
 * Ranks findings by their saving a month. Savings for one read follow, since that read may never happen. Without
 * prices, the tier that is paid for most often comes first.
 */
export function rankBySaving(audits: { findings: SkillFinding[] }[]): SkillFinding[] {
  const isMonthly = ({ saving_per, saving_tokens }: SkillFinding): boolean =>
    saving_per === "month" && saving_tokens > 0;
  return audits
    .flatMap(({ findings }) => findings)
    .sort(
      (a, b) =>
        Number(isMonthly(b)) - Number(isMonthly(a)) ||
        (b.saving_usd ?? 0) - (a.saving_usd ?? 0) ||
        Math.sign(b.saving_tokens) - Math.sign(a.saving_tokens) ||
        (a.saving_tokens && a.tier.localeCompare(b.tier)) ||
        b.saving_tokens - a.saving_tokens ||
        compareUrgency(a, b),
    );
}

export function compareUrgency(a: SkillFinding, b: SkillFinding): number {
  return (
    SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
    (b.saving_usd ?? 0) - (a.saving_usd ?? 0) ||
    b.saving_tokens - a.saving_tokens
  );
}

/** The body's tokens, shared out among its sections by their estimates. */
export function measureSections(
  { body, bodyLine }: Pick<SkillDocument, "body" | "bodyLine">,
  total: number,
  estimate: TokenCounter["estimate"],
): BodySection[] {
  const lines = body.split("\n");
  const sections = splitSections(body).map((span) => ({ ...span, weight: estimate(joinRows(lines, span)) }));
  const whole = sum(sections.map(({ weight }) => weight)) || 1;
  return sections.map(({ title, first, last, weight }) => ({
    title,
    line: bodyLine + first,
    end_line: bodyLine + last,
    tokens: Math.round((total * weight) / whole),
    share: weight / whole,
  }));
}
