/** A forecast, in words, tables and charts. It ends with the recommendation. */

import { estimatedShare, estimatedUsd, measured } from "../../core/figure.ts";
import { describePrices } from "../../ledger/pricing.ts";
import { dollars, grouped } from "../../lib/format.ts";
import { plural, relativeTo } from "../../lib/text.ts";
import { type Page, type Section, text } from "../../view/page.ts";
import { skippedNote } from "../report/usage-sections.ts";
import type { Forecast } from "./forecast.ts";

const ASSUMPTIONS: Record<keyof Forecast["assumptions"], [label: string, unit: string]> = {
  extra_requests: ["requests added by each held-back read", ""],
  repeat_percent: ["held-back files that are read after all", "%"],
  repeat_percent_before_edit: ["the same, of denied files that were edited later", "%"],
  range_percent: ["share of an outlined file that is read in ranges", "%"],
};

export function forecastPage(forecast: Forecast, scope: string, root: string): Page {
  const { text: advice, command } = forecast.recommendation;
  const ending: Section = {
    title: "Recommendation",
    blocks: [text(advice, "verdict"), command !== undefined && text(command, "command")],
  };
  const body = forecast.bill.cost_usd
    ? [readsSection(forecast, root), optionsSection(forecast), assumptionsSection(forecast)]
    : [];
  return { title: "token-optimizer forecast", subtitle: scope, sections: [...body, ending] };
}

function readsSection(
  { bill, conversations, prices_date, own_price_conversations, large_reads: large, files, skipped }: Forecast,
  root: string,
): Section {
  return {
    title: "What large reads cost",
    blocks: [
      {
        kind: "figures",
        items: [
          {
            label: "The bill",
            value: measured(bill.cost_usd, dollars),
            note: `${plural(conversations, "conversation")}, ${describePrices(prices_date, own_price_conversations)}`,
          },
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
      files.length > 0 && {
        kind: "table",
        titles: ["files that cost most", ">reads", ">cost"],
        rows: files.map(({ path, reads, cost_usd }) => [relativeTo(root, path), `${reads}`, estimatedUsd(cost_usd)]),
        bars: files.map(({ cost_usd }) => ({ from: 0, to: cost_usd, estimated: true })),
      },
      bill.unpriced_requests > 0 &&
        text(
          `Left out: ${plural(bill.unpriced_requests, "request")} to unpriced models. Set prices in the config.`,
          "warning",
        ),
      skippedNote(skipped),
    ],
  };
}

function optionsSection({ options }: Forecast): Section {
  return {
    title: "Estimated net saving",
    blocks: [
      {
        kind: "table",
        titles: ["mode", ">max_lines", ">held back", ">low", ">expected", ">high", ">of the bill"],
        rows: options.map(
          ({ mode, max_lines, held_back, net_saving_usd: { low, expected, high }, share_of_bill: share }) => [
            mode,
            `${max_lines}`,
            `${held_back}`,
            ...[low, expected, high].map(estimatedUsd),
            estimatedShare(share?.expected),
          ],
        ),
        bars: options.map(({ net_saving_usd: { low, expected, high } }) => ({
          from: low,
          to: high,
          mark: expected,
          estimated: true,
        })),
      },
    ],
  };
}

function assumptionsSection({ assumptions }: Forecast): Section {
  const rows = Object.entries(assumptions).map(([key, { low, expected, high }]) => {
    const [label, unit] = ASSUMPTIONS[key as keyof typeof ASSUMPTIONS];
    return [label, ...[low, expected, high].map((value) => value + unit)];
  });
  return {
    title: "Assumptions",
    blocks: [
      { kind: "table", titles: ["how the agent reacts", ">low", ">expected", ">high"], rows },
      text(
        "These are assumed, not measured. So is that the agent does the rest of its work as it did. Sizes and the requests that followed are from the transcripts, and tokens are estimated from characters.",
        "note",
      ),
    ],
  };
}
