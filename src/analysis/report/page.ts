/** A report, in words, tables and charts. */

import { benchmarkSection } from "../../benchmark/section.ts";
import { estimatedShare, estimatedUsd, measured } from "../../core/figure.ts";
import { describePrices } from "../../ledger/pricing.ts";
import { routesSection } from "../../levers/router/report.ts";
import { dollars } from "../../lib/format.ts";
import { plural, relativeTo } from "../../lib/text.ts";
import type { Decisions } from "../../store/log-reader.ts";
import { type Page, type Section, text } from "../../view/page.ts";
import { MIN_CONVERSATIONS, type Proof } from "./proof.ts";
import type { Report } from "./report.ts";
import { usageSections } from "./usage-sections.ts";

const SEQUELS: Record<string, string> = {
  ranged_read: "a ranged read or a search",
  delegation: "a delegation",
  repeat: "a repeat of the whole read",
  nothing: "none of these",
};
const BALANCE = {
  kept_out: "text kept out of context",
  our_messages: "denials and outlines",
  later_reads: "what was read or answered instead",
  extra_requests: "extra requests",
  workers: "workers",
};
const VERDICTS = {
  cheaper: "Conversations with the gate cost less.",
  dearer: "Conversations with the gate cost more.",
  "no clear difference": "No clear difference: the interval includes zero.",
  "not enough data": `There is not enough data yet: each group needs ${MIN_CONVERSATIONS} conversations.`,
};

/** Paths under `root` are shown relative to it. */
export function reportPage(report: Report, root: string): Page {
  const { usage, net_saving: saving, holdout, benchmark } = report;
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
          { label: "Reads held back", value: measured(report.held_back.count) },
          { label: "Net saving", value: estimatedUsd(saving.usd), note: savingNote(report) },
        ],
      },
    ],
  };
  const sections = [
    overview,
    decisionsSection(report, root),
    ...usageSections(report),
    report.held_back.count > 0 && heldSection(report, root),
    holdout && holdoutSection(holdout),
    report.routing && routesSection(report.routing),
    benchmark && benchmarkSection(benchmark),
  ];
  return {
    title: "token-optimizer report",
    subtitle: report.scope,
    sections: sections.filter((one) => typeof one === "object"),
  };
}

export function decisionsSection({ decisions, files, skipped_lines: skipped }: Decisions, root: string): Section {
  const counts = Object.entries(decisions);
  return {
    title: "Decisions",
    blocks: [
      counts.length === 0
        ? text("No decision has been logged.")
        : {
            kind: "table",
            // The form of optimize.sh's table, which scripts read.
            titles: ["outcome".padEnd(19), ">count"],
            ruled: true,
            rows: counts.map(([outcome, count]) => [outcome, `${count}`]),
            bars: counts.map(([, count]) => ({ from: 0, to: count })),
          },
      files.length > 0 && {
        kind: "table",
        titles: ["Files most often caught", ">count"],
        rows: files.map(({ path, count }) => [relativeTo(root, path), `${count}`]),
        bars: files.map(({ count }) => ({ from: 0, to: count })),
      },
      skipped > 0 &&
        text(`Skipped ${plural(skipped, "line that is not a log line", "lines that are not log lines")}.`, "note"),
    ],
  };
}

function savingNote({ net_saving: saving, held_back: held }: Report): string {
  if (saving.basis === "estimated") return `estimated: ${estimatedShare(saving.share_of_bill)} of the whole bill`;
  if (held.count === 0) return "nothing was held back; token-optimizer forecast says whether it would pay";
  return held.traced === 0
    ? "the transcripts do not show the held-back reads"
    : "a model is unpriced, or a worker's usage is missing";
}

function heldSection({ held_back: held, net_saving: saving }: Report, root: string): Section {
  const sequels = Object.entries(SEQUELS).map(([kind, label]) => ({ label, count: held.followed_by[kind] ?? 0 }));
  const { balance_usd: balance, usd = 0 } = saving;
  const lines = balance && [
    ...Object.entries(BALANCE).map(([key, label]) => ({
      label,
      usd: (key === "kept_out" ? 1 : -1) * balance[key as keyof typeof BALANCE],
    })),
    { label: "net saving", usd },
  ];
  return {
    title: "Held-back reads",
    blocks: [
      held.traced > 0 && {
        kind: "table",
        titles: ["followed by", ">reads"],
        rows: sequels.map(({ label, count }) => [label, `${count}`]),
        bars: sequels.map(({ count }) => ({ from: 0, to: count })),
      },
      lines && {
        kind: "table",
        titles: ["saved and spent", ">estimated"],
        rows: lines.map((line) => [line.label, estimatedUsd(line.usd)]),
        bars: lines.map((line) => ({ from: 0, to: line.usd, estimated: true })),
      },
      usd < 0 && text("By this estimate, holding reads back has cost more than it saved.", "warning"),
      held.reads.length > 0 && {
        kind: "table",
        titles: ["time (UTC)", "followed by", ">net saving", "file"],
        rows: held.reads.map((read) => [
          read.time.slice(0, 16).replace("T", " "),
          read.followed_by.join(", ").replace("_", " "),
          estimatedUsd(read.net_saving_usd),
          relativeTo(root, read.path),
        ]),
        brief: 10,
      },
      saving.reads < held.count &&
        text(
          `The estimate covers ${saving.reads} of ${plural(held.count, "held-back read")}. For the others, a transcript, a price or a worker's usage is unavailable.`,
          "note",
        ),
      text(
        "The estimate assumes that the agent would otherwise have done the same work. Only a holdout measures it.",
        "note",
      ),
    ],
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
