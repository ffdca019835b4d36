/** The applied levers' savings, in words and a table. */
import { estimatedUsd } from "../../core/figure.ts";
import { dollars } from "../../lib/format.ts";
import { dayOf } from "../../lib/local-time.ts";
import { type Cell, type Section, text } from "../../view/page.ts";
import type { AppliedRow } from "./check.ts";

export function buildAppliedSection(rows: AppliedRow[]): Section {
  return {
    title: `What ${rows.some(({ by_policy }) => by_policy) ? "the levers have" : "optimize has"} saved`,
    blocks: [
      {
        kind: "table",
        titles: ["lever", "client", "since", ">conversations", ">predicted", ">realised"],
        rows: rows.map((row) => [
          row.by_policy ? `${row.lever} (policy)` : row.lever,
          row.client,
          dayOf(Date.parse(row.applied_utc)),
          `${row.conversations}`,
          describePrediction(row),
          estimatedUsd(row.realised_saving_usd),
        ]),
      },
      ...rows.flatMap(({ lever, client, evidence }) =>
        evidence ? text(`${lever} on ${client}: ${evidence}`, "note") : [],
      ),
      ...rows.flatMap((row) => (row.undo ? [text(describeLoss(row), "warning"), text(row.undo, "command")] : [])),
    ],
  };
}

/**
 * Describes the predicted saving. Until a conversation has run with the lever, only the plan's monthly figure is known.
 */
function describePrediction({
  predicted_saving_usd: predicted,
  planned_monthly_saving_usd: monthly,
}: AppliedRow): Cell {
  return monthly && !predicted ? `${estimatedUsd(monthly.expected)} a month` : estimatedUsd(predicted?.expected);
}

export function describeLoss({ lever, client, realised_saving_usd: usd = 0, by_policy }: AppliedRow): string {
  return `${lever} has lost an estimated ${dollars(-usd)} on ${client}. To undo it, ${by_policy ? "your administrator runs" : "run"}:`;
}
