/** Counts and prices each skill, tier by tier, and gathers its findings. */
import type { Skill, SkillDocument } from "../../../core/skills.ts";
import { sum } from "../../../lib/statistics.ts";
import { joinRows, splitSections } from "../../../outline/markdown-parts.ts";
import { type BundledFile, MAX_FILES, measureBundle } from "./bundle.ts";
import { type AuditContext, shortenPath } from "./context.ts";
import { costOf, monthlyInvocations, tierRates } from "./cost.ts";
import type { Counter } from "./counter.ts";
import { checkBody } from "./findings/body.ts";
import { ENTRY_RULES } from "./findings/entry.ts";
import { checkBundledFiles } from "./findings/files.ts";
import { type BodySection, type FindingRule, type Remark, SEVERITIES, type Subject } from "./findings/finding.ts";
import { FRONTMATTER_RULES } from "./findings/frontmatter.ts";
import type { ListingEntry, ListingStatus } from "./listing.ts";

export interface Finding extends Omit<Remark, "saves" | "file"> {
  tier: string;
  file: string;
  saving_tokens: number;
  /** Undefined for an unpriced model. */
  saving_usd: number | undefined;
  /** T3 is not projected, so its savings are for one read. */
  saving_per: "month" | "read";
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
  monthly_usd: number | undefined;
  sections: BodySection[];
  files: BundledFile[];
  findings: Finding[];
}

const RULES: FindingRule[] = [...ENTRY_RULES, ...FRONTMATTER_RULES, checkBody, checkBundledFiles];

export async function auditAll(
  context: AuditContext,
  entries: ListingEntry[],
  { count, estimate }: Counter,
): Promise<Audit[]> {
  const sent = await count(entries.map(({ line }) => line));
  const full = await count(entries.map(({ status, fullLine }) => (status === "demoted" ? fullLine : "")));
  const bodies = await count(entries.map(({ skill }) => skill.document.body));
  const rates = tierRates(context);

  return entries.map((entry, index) => {
    const { skill, status } = entry;
    const [t1 = 0, t2 = 0] = [sent[index], bodies[index]];
    const sections = measureSections(skill.document, t2, estimate);
    const files = measureBundle(context, skill, estimate);
    const subject: Subject = { context, entry, t1, t2, sections, files, estimate };
    const invocations = monthlyInvocations(context, skill);
    const rate: Record<string, number | undefined> = {
      T1: rates.t1,
      T2: costOf(invocations, rates.load),
      T3: rates.load,
    };
    const findings = RULES.flatMap((rule) => rule(subject) ?? []).map(
      ({ code, severity, file = skill.path, line, message, fix, saves }): Finding => {
        const tier = code.slice(0, 2);
        const saving = { saving_tokens: saves, saving_usd: costOf(saves, rate[tier]) };
        const place = { file: shortenPath(context, file), line };
        return {
          code,
          tier,
          severity,
          ...place,
          message,
          fix,
          ...saving,
          saving_per: tier === "T3" ? "read" : "month",
        };
      },
    );
    const [t1Usd, t2Usd] = [costOf(t1, rate.T1), costOf(t2, rate.T2)];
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
      monthly_usd: t1Usd === undefined ? undefined : t1Usd + (t2Usd ?? 0),
      sections,
      files,
      findings: findings.sort(byUrgency),
    };
  });
}

export function byUrgency(a: Finding, b: Finding): number {
  return (
    SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
    (b.saving_usd ?? 0) - (a.saving_usd ?? 0) ||
    b.saving_tokens - a.saving_tokens
  );
}

/** The body's tokens, shared out among its sections by their estimates. */
function measureSections(
  { body, bodyLine }: SkillDocument,
  total: number,
  estimate: Counter["estimate"],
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
