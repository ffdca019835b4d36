import { estimatedUsd, type Figure } from "../../core/figure.ts";
import { plural } from "../../lib/text.ts";
import { type Page, type Section, text } from "../../view/page.ts";
import { type Audit, rankBySaving } from "../audit.ts";
import { SEVERITIES } from "../findings/finding.ts";
import type { Scan } from "../scan.ts";
import { buildAuditSection, buildInstructionsSection } from "./audit.ts";
import {
  buildAssumptionsSection,
  buildBudgetSection,
  buildNotLoadedSections,
  describeCounting,
  presentFindings,
  presentMonthlyCost,
  presentTokens,
} from "./parts.ts";

const TOP_FINDINGS = 10;

export function buildScanPage(scan: Scan): Page {
  return {
    title: "Skills",
    subtitle: `${plural(scan.skills.length, "skill")}, ${describeCounting(scan.counting)}`,
    sections: [
      buildTaxSection(scan),
      buildRankingSection(scan),
      ...buildOtherTextSections(scan),
      buildBudgetSection(scan.budget),
      ...buildNotLoadedSections(scan.not_loaded),
      buildAssumptionsSection(scan.assumptions),
    ],
  };
}

/** The scan with its totals first, then the findings that save most, and every skill's audit behind a click. */
export function buildScanReportPage(scan: Scan): Page {
  const examined = scan.other_always_on.filter(({ sections }) => sections.length > 0);
  const dearest = rankBySaving([...scan.skills, ...examined]).slice(0, TOP_FINDINGS);
  const fold = (section: Section, { length }: unknown[]): Section => ({
    ...section,
    title: `${section.title}: ${plural(length, "finding")}`,
    folded: true,
  });
  const audits = [
    ...examined.map((audit) => fold(buildInstructionsSection(audit), audit.findings)),
    ...scan.skills.map((audit) => fold(buildAuditSection(audit, scan.counting), audit.findings)),
  ];
  return {
    ...buildScanPage(scan),
    sections: [
      buildTaxSection(scan),
      buildBudgetSection(scan.budget),
      buildRankingSection(scan),
      ...buildOtherTextSections(scan),
      { title: "Where to cut first", blocks: [dearest.length > 0 ? presentFindings(dearest) : text("No findings.")] },
      ...buildNotLoadedSections(scan.not_loaded),
      buildAssumptionsSection(scan.assumptions),
      ...audits,
    ],
  };
}

function buildRankingSection({ skills, totals, counting: { basis } }: Scan): Section {
  const title = "Skills by always-on tax";
  if (skills.length === 0)
    return { title, blocks: [text("No skills were found. To look elsewhere, name a folder: skills scan PATH")] };
  const figures = (row: Pick<Audit, "t1_tokens" | "t2_tokens" | "t3_tokens">): Figure[] => [
    presentTokens(row.t1_tokens, basis),
    presentTokens(row.t2_tokens, basis),
    presentTokens(row.t3_tokens),
  ];
  const findings = skills.flatMap((audit) => audit.findings);
  const counts = SEVERITIES.map((level) => `${findings.filter(({ severity }) => severity === level).length} ${level}`);
  return {
    title,
    blocks: [
      {
        kind: "table",
        titles: ["skill", ">T1", ">T2", ">T3", ">a month", "notes"],
        rows: [
          ...skills.map((audit) => [
            audit.name,
            ...figures(audit),
            presentMonthlyCost(audit),
            describeStatus(audit, basis),
          ]),
          ["total", ...figures(totals), estimatedUsd(totals.monthly_usd), ""],
        ],
        bars: [
          ...skills.map(({ t1_tokens: to }) => ({ from: 0, to, estimated: basis === "estimated" })),
          { from: 0, to: 0 },
        ],
        barTitle: "always-on tax",
      },
      text(
        "Tokens: T1 goes with every request, T2 with each invocation, and T3 only when read, so it is not in the cost.",
        "note",
      ),
      findings.length > 0 &&
        text(`Findings: ${counts.join(", ")}. See them with: token-optimizer skills audit NAME`, "note"),
    ],
  };
}

function describeStatus(audit: Audit, basis: string): string {
  const { status, findings, t1_full_tokens: full, invocations, t2_invocation_usd: each } = audit;
  const high = findings.filter(({ severity }) => severity === "high").length;
  const state = status === "demoted" ? `demoted from ${presentTokens(full, basis)}` : status;
  return [
    status !== "listed" && state,
    high > 0 && `${high} high`,
    invocations === 0 && each && `${estimatedUsd(each)} if invoked`,
  ]
    .filter(Boolean)
    .join(", ");
}

function buildOtherTextSections({ other_always_on: others }: Scan): Section[] {
  if (others.length === 0) return [];
  const rows = others.map(({ path, kind, tokens: count, monthly_usd, always_on, note, findings }) => [
    path,
    kind,
    presentTokens(count),
    always_on ? estimatedUsd(monthly_usd) : "not counted",
    note ?? (findings.length > 0 ? plural(findings.length, "finding") : ""),
  ]);
  return [
    {
      title: "Other always-on text",
      blocks: [{ kind: "table", titles: ["file", "kind", ">tokens", ">a month", "notes"], rows }],
    },
  ];
}

function buildTaxSection({
  totals,
  counting,
  assumptions: { sessions, requests, t1_multiplier },
  other_always_on,
}: Scan): Section {
  const whole = other_always_on.length > 0 && [
    { label: "Other always-on text", value: presentTokens(totals.other_tokens), note: "tokens in every request" },
    { label: "The whole tax", value: presentTokens(totals.always_on_tokens), note: "tokens in every request" },
  ];
  const equivalents = t1_multiplier && presentTokens(totals.always_on_tokens * t1_multiplier * sessions);
  return {
    title: "Always-on tax",
    blocks: [
      {
        kind: "figures",
        items: [
          {
            label: "Skill listing",
            value: presentTokens(totals.t1_tokens, counting.basis),
            note: "tokens in every request, used or not",
          },
          ...(whole || []),
          {
            label: "Cost a month",
            value: estimatedUsd(totals.always_on_monthly_usd),
            note: `at ${sessions} conversations x ${requests} requests`,
          },
        ],
      },
      Boolean(equivalents) &&
        text(
          `That is billed like ${equivalents} uncached input tokens a month. The client's own prompt and built-in skills come on top.`,
          "note",
        ),
    ],
  };
}
