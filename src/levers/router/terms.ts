/** The router's vocabulary. All that it stores or logs about a prompt is in these terms. */
import type { Pair, Tier } from "./capability.ts";

export const TIERS: readonly Tier[] = ["low", "middle", "top"];

export const ROUTING_MODES = ["off", "shadow", "on"] as const;

/** Each kind of work and its route, from the least demanding to the most. */
export const ROUTE_OF = {
  read_only: "economy",
  bounded_edit: "economy",
  implementation: "standard",
  complex_coding: "standard",
  analysis: "deep",
  sensitive: "deep",
  architecture: "deep",
  recurring_failure: "deep",
  escalated: "deep",
} as const;

/** How many children a turn on each tier may start. */
export const BUDGETS: Record<Tier, number> = { low: 4, middle: 3, top: 2 };

export type WorkKind = keyof typeof ROUTE_OF;
export type Route = (typeof ROUTE_OF)[WorkKind] | "parent" | "passthrough";

export const WORKS = Object.keys(ROUTE_OF) as WorkKind[];

export interface TierChoice extends Pair {
  tier: Tier;
}

export function pickHarder(a: WorkKind, b: WorkKind | undefined): WorkKind {
  return b && WORKS.indexOf(b) > WORKS.indexOf(a) ? b : a;
}
