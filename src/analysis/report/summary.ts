/** The totals behind a report. They hold no path and no text, so they can be exported, and exports add up. */

import { type Static, type TProperties, Type } from "@sinclair/typebox";
import { Value } from "@sinclair/typebox/value";
import type { Reporter } from "../../ledger/capabilities.ts";
import { SpendRowSchema, spendBy, totalOf } from "../../ledger/spend.ts";
import type { Config } from "../../levers/table.ts";
import { addUp, sum } from "../../lib/statistics.ts";
import { cleanPlan, ExportedPlanSchema } from "../forecast/exported-plan.ts";
import { GROUP_KEYS, packGroups, unpackGroups } from "../holdout/groups.ts";
import { ExportedCauseSchema, mergeCauses, removeNames } from "./exported-causes.ts";

export const FORMAT = "token-optimizer-export";

const Counts = Type.Record(Type.String(), Type.Integer({ minimum: 0 }));

const Label = Type.Optional(Type.String());
const SpendSchema = Type.Omit(SpendRowSchema, ["day", "client", "model", "actor"]);
const PersonSchema = Type.Object({ label: Label, ...SpendSchema.properties });

const SummarySchema = Type.Object({
  format: Type.Literal(FORMAT),
  version: Type.Literal(1),
  prices_dates: Type.Array(Type.String()),
  /** How many conversations a config's `prices` priced. Exports of 0.2.0 do not say. */
  own_price_conversations: Type.Optional(Type.Integer({ minimum: 0 })),
  decisions: Counts,
  /** Null where no client's log was found. */
  spend: Type.Union([Type.Array(SpendRowSchema), Type.Null()]),
  /** The part of `spend` that has estimated tokens, if any. */
  estimated_tokens: Type.Optional(SpendSchema),
  /** Exports of 0.2.0 have no causes, label or people. */
  causes: Type.Optional(Type.Array(ExportedCauseSchema)),
  label: Label,
  /** The total of each merged export. Only an export of merged exports has it. */
  people: Type.Optional(Type.Array(PersonSchema)),
  /** What `forecast` would advise: one plan, or one for each merged export. Exports of 0.2.0 have none. */
  plans: Type.Optional(Type.Array(ExportedPlanSchema)),
  ...GROUP_KEYS.properties,
});

/** The shared totals. Each lever adds totals of its own. */
export type ReportSummary = Static<typeof SummarySchema>;

export type PersonSpend = Static<typeof PersonSchema>;

/** The levers' reporters, by lever id. */
export type Reporters = Record<string, Reporter<Config>>;

/** The totals, with those that the levers add. */
export function composeSummarySchema(reporters: Reporters): typeof SummarySchema {
  return Type.Object({ ...SummarySchema.properties, ...listLeverTotals(reporters) }) as unknown as typeof SummarySchema;
}

export function mergeSummaries(summaries: ReportSummary[], reporters: Reporters): ReportSummary {
  const rows = summaries.flatMap(({ spend }) => spend ?? []);
  const levers = Type.Object(listLeverTotals(reporters));
  const decisions = Object.entries(addUp(summaries.map((summary) => summary.decisions)));
  const causes = mergeCauses(summaries);
  const estimated = summaries.flatMap((summary) => summary.estimated_tokens ?? []);
  return {
    format: FORMAT,
    version: 1,
    prices_dates: [...new Set(summaries.flatMap((summary) => summary.prices_dates))].sort(),
    own_price_conversations: sum(summaries.map((summary) => summary.own_price_conversations ?? 0)),
    decisions: Object.fromEntries(decisions.sort(([a], [b]) => (a < b ? -1 : 1))),
    spend: summaries.some(({ spend }) => spend) ? spendBy(rows, "day", "client", "model", "actor") : null,
    ...(estimated.length > 0 && { estimated_tokens: totalOf(estimated) }),
    ...(causes && { causes: removeNames(causes) }),
    people: summaries.flatMap(listPeople),
    plans: summaries.flatMap(({ plans = [], label }) => plans.map((plan) => cleanPlan({ label, ...plan }))),
    ...addUp(summaries.map((summary) => Value.Clean(levers, Value.Clone(summary)) as object)),
    ...packGroups(unpackGroups(summaries)),
  };
}

/** Lists an export's spend by person. An export with a label counts as one person, whatever it was merged from. */
export function listPeople({ label, people, spend }: ReportSummary): PersonSpend[] {
  if (people && label === undefined) return people;
  return spend ? [{ ...(label !== undefined && { label }), ...totalOf(spend) }] : [];
}

export function listLeverTotals(reporters: Reporters): TProperties {
  return Object.assign({}, ...Object.values(reporters).map(({ totals }) => totals));
}
