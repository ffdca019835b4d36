/** What the router did, from the log's outcomes, and what each route cost. Only a holdout can measure a saving. */

import { type Static, Type } from "@sinclair/typebox";
import { measured } from "../../core/figure.ts";
import type { Conversation } from "../../core/ledger.ts";
import type { Evidence, OwnSpendRow, Reporter } from "../../ledger/capabilities.ts";
import { type SpendRow, spendOf, totalOf } from "../../ledger/spend.ts";
import { dollars } from "../../lib/format.ts";
import { dayOf } from "../../lib/local-time.ts";
import { type Section, text } from "../../view/page.ts";
import type { RouterConfig } from "./config.ts";
import { findUncountedUsd, listRouteCostSections, RouteCostsSchema, sumByRoute, toRouteCosts } from "./route-costs.ts";

interface Routes {
  routes: Record<string, number>;
  /** What shadow mode would have done. */
  shadow: Record<string, number>;
  children: { routed: number; denied: number };
  /** How many turns ran on another model or effort than the user's own. */
  steered_turns: number;
  classifier: { calls: number; fallbacks: number; calls_without_usage: number; cost_usd: number | null };
  saving_usd: null;
}

/** The `actor` of the classifier's rows of spend. */
const CLASSIFIER = "classifier";

/** Exports of 0.2.0 have no costs by route. */
const TOTALS = Type.Object({ cost_by_route: Type.Optional(RouteCostsSchema) });
type Totals = Static<typeof TOTALS>;

interface RouterFields extends Totals {
  routing: Routes | undefined;
  cost_without_routes_usd: number | undefined;
}

export const routerReporter: Reporter<RouterConfig, RouterFields, Totals> = {
  totals: TOTALS.properties,
  chooseNoted: chooseRouted,
  gather(evidence) {
    const routed = chooseRouted(evidence);
    const breakdown = sumByRoute(routed);
    return { totals: routed.length > 0 ? { cost_by_route: toRouteCosts(breakdown) } : {}, breakdown };
  },
  listOwnSpend: gatherClassifierSpend,
  describe({ decisions, spend, cost_by_route }) {
    const logged = totalOf((spend ?? []).filter(({ actor }) => actor === "parent" || actor === "worker"));
    return {
      routing: countRoutes(decisions, spend ?? []),
      cost_by_route,
      cost_without_routes_usd: cost_by_route && findUncountedUsd(cost_by_route, logged.cost_usd ?? 0),
    };
  },
  render: ({ routing, cost_by_route = {}, cost_without_routes_usd: uncounted }) => ({
    sections: [...listRouteCostSections(cost_by_route, uncounted), ...(routing ? [buildRoutesSection(routing)] : [])],
  }),
};

/**
 * Chooses the conversations to route. That takes longer than all the rest of a report, so it is done only if it is
 * needed.
 */
function chooseRouted({ ledger, by, configOf }: Evidence<RouterConfig>): Conversation[] {
  return by === "route" || ledger.some((one) => configOf(one).routing_mode !== "off") ? ledger : [];
}

/** The classifier leaves no transcript, so its usage is in the decision log. */
function gatherClassifierSpend({ log, pricesOf }: Evidence<RouterConfig>): OwnSpendRow[] {
  const consultations = log.lines.filter(({ outcome }) => outcome.startsWith(CLASSIFIER));
  return consultations.flatMap(({ time, details: { model, tokens: counts, client, conversation } }) => {
    const numbers = counts?.split(",").map(Number);
    if (!model || !client || !numbers?.every((count) => count >= 0)) return [];
    const [input = 0, cacheWrite = 0, cacheWrite1h = 0, cacheRead = 0, output = 0] = numbers;
    const tokens = { input, cacheWrite, cacheWrite1h, cacheRead, output };
    const spend = spendOf([{ id: "", time, model, tokens, actor: "worker" }], pricesOf(conversation));
    return { day: dayOf(time), client, model, actor: CLASSIFIER, conversation, ...spend };
  });
}

function countRoutes(decisions: Record<string, number>, spend: SpendRow[]): Routes | undefined {
  const startingWith = (prefix: string): [string, number][] =>
    Object.entries(decisions).flatMap(([name, count]) =>
      name.startsWith(prefix) ? [[name.slice(prefix.length), count]] : [],
    );
  const [routes, shadow] = [startingWith("route_"), startingWith("would_route_")];
  if (routes.length + shadow.length === 0) return undefined;
  const {
    spawn_routed: routed = 0,
    spawn_denied: denied = 0,
    classifier: answers = 0,
    classifier_fallback: fallbacks = 0,
  } = decisions;
  const calls = answers + fallbacks;
  const { requests, cost_usd: cost } = totalOf(spend.filter(({ actor }) => actor === CLASSIFIER));
  return {
    routes: Object.fromEntries(routes),
    shadow: Object.fromEntries(shadow),
    children: { routed, denied },
    steered_turns: decisions.main_steered ?? 0,
    classifier: {
      calls,
      fallbacks,
      calls_without_usage: calls - requests,
      cost_usd: calls > 0 && requests === 0 ? null : cost,
    },
    saving_usd: null,
  };
}

function buildRoutesSection({ routes, shadow, children, steered_turns, classifier }: Routes): Section {
  const rows = Object.keys({ ...routes, ...shadow }).map((route) => [
    route,
    measured(routes[route] ?? 0),
    measured(shadow[route] ?? 0),
  ]);
  const silent = classifier.calls_without_usage;
  return {
    title: "Routing",
    blocks: [
      { kind: "table", titles: ["route", ">prompts", ">in shadow"], rows },
      {
        kind: "figures",
        items: [
          { label: "Steered turns", value: measured(steered_turns), note: "of the main thread" },
          { label: "Routed children", value: measured(children.routed), note: `and ${children.denied} denied` },
          {
            label: "Classifier calls",
            value: measured(classifier.calls),
            note: `${classifier.fallbacks} fell back to the rules`,
          },
          {
            label: "Classifier cost",
            value: measured(classifier.cost_usd, dollars),
            note: silent > 0 ? `without ${silent} that reported no usage` : "part of the cost above",
          },
          { label: "Saving", value: measured(null) },
        ],
      },
      text(
        "What these prompts would have cost without the router was not measured, so no saving is claimed. A holdout can measure it.",
        "note",
      ),
    ],
  };
}
