/** A report, in words, tables and charts. */

import { type Page, type Section, text } from "../../view/page.ts";
import { buildAppliedSection } from "../applied/section.ts";
import { buildHoldoutSection } from "../holdout/section.ts";
import { breakDown } from "./breakdown.ts";
import { buildBillSection, buildCausesSections } from "./opening.ts";
import type { Report } from "./report.ts";
import type { Reporters } from "./summary.ts";
import {
  buildBreakdownSection,
  buildContextSizeSection,
  buildConversationsSection,
  buildCoverageSection,
  buildTrendChart,
  buildWorkersSection,
} from "./usage-sections.ts";

/**
 * Makes the terminal's page, which ends with `extra` and then the next step. With `--by`, it has only the bill, that
 * table and its notes. Paths are shown relative to `root`.
 */
export function buildReportPage(report: Report, reporters: Reporters, root: string, extra: Section[] = []): Page {
  const { bill, causes, details, next } = draftSections(report, reporters, root);
  const { breakdown } = report;
  return composePage(
    report,
    breakdown
      ? [bill, buildBreakdownSection(breakdown, report, root), buildCoverageSection(report)]
      : [bill, ...causes, ...details, ...extra, next],
  );
}

/** Makes the page for a file to share: period, trend, causes and actions first, and then all of the tables. */
export function buildReportDocument(
  report: Report,
  reporters: Reporters,
  root: string,
  extra: Section[] = [],
  limits: Section[] = [],
): Page {
  const { bill, causes, details, next } = draftSections(report, reporters, root);
  const { breakdown, usage } = report;
  const tables = (["model", "client", "day"] as const)
    .filter((by) => by !== breakdown?.by)
    .map((by) => buildBreakdownSection(breakDown(by, { rows: usage.rows }), report, root))
    .map((section) => section && { ...section, folded: true });
  return composePage(report, [
    { ...bill, blocks: [...bill.blocks, buildTrendChart(report)] },
    ...limits,
    ...causes,
    next,
    breakdown && buildBreakdownSection(breakdown, report, root),
    ...details,
    ...extra,
    ...tables,
  ]);
}

type OptionalSection = Section | false | undefined;

function draftSections(
  report: Report,
  reporters: Reporters,
  root: string,
): { bill: Section; causes: Section[]; details: OptionalSection[]; next: OptionalSection } {
  const levers = Object.values(reporters).map((reporter) => reporter.render(report, root));
  return {
    bill: buildBillSection(
      report,
      levers.flatMap(({ figures = [] }) => figures),
    ),
    causes: buildCausesSections(report, root),
    details: [
      report.applied?.[0] && buildAppliedSection(report.applied),
      buildContextSizeSection(report),
      buildConversationsSection(report, root),
      buildWorkersSection(report),
      buildCoverageSection(report),
      ...levers.flatMap((lever) => lever.sections),
      report.holdout && buildHoldoutSection(report.holdout),
    ],
    next: buildNextStepSection(report),
  };
}

function composePage({ scope }: Report, sections: OptionalSection[]): Page {
  const shown = sections.filter((one) => typeof one === "object");
  return { title: "Coding agent spend", subtitle: scope, explainsFigures: true, sections: shown };
}

function buildNextStepSection({ usage, applied, last_plan: plan, next_command: command }: Report): OptionalSection {
  const findLead = (): string => {
    if (plan?.command) return "To apply that, run this. It asks before any change:";
    if (applied?.length) return "To follow what your changes are saving, run:";
    return plan ? "To see what only you can change, run:" : "To see what would lower this bill, run:";
  };
  const blocks = [
    plan && text(`The forecast of ${plan.day}, for ${plan.scope}: ${plan.text}`),
    ...(plan?.changes ?? []).map((change) => text(`- ${change}`)),
    text(findLead(), "verdict"),
    text(command, "command"),
  ];
  return usage.rows.length > 0 && { title: "Next step", blocks };
}
