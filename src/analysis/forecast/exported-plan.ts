/** A plan as an export carries it: ids and amounts, with no setting, name or text. */
import { type Static, Type } from "@sinclair/typebox";
import { Value } from "@sinclair/typebox/value";
import type { Advice } from "./plan.ts";

const RangeSchema = Type.Object({ low: Type.Number(), expected: Type.Number(), high: Type.Number() });
const SavingSchema = Type.Object({ saving_usd: RangeSchema, monthly_saving_usd: RangeSchema });

export const ExportedPlanSchema = Type.Object({
  /** Only in an export of merged exports. */
  label: Type.Optional(Type.String()),
  baseline_usd: Type.Number({ minimum: 0 }),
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
