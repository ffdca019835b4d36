/** The gate's part of a forecast, in words, tables and charts. */
import { estimatedShare, estimatedUsd, measured } from "../../core/figure.ts";
import { grouped } from "../../lib/format.ts";
import { relativeTo } from "../../lib/text.ts";
import type { Section } from "../../view/page.ts";
import { text } from "../../view/page.ts";
import type { GateForecast, LargeReads } from "./forecast.ts";

const ASSUMPTIONS: Record<keyof GateForecast["assumptions"], [label: string, unit: string]> = {
  extra_requests: ["requests added by each held-back read", ""],
  repeat_percent: ["held-back files that are read after all", "%"],
  repeat_percent_before_edit: ["the same, of denied files that were edited later", "%"],
  range_percent: ["share of an outlined file that is read in ranges", "%"],
};

const BRIEF_FILES = 3;

export function buildForecastSections(forecast: GateForecast, root: string, isBrief: boolean): Section[] {
  if (!forecast.large_reads) return [];
  const files = isBrief ? forecast.files.slice(0, BRIEF_FILES) : forecast.files;
  return [
    buildReadsSection(forecast.large_reads, files, root),
    buildOptionsSection(forecast),
    buildAssumptionsSection(forecast),
  ];
}

function buildReadsSection(large: LargeReads, files: GateForecast["files"], root: string): Section {
  return {
    title: "What large reads cost",
    blocks: [
      {
        kind: "figures",
        items: [
          {
            label: "Large reads",
            value: measured(large.count),
            note: `over ${grouped(large.max_lines)} lines or ${grouped(large.max_bytes)} bytes; ${large.edited_later} of files that were edited later`,
          },
          {
            label: "Their cost",
            value: estimatedUsd(large.cost_usd),
            note: "estimated, for as long as each stayed in context",
          },
          {
            label: "Share of the bill",
            value: estimatedShare(large.share_of_bill),
            note: "the most that holding them back could save",
          },
        ],
      },
      large.without_clients &&
        text(`Reads in ${large.without_clients.join(" and ")} are not counted: the gate does not run there.`, "note"),
      files.length > 0 && {
        kind: "table",
        titles: ["files that cost most", ">reads", ">cost"],
        rows: files.map(({ path, reads, cost_usd }) => [relativeTo(root, path), `${reads}`, estimatedUsd(cost_usd)]),
        bars: files.map(({ cost_usd }) => ({ from: 0, to: cost_usd, estimated: true })),
      },
    ],
  };
}

function buildOptionsSection({ options }: GateForecast): Section {
  return {
    title: "The read gate's net saving at each setting",
    folded: true,
    blocks: [
      {
        kind: "table",
        titles: ["mode", ">max_lines", ">held back", ">low", ">expected", ">high", ">of the bill"],
        rows: options.map(({ mode, max_lines, held_back, net_saving_usd: net, share_of_bill: share }) => [
          mode,
          `${max_lines}`,
          `${held_back}`,
          ...[net?.low, net?.expected, net?.high].map(estimatedUsd),
          estimatedShare(share?.expected),
        ]),
        bars: options.map(({ net_saving_usd: net }) => ({
          from: net?.low ?? 0,
          to: net?.high ?? 0,
          mark: net?.expected,
          estimated: true,
        })),
      },
    ],
  };
}

function buildAssumptionsSection({ assumptions }: GateForecast): Section {
  const rows = Object.entries(assumptions).map(([key, { low, expected, high }]) => {
    const [label, unit] = ASSUMPTIONS[key as keyof typeof ASSUMPTIONS];
    return [label, ...[low, expected, high].map((value) => value + unit)];
  });
  return {
    title: "The read gate's assumptions",
    folded: true,
    blocks: [
      { kind: "table", titles: ["how the agent reacts", ">low", ">expected", ">high"], rows },
      text(
        "These are assumed, not measured. So is that the agent does the rest of its work as it did. Sizes and the requests that followed are from the transcripts, and tokens are estimated from characters.",
        "note",
      ),
    ],
  };
}
