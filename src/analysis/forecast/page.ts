/** A forecast, in words, tables and charts. It leads with the plan. */
import { estimatedUsd, measured } from "../../core/figure.ts";
import { dollars } from "../../lib/format.ts";
import { plural } from "../../lib/text.ts";
import type { Page, Section, Text } from "../../view/page.ts";
import { text } from "../../view/page.ts";
import { describePrices } from "../ledger.ts";
import { buildSkippedNote } from "../report/usage-sections.ts";
import type { Forecast } from "./forecast.ts";
import { loadAppendices } from "./forecast.ts";
import { buildFurtherStepsSections, buildOtherLeverSections, buildPlanSection } from "./plan-sections.ts";

export interface ForecastView {
  /** The scope, in words. */
  scope: string;
  /** Paths are shown relative to this. */
  root: string;
  /** The command that applies the plan. */
  command: string;
  detail: "brief" | "verbose" | "page";
}

/** Builds the page. On a terminal the next step comes last, next to the prompt. In HTML it follows the plan. */
export async function buildForecastPage(forecast: Forecast, view: ForecastView): Promise<Page> {
  const { scope, root, detail } = view;
  const isBrief = detail === "brief";
  const page = { title: "token-optimizer forecast", subtitle: scope, explainsFigures: isBrief };
  if (!forecast.bill.cost_usd)
    return { ...page, sections: [{ title: "The plan", blocks: [text(forecast.recommendation.text, "verdict")] }] };
  const plan = buildPlanSection(forecast, isBrief);
  const { prices_date: date, own_price_conversations: repriced } = forecast;
  const prices = isBrief && repriced > 0 && text(`Figures are ${describePrices(date, repriced)}.`, "note");
  const answer = [
    { ...plan, blocks: [...plan.blocks, prices, warnOfUnpriced(forecast)] },
    ...buildFurtherStepsSections(forecast),
  ];
  const next = buildNextStepSection(forecast, view);
  const details = isBrief
    ? []
    : [
        ...buildOtherLeverSections(forecast),
        buildBillSection(forecast),
        ...(await buildAppendixSections(forecast, root, detail)),
      ];
  return { ...page, sections: detail === "page" ? [...answer, next, ...details] : [...answer, ...details, next] };
}

function buildNextStepSection({ plan }: Forecast, { command, detail }: ForecastView): Section {
  const more =
    "Figures with ~ are estimates. --verbose adds the assumptions, what only you can change and what is left out.";
  const pays = plan.verdict === "pays";
  return {
    title: "Next step",
    blocks: [
      detail === "brief" && text(more, "note"),
      text(pays ? "To apply the plan, run this. It asks before any change:" : "To see where the money goes, run:"),
      text(pays ? command : "token-optimizer report", "command"),
    ],
  };
}

/** Builds the levers' own sections. Their advice for `setup` is left out if the plan has rejected the lever. */
async function buildAppendixSections(
  forecast: Forecast,
  root: string,
  detail: ForecastView["detail"],
): Promise<Section[]> {
  const { recommendation, noted_conversations: noted, levers, plan } = forecast;
  const { text: advice, command, verdict } = recommendation;
  const appendices = await loadAppendices();
  const isTaken = levers.some(({ id, in_plan }) => appendices.has(id) && in_plan);
  const isRefused = verdict === "pays" && plan.verdict !== "no data" && !isTaken;
  const [first, ...others] = [...appendices.values()].flatMap((one) => one.render(forecast, root, detail !== "page"));
  if (!first) return [];
  const blocks = [
    noted
      ? text(`These figures are scaled up from ${plural(noted, "conversation")}, and the files are theirs.`, "note")
      : undefined,
    !isRefused && text(advice),
    !isRefused && command !== undefined && text(command, "command"),
  ];
  return [
    { ...first, blocks: [...first.blocks, ...blocks] },
    ...others.map((section) => (verdict === "pays" ? { ...section, folded: false } : section)),
  ];
}

function warnOfUnpriced({ bill }: Forecast): Text | undefined {
  if (bill.unpriced_requests === 0) return undefined;
  const requests = plural(bill.unpriced_requests, "request");
  return text(`Left out of every figure: ${requests} to models with no price. Set prices in the config.`, "warning");
}

function buildBillSection(forecast: Forecast): Section {
  const { bill, conversations, prices_date, own_price_conversations, skipped, plan } = forecast;
  return {
    title: "What was spent",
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
            label: "Modelled",
            value: estimatedUsd(forecast.modelled_usd),
            note: "a check: the same bill, with cache hits predicted from your pauses",
          },
          {
            label: "The baseline",
            value: estimatedUsd(plan.baseline_usd),
            note: "on today's client and your settings; savings count from here",
          },
        ],
      },
      buildSkippedNote(skipped),
    ],
  };
}
