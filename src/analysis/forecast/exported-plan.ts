/** A plan as an export carries it: ids and amounts, with none of the user's settings, names or text. */
import { type Static, Type } from "@sinclair/typebox";
import { Value } from "@sinclair/typebox/value";
import type { Advice } from "./plan.ts";

const RangeSchema = Type.Object({ low: Type.Number(), expected: Type.Number(), high: Type.Number() });
const SavingSchema = Type.Object({ saving_usd: RangeSchema, monthly_saving_usd: RangeSchema });

/**
 * `own_choice`: the person has set something else. `unsupported`: their version or provider may refuse it.
 * `unproven`: only the mod, in each conversation, can tell whether it suits them. `unsafe`: it would harm their work.
 */
const ObstacleSchema = Type.Union([
  Type.Literal("own_choice"),
  Type.Literal("unsupported"),
  Type.Literal("unproven"),
  Type.Literal("unsafe"),
]);
export type Obstacle = Static<typeof ObstacleSchema>;

/** The priced offers for one of a person's clients and profiles. They hold only our own ids and numbers. */
const PricedOffersSchema = Type.Object({
  client: Type.String(),
  /** This profile's share of the plan's baseline. */
  share: Type.Number({ minimum: 0 }),
  /** Whether a lever in the person's own config works through the mod. */
  uses_mod: Type.Boolean(),
  offers: Type.Array(
    Type.Object({
      /** The offer's id, from `nameOffer`. */
      id: Type.String(),
      /** The share of the profile's bill that the offer would save, under each meter. */
      shares: Type.Array(RangeSchema, { minItems: 1 }),
      obstacle: Type.Optional(ObstacleSchema),
    }),
  ),
});

export type PricedOffers = Static<typeof PricedOffersSchema>;

export const ExportedPlanSchema = Type.Object({
  /** The person's label. Only an export of merged exports has it. */
  label: Type.Optional(Type.String()),
  baseline_usd: Type.Number({ minimum: 0 }),
  /** The days that the baseline covers. Exports of 0.3.0 do not say. */
  days: Type.Optional(Type.Number({ minimum: 0 })),
  /** What the values that a policy could set would do for this person. Exports of 0.3.0 have none. */
  offers: Type.Optional(Type.Array(PricedOffersSchema)),
  ...SavingSchema.properties,
  subscriptions: Type.Array(Type.String()),
  levers: Type.Array(
    Type.Object({
      id: Type.String(),
      client: Type.String(),
      risk: Type.Union([Type.Literal("none"), Type.Literal("context"), Type.Literal("quality")]),
      recommended: Type.Boolean(),
      ...SavingSchema.properties,
      in_plan: Type.Optional(SavingSchema),
    }),
  ),
});

export type ExportedPlan = Static<typeof ExportedPlanSchema>;

export function exportPlan({ plan, levers }: Advice): ExportedPlan {
  return cleanPlan({ ...plan, levers: levers.filter(({ change }) => change) });
}

/** Drops every key that the schema lacks. */
export function cleanPlan(plan: ExportedPlan): ExportedPlan {
  return Value.Clean(ExportedPlanSchema, JSON.parse(JSON.stringify(plan))) as ExportedPlan;
}
