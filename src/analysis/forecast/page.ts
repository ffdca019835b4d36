/** A forecast, in words, tables and charts. It leads with the plan. */
import { estimatedUsd, measured } from "../../core/figure.ts";
import { dollars } from "../../lib/format.ts";
import { plural } from "../../lib/text.ts";
import type { Page, Section } from "../../view/page.ts";
import { text } from "../../view/page.ts";
import { describePrices } from "../ledger.ts";
import { skippedNote } from "../report/usage-sections.ts";
import type { Forecast } from "./forecast.ts";
import { loadAppendices } from "./forecast.ts";
import { otherLeverSections, planSection } from "./plan-sections.ts";

/** A brief page is for a terminal. It leaves the plan's assumptions and the longer lists to the full one. */
export async function forecastPage(forecast: Forecast, scope: string, root: string, isBrief: boolean): Promise<Page> {
  const page = { title: "token-optimizer forecast", subtitle: scope };
  const { text: advice, command, verdict } = forecast.recommendation;
  if (!forecast.bill.cost_usd) return { ...page, sections: [{ title: "The plan", blocks: [text(advice, "verdict")] }] };
  const appendices = (await loadAppendices()).flatMap((appendix) => appendix.render(forecast, root, isBrief));
  const ending: Section = {
    title: "The read gate by itself",
    blocks: [text(advice), command !== undefined && text(command, "command")],
  };
  return {
    ...page,
    sections: [
      planSection(forecast, isBrief),
      ...otherLeverSections(forecast, isBrief),
      billSection(forecast),
      ...appendices.map((section) => (verdict === "pays" ? { ...section, folded: false } : section)),
      ending,
    ],
  };
}

function billSection(forecast: Forecast): Section {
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
      bill.unpriced_requests > 0 &&
        text(
          `Left out: ${plural(bill.unpriced_requests, "request")} to unpriced models. Set prices in the config.`,
          "warning",
        ),
      skippedNote(skipped),
    ],
  };
}
