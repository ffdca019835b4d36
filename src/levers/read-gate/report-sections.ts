/** The gate's part of a report, in words, tables and charts. */
import { estimatedShare, estimatedUsd, measured } from "../../core/figure.ts";
import type { LeverPage } from "../../ledger/capabilities.ts";
import { plural, relativeTo } from "../../lib/text.ts";
import type { Section } from "../../view/page.ts";
import { text } from "../../view/page.ts";
import type { Decisions } from "./decisions.ts";
import { buildDecisionsSection } from "./decisions.ts";
import type { GateReport } from "./report.ts";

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

export function renderGateReport(report: GateReport & Decisions, root: string): LeverPage {
  const { held_back: held, net_saving: saving } = report;
  const figures = [
    { label: "Reads held back", value: measured(held.count) },
    { label: "Net saving", value: estimatedUsd(saving.usd), note: buildSavingNote(report) },
  ];
  const hasLog = Object.keys(report.decisions).length + report.skipped_lines > 0;
  const decisions = hasLog ? [buildDecisionsSection(report, root)] : [];
  return held.count > 0
    ? { figures, sections: [...decisions, buildHeldSection(report, root)] }
    : { sections: decisions };
}

function buildSavingNote({ net_saving: saving, held_back: held }: GateReport): string {
  if (saving.basis === "estimated") return `estimated: ${estimatedShare(saving.share_of_bill)} of the whole bill`;
  return held.traced === 0
    ? "the transcripts do not show the held-back reads"
    : "a model is unpriced, or a worker's usage is missing";
}

function buildHeldSection({ held_back: held, net_saving: saving }: GateReport, root: string): Section {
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
