/** A forecast, in words, tables and charts. It ends with the recommendation. */
import { measured } from "../../core/figure.ts";
import { dollars } from "../../lib/format.ts";
import { plural } from "../../lib/text.ts";
import type { Page, Section } from "../../view/page.ts";
import { text } from "../../view/page.ts";
import { describePrices, loadFromLevers } from "../ledger.ts";
import { skippedNote } from "../report/usage-sections.ts";
import type { Forecast } from "./forecast.ts";

export async function forecastPage(forecast: Forecast, scope: string, root: string): Promise<Page> {
  const { text: advice, command } = forecast.recommendation;
  const ending: Section = {
    title: "Recommendation",
    blocks: [text(advice, "verdict"), command !== undefined && text(command, "command")],
  };
  const simulations = Object.values(await loadFromLevers("simulation"));
  const body = forecast.bill.cost_usd
    ? [billSection(forecast), ...simulations.flatMap((simulation) => simulation.render(forecast, root))]
    : [];
  return { title: "token-optimizer forecast", subtitle: scope, sections: [...body, ending] };
}

function billSection({ bill, conversations, prices_date, own_price_conversations, skipped }: Forecast): Section {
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
