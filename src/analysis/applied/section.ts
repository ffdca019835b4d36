/** The applied levers' savings, in words and a table. */
import { estimatedUsd } from "../../core/figure.ts";
import { dollars } from "../../lib/format.ts";
import { type Section, text } from "../../view/page.ts";
import type { AppliedRow } from "./check.ts";

export function appliedSection(rows: AppliedRow[]): Section {
  return {
    title: "What optimize has saved",
    blocks: [
      {
        kind: "table",
        titles: ["lever", "client", "since", ">conversations", ">predicted", ">realised"],
        rows: rows.map((row) => [
          row.lever,
          row.client,
          row.applied_utc.slice(0, 10),
          `${row.conversations}`,
          estimatedUsd(row.predicted_saving_usd?.expected),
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

export function describeLoss({ lever, client, realised_saving_usd: usd = 0 }: AppliedRow): string {
  return `${lever} has lost an estimated ${dollars(-usd)} on ${client}. To undo it, run:`;
}
