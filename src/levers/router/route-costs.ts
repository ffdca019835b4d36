/** What the turns of each route cost, with their subagents and side requests. */
import { type Static, Type } from "@sinclair/typebox";
import { measured } from "../../core/figure.ts";
import type { Aside, Conversation, Ledger } from "../../core/ledger.ts";
import { addToSpend, type Spend, startSpend } from "../../ledger/spend.ts";
import { dollars } from "../../lib/format.ts";
import { sum } from "../../lib/statistics.ts";
import { type Section, text } from "../../view/page.ts";
import { findPrompt, type RouteNote, readRouteNote } from "./notes.ts";
import { ROUTE_OF } from "./terms.ts";

/** `unavailable` is for requests whose prompt the log does not show. */
const ROWS = ["economy", "standard", "deep", "uncertain", "parent", "passthrough", "unavailable"] as const;
type CostCategory = (typeof ROWS)[number];

const Count = Type.Integer({ minimum: 0 });
const CostSchema = Type.Object({ prompts: Count, cost_usd: Type.Number({ minimum: 0 }), unpriced_requests: Count });
export const RouteCostsSchema = Type.Partial(Type.Record(Type.Union(ROWS.map((row) => Type.Literal(row))), CostSchema));

/** A smaller gap between the routes and the bill is rounding. */
const LEAST_GAP_USD = 0.01;

type RouteCost = Static<typeof CostSchema>;
export type RouteCosts = Partial<Record<CostCategory, RouteCost>>;

type SpendByRoute = Map<CostCategory, Spend & { prompts: number }>;

export function sumByRoute(ledger: Ledger): SpendByRoute {
  const spends: SpendByRoute = new Map();
  for (const conversation of ledger) addConversation(spends, conversation);
  return spends;
}

export function toRouteCosts(spends: SpendByRoute): RouteCosts {
  const costs: RouteCosts = {};
  for (const [row, { prompts, cost_usd, unpriced_requests }] of spends) {
    costs[row] = { prompts, cost_usd: cost_usd ?? 0, unpriced_requests };
  }
  return costs;
}

function addConversation(spends: SpendByRoute, { threads, prices }: Conversation): void {
  const findCost = (row: CostCategory): Spend & { prompts: number } =>
    spends.getOrInsertComputed(row, () => ({ ...startSpend(), prompts: 0 }));
  const charge = (request: Aside, row: CostCategory): void => addToSpend(findCost(row), request, prices);
  const turns: { time: number; row: CostCategory }[] = [];
  for (const { actor, earlier, steps } of threads) {
    if (actor !== "parent") continue;
    let row: CostCategory = "unavailable";
    for (const [index, step] of earlier.concat(steps).entries()) {
      const prompt = findPrompt(step, steps[index - 1 - earlier.length] ?? earlier[index - 1]);
      const isBilled = index >= earlier.length;
      if (prompt) {
        row = nameRow(readRouteNote(prompt));
        turns.push({ time: step.time, row });
        if (isBilled) findCost(row).prompts++;
      }
      if (isBilled) charge(step, row);
    }
  }
  for (const { actor, steps, asides } of threads) {
    for (const request of actor === "parent" ? asides : asides.concat(steps)) {
      // A total for many requests belongs to no one turn.
      const turn = request.purpose === "unitemised" ? undefined : turns.findLast(({ time }) => time <= request.time);
      charge(request, turn?.row ?? "unavailable");
    }
  }
}

/** The part of a bill that the routes do not cover. In a merge, only some of the exports may hold routes. */
export function findUncountedUsd(costs: RouteCosts, billUsd: number): number | undefined {
  const usd = billUsd - sum(Object.values(costs).map(({ cost_usd }) => cost_usd));
  return usd >= LEAST_GAP_USD ? usd : undefined;
}

/** Makes the sections on costs by route, or none if no prompt could be routed. */
export function listRouteCostSections(costs: RouteCosts, uncountedUsd?: number): Section[] {
  if (!costs.economy && !costs.standard && !costs.deep) return [];
  const rows = ROWS.flatMap((row) => {
    const cost = costs[row];
    const usd = cost && (cost.cost_usd > 0 || cost.unpriced_requests === 0) ? cost.cost_usd : null;
    return cost ? [[row, measured(cost.prompts), measured(usd, dollars)]] : [];
  });
  const note = "Each prompt whose log still exists is routed by the rules, whether or not routing was on.";
  const gap = uncountedUsd !== undefined && `It leaves out ${dollars(uncountedUsd)} from exports that hold no routes.`;
  return [
    {
      title: "Cost by route",
      blocks: [
        { kind: "table", titles: ["route", ">prompts", ">cost"], rows },
        text(gap ? `${note} ${gap}` : note, "note"),
      ],
    },
  ];
}

function nameRow({ work, uncertain, hasControl }: RouteNote): CostCategory {
  if (hasControl) return "parent";
  if (uncertain) return "uncertain";
  return work ? ROUTE_OF[work] : "passthrough";
}
