/** What each lever would have saved on past conversations. */
import { CLIENTS } from "../../clients/table.ts";
import { predictCache, replayCache } from "../../core/cache-replay.ts";
import type { Ledger } from "../../core/ledger.ts";
import { changeThreads, listRequests } from "../../core/ledger.ts";
import { PRICES_DATE } from "../../core/prices.ts";
import type { Project } from "../../core/project.ts";
import type { Appendix, Recommendation } from "../../ledger/advisor.ts";
import type { LogScope, SkippedRows } from "../../ledger/read.ts";
import { spendOf, totalOf } from "../../ledger/spend.ts";
import type { Config } from "../../levers/table.ts";
import { percent } from "../../lib/format.ts";
import { sum } from "../../lib/statistics.ts";
import { defaultConfig } from "../../project/repository.ts";
import { openUser } from "../../project/user.ts";
import { loadFromLevers, openLedger } from "../ledger.ts";
import { MAX_UNPRICED_SHARE, type Selection } from "./client-plan.ts";
import { type Advice, makePlan } from "./plan.ts";
import { priceOnce } from "./scenario.ts";

/** Each lever adds fields of its own to these. */
export interface Forecast extends Advice {
  basis: "estimated";
  prices_date: string;
  /** Conversations at their repository's own prices. */
  own_price_conversations: number;
  conversations: number;
  /** Measured. `cost_usd` leaves out the unpriced requests, and so does every other figure. */
  bill: { requests: number; unpriced_requests: number; cost_usd: number | null };
  /** Where every simulation starts. A replay changes only what a lever does, so this equals the bill. */
  replayed_usd: number | null;
  /** The bill with every cache hit predicted from the pauses. Its distance from the bill shows how well the model fits. */
  modelled_usd: number | null;
  skipped: SkippedRows;
  /** The advice for `setup`, which turns the read gate on. The plan is the advice for `optimize`. */
  recommendation: Recommendation;
}

export async function forecast(
  project: Project<Config>,
  scope: LogScope,
  progress: (share: number) => void,
  selection: Selection = {},
): Promise<Forecast> {
  const { ledger: all, skipped, repriced } = await openLedger(project, scope, progress);
  const ledger = all.filter(({ threads }) => threads.length > 0);
  const { requests, unpriced_requests, cost_usd } = totalOf(
    ledger.map((one) => spendOf(listRequests(one), one.prices)),
  );
  const bill = { requests, unpriced_requests, cost_usd: requests > 0 ? cost_usd : null };
  const results = (await loadAppendices()).map((appendix) =>
    appendix.describe(ledger, { config: project.config, clients: CLIENTS }, bill.cost_usd),
  );
  return {
    basis: "estimated",
    prices_date: PRICES_DATE,
    own_price_conversations: repriced,
    conversations: ledger.length,
    bill,
    replayed_usd: bill.cost_usd && priceReplay(ledger, (thread, prices) => replayCache(thread, {}, prices)),
    modelled_usd: bill.cost_usd && priceReplay(ledger, predictCache),
    ...(await makePlan(ledger, findPlanConfig(project, scope), Bun.env, selection)),
    ...Object.assign({}, ...results.map(({ fields }) => fields)),
    skipped,
    recommendation: chooseRecommendation(
      results.map(({ recommendation }) => recommendation),
      bill,
    ),
  };
}

/** A plan for every repository starts from the user's own config, wherever the command runs. One that is switched off applies no lever. */
export function findPlanConfig(project: Project<Config>, { root }: LogScope): Config {
  const { config } = root ? project : openUser(Bun.env);
  return config.enabled ? config : { ...defaultConfig(), prices: config.prices };
}

export async function loadAppendices(): Promise<Appendix<Config>[]> {
  return Object.values(await loadFromLevers("advisor")).flatMap(({ appendix }) => appendix ?? []);
}

function priceReplay(ledger: Ledger, replay: typeof predictCache): number {
  return sum(changeThreads(ledger, (thread, { prices }) => replay(thread, prices)).map(priceOnce));
}

function chooseRecommendation(all: Recommendation[], bill: Forecast["bill"]): Recommendation {
  const withhold = (text: string): Recommendation => ({ verdict: "no data", text });
  const best = all.find(({ verdict }) => verdict === "pays") ?? all[0];
  if (bill.requests === 0 || !best)
    return withhold("No past conversation was found, so there is nothing to forecast from.");
  if (!bill.cost_usd) return withhold("No model that was used has a price. Give them one under prices in the config.");
  if (best.verdict === "pays" || bill.unpriced_requests <= MAX_UNPRICED_SHARE * bill.requests) return best;
  const share = percent(bill.unpriced_requests / bill.requests);
  return withhold(`${share} of the requests went to models with no price. Give them one under prices in the config.`);
}
