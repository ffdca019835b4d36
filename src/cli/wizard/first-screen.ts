/** The sections of the first screen. With the question under them, they fit a terminal of 80 by 24. */
import { compareSpend } from "../../analysis/report/conversations.ts";
import { buildBillSection, describePeriod, rankCauses, showCost } from "../../analysis/report/opening.ts";
import type { Report } from "../../analysis/report/report.ts";
import { chooseAmounts } from "../../analysis/report/usage-sections.ts";
import { totalOf } from "../../ledger/spend.ts";
import { plural } from "../../lib/text.ts";
import { listBlocks, type Ranking, type Section } from "../../view/page.ts";

const MOST_ROWS = 3;

/** A subscriber's `limits` take the place of the bill, whose dollars are not what they pay. */
export function draftFirstScreen(report: Report, limits: Section[], place: string): Section[] {
  const { causes = [], period, usage } = report;
  const days = period ? `, ${describePeriod(period)}` : "";
  const largest = causes.slice(0, MOST_ROWS).map((cause) => ({ ...cause, parts: [] }));
  const figures = listBlocks(buildBillSection(report)).filter(({ kind }) => kind === "figures");
  const isLimited = limits.length > 0;
  const sections = [
    ...(isLimited ? limits : [{ title: `The bill in ${place}${days}`, blocks: figures }]),
    largest.length > 0 && {
      title: isLimited ? `What caused your use in ${place}${days}` : "What caused it (~ is estimated)",
      blocks: [rankCauses(largest, "")],
    },
    {
      title: isLimited
        ? `By model: ${showCost(totalOf(usage.rows))} at API prices, which is not what you pay`
        : "By model (on a subscription, dollars stand for usage)",
      blocks: [rankModels(report)],
    },
  ];
  return sections.filter((section) => section !== false);
}

/** Ranks the models. If there are too many, the last row has the rest, so that the rows add up to the bill. */
function rankModels(report: Report): Ranking {
  const { amounts, weigh } = chooseAmounts(report);
  const models = report.usage.by_model.toSorted(compareSpend);
  const rest = models.length > MOST_ROWS ? models.splice(MOST_ROWS - 1) : [];
  const rows = rest.length > 0 ? [...models, { model: plural(rest.length, "other model"), ...totalOf(rest) }] : models;
  const items = rows.map((row) => ({
    label: row.model,
    values: amounts.map(([, cell]) => cell(row)),
    share: weigh(row) ?? 0,
    lines: [],
  }));
  return { kind: "ranking", items };
}
