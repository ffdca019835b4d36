/** What each lever would have saved on past conversations. */
import { CLIENTS } from "../../clients/table.ts";
import type { Conversation } from "../../core/ledger.ts";
import { PRICES_DATE } from "../../core/prices.ts";
import type { Project } from "../../core/project.ts";
import type { Appendix, Recommendation } from "../../ledger/advisor.ts";
import type { LogScope, SkippedRows } from "../../ledger/read.ts";
import { Replayer } from "../../ledger/replay/replayer.ts";
import { totalOf } from "../../ledger/spend.ts";
import type { TimeLimits } from "../../ledger/threads.ts";
import type { Config } from "../../levers/table.ts";
import { percent } from "../../lib/format.ts";
import { sum } from "../../lib/statistics.ts";
import { loadFromLevers, type OpenLedger } from "../ledger.ts";
import { findPlanConfig } from "./headline.ts";
import { loadAdvisedLevers } from "./levers.ts";
import { type Advice, detailFindings, makePlan } from "./plan.ts";
import { loadProfiles, openPlanSource, type PlanRequest, type PlanSource, type ProfileSample } from "./profiles.ts";
import { reusePlan } from "./stored-plan.ts";

/** The forecast's shared fields. Each lever adds fields of its own. */
export interface Forecast extends Replayed {
  basis: "estimated";
  prices_date: string;
  /** How many conversations are priced at their repository's own prices. */
  own_price_conversations: number;
  conversations: number;
  bill: MeasuredBill;
  skipped: SkippedRows;
}

/** The measured bill. `cost_usd` leaves out the unpriced requests, and so does every other figure. */
interface MeasuredBill {
  requests: number;
  unpriced_requests: number;
  cost_usd: number | null;
}

/** The part of a forecast that needs a replay. */
interface Replayed extends Advice {
  /** The bill with every cache hit predicted from the pauses. Its distance from the bill shows how well the model fits. */
  modelled_usd: number | null;
  /** The advice for `setup`, which turns the read gate on. The plan is the advice for `optimize`. */
  recommendation: Recommendation;
  /** How many conversations the levers' own fields are estimated from, where that is not all of them. */
  noted_conversations: number | undefined;
}

/** With more of the requests unpriced than this, the rest cannot show that a lever would not pay. */
const MAX_UNPRICED_SHARE = 0.1;

export async function forecast(
  opened: OpenLedger,
  project: Project<Config>,
  scope: LogScope & TimeLimits,
  wishes: Pick<PlanRequest, "selection" | "billing" | "isDetailed"> = { selection: {} },
  source = openPlanSource(opened, scope),
): Promise<Forecast> {
  const { summaries } = source;
  const bill = sumBill(source);
  const request = { ...wishes, config: findPlanConfig(project, scope), env: Bun.env };
  const { root, since, until } = scope;
  const replayed = await reusePlan(
    opened.memos,
    { root, since, until, ...wishes },
    summaries,
    [request.config, project.config, source.meters],
    () => replayHistory(source, request, project.config, bill),
  );
  return completeForecast(replayed, source, opened.skipped);
}

/** Forecasts a history from another machine, whose settings are unknown. The request's `env` names an empty home. */
export async function forecastElsewhere(
  opened: OpenLedger,
  limits: TimeLimits,
  request: PlanRequest,
): Promise<Forecast> {
  const source = openPlanSource(opened, limits, []);
  const oldestFirst = source.summaries.toSorted((a, b) => (a.totals.end ?? 0) - (b.totals.end ?? 0));
  const versions = new Map(oldestFirst.map(({ client, setup }) => [client, setup.version]));
  const replayed = await replayHistory(source, { ...request, versions }, request.config, sumBill(source));
  return completeForecast(replayed, source, opened.skipped);
}

function sumBill({ summaries }: PlanSource): MeasuredBill {
  const { requests, unpriced_requests, cost_usd } = totalOf(summaries.flatMap(({ totals }) => totals.rows));
  return { requests, unpriced_requests, cost_usd: requests > 0 ? cost_usd : null };
}

async function completeForecast(replayed: Replayed, source: PlanSource, skipped: SkippedRows): Promise<Forecast> {
  const { summaries } = source;
  return {
    basis: "estimated",
    prices_date: PRICES_DATE,
    own_price_conversations: summaries.filter(({ totals }) => totals.isRepriced).length,
    conversations: summaries.length,
    bill: sumBill(source),
    ...(await detailFindings(replayed)),
    skipped,
  };
}

/** Loads the levers' appendices, by lever id. */
export async function loadAppendices(): Promise<Map<string, Appendix<Config>>> {
  const advisors = Object.entries(await loadFromLevers("advisor"));
  return new Map(advisors.flatMap(([id, { appendix }]) => (appendix ? [[id, appendix]] : [])));
}

/** `config` is that of the folder that the command runs in, which the advice for `setup` is about. */
async function replayHistory(
  source: PlanSource,
  request: PlanRequest,
  config: Config,
  bill: MeasuredBill,
): Promise<Replayed> {
  const profiles = await loadProfiles(source, { ...request, mayBeginSearch: true });
  const counts = new Map(
    profiles.flatMap(({ noted }) => noted.map(({ conversation, count }) => [conversation, count])),
  );
  const context = { config, clients: CLIENTS, countOf: (one: Conversation) => counts.get(one) ?? 1 };
  const results = [...(await loadAppendices()).values()].map((appendix) =>
    appendix.describe([...counts.keys()], context, bill.cost_usd),
  );
  return {
    modelled_usd: bill.cost_usd && (await predictBill(profiles)),
    ...(await makePlan(profiles, request.selection)),
    ...Object.assign({}, ...results.map(({ fields }) => fields)),
    noted_conversations: counts.size < source.summaries.length ? counts.size : undefined,
    recommendation: chooseRecommendation(
      results.map(({ recommendation }) => recommendation),
      bill,
    ),
  };
}

async function predictBill(profiles: ProfileSample[]): Promise<number> {
  const levers = await loadAdvisedLevers({});
  return sum(
    profiles.flatMap(({ sample, input }) => {
      const policies = levers.flatMap(({ advisor }) => advisor.decide?.(input) ?? []);
      const costs = new Replayer(sample.map(({ conversation }) => conversation)).predict(policies);
      return sample.map(({ count }, place) => count * (costs[place] ?? 0));
    }),
  );
}

function chooseRecommendation(all: Recommendation[], bill: MeasuredBill): Recommendation {
  const withhold = (text: string): Recommendation => ({ verdict: "no data", text });
  const best = all.find(({ verdict }) => verdict === "pays") ?? all[0];
  if (bill.requests === 0 || !best)
    return withhold("No past conversation was found, so there is nothing to forecast from.");
  if (!bill.cost_usd) return withhold("No model that was used has a price. Give them one under prices in the config.");
  if (best.verdict === "pays" || bill.unpriced_requests <= MAX_UNPRICED_SHARE * bill.requests) return best;
  const share = percent(bill.unpriced_requests / bill.requests);
  return withhold(`${share} of the requests went to models with no price. Give them one under prices in the config.`);
}
