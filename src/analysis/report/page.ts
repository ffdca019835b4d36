/** A report, in words, tables and charts. */

import { measured } from "../../core/figure.ts";
import { dollars } from "../../lib/format.ts";
import { plural } from "../../lib/text.ts";
import { type Page, type Section, text } from "../../view/page.ts";
import { describePrices } from "../ledger.ts";
import { MIN_CONVERSATIONS, type Proof } from "./proof.ts";
import type { Report } from "./report.ts";
import type { Reporters } from "./summary.ts";
import { usageSections } from "./usage-sections.ts";

const VERDICTS = {
  cheaper: "Conversations with the gate cost less.",
  dearer: "Conversations with the gate cost more.",
  "no clear difference": "No clear difference: the interval includes zero.",
  "not enough data": `There is not enough data yet: each group needs ${MIN_CONVERSATIONS} conversations.`,
};

/** Paths under `root` are shown relative to it. */
export function reportPage(report: Report, reporters: Reporters, root: string): Page {
  const { usage, holdout } = report;
  const levers = Object.values(reporters).map((reporter) => reporter.render(report, root));
  const { cost_usd: cost, requests, unpriced_requests: unpriced } = usage.totals;
  const overview: Section = {
    title: "Overview",
    blocks: [
      {
        kind: "figures",
        items: [
          {
            label: "Cost",
            value: measured(cost, dollars),
            note: `${describePrices(report.prices_date, report.own_price_conversations)}${unpriced ? `, without ${plural(unpriced, "unpriced request")}` : ""}`,
          },
          { label: "Requests", value: measured(requests) },
          ...levers.flatMap(({ figures = [] }) => figures),
        ],
      },
    ],
  };
  const sections = [
    overview,
    ...usageSections(report),
    ...levers.flatMap((lever) => lever.sections),
    holdout && holdoutSection(holdout),
  ];
  return {
    title: "token-optimizer report",
    subtitle: report.scope,
    sections: sections.filter((one) => typeof one === "object"),
  };
}

function holdoutSection({ verdict, conversations, mean_usd: means, saving_usd: saving }: Proof): Section {
  const groups = ["gated", "holdout"] as const;
  return {
    title: "With the gate and without it",
    blocks: [
      {
        kind: "table",
        titles: ["group", ">conversations", ">mean cost"],
        rows: groups.map((group) => [group, `${conversations[group]}`, measured(means[group], dollars)]),
        bars: groups.map((group) => ({ from: 0, to: means[group] ?? 0 })),
      },
      saving && {
        kind: "table",
        titles: ["", ">measured", ">95% bootstrap interval"],
        rows: [["saving a conversation", dollars(saving.mean), `${dollars(saving.low)} to ${dollars(saving.high)}`]],
        bars: [{ from: saving.low, to: saving.high, mark: saving.mean }],
      },
      text(VERDICTS[verdict], "verdict"),
    ],
  };
}
