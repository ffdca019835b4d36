/** Causes as an export holds them: under our own ids only, with no name of a tool, file, program or skill. */
import { type Static, Type } from "@sinclair/typebox";
import type { Cause } from "../../ledger/causes.ts";
import { type SpendRow, SpendRowSchema, totalOf } from "../../ledger/spend.ts";
import { sum } from "../../lib/statistics.ts";
import { findPartWords } from "./cause-words.ts";
import { sumSpendTokens } from "./conversations.ts";

const AMOUNT = { id: Type.String(), cost_usd: SpendRowSchema.properties.cost_usd, share: Type.Number({ minimum: 0 }) };

export const ExportedCauseSchema = Type.Object({ ...AMOUNT, parts: Type.Array(Type.Object(AMOUNT)) });
export type ExportedCause = Static<typeof ExportedCauseSchema>;

interface WeightedCause {
  id: string;
  weight: number;
  parts: WeightedCause[];
}

export function removeNames(causes: Cause[]): ExportedCause[] {
  return causes.map((cause) => ({
    ...cause,
    parts: cause.parts.filter(({ id }) => findPartWords(cause.id, id)).map(({ parts: _names, ...part }) => part),
  }));
}

/**
 * Merges the exports' causes, or returns undefined if none has any. The bill of an export without causes goes under
 * `other`, so that they add up. If nothing has a price, each export's shares are weighted by its tokens.
 */
export function mergeCauses(exports: { causes?: ExportedCause[]; spend: SpendRow[] | null }[]): Cause[] | undefined {
  if (!exports.some(({ causes }) => causes)) return undefined;
  const isPriced = exports.some(({ spend }) => spend?.some(({ cost_usd }) => cost_usd));
  const weighted = exports.flatMap(({ causes, spend }) => {
    const total = totalOf(spend ?? []);
    const whole = { cost_usd: total.cost_usd, share: 1 };
    const weigh = ({ id, cost_usd, share }: ExportedCause["parts"][number]): WeightedCause => ({
      id,
      weight: isPriced ? (cost_usd ?? 0) : share * sumSpendTokens(total),
      parts: [],
    });
    const own = causes ?? [{ id: "other", ...whole, parts: [{ id: "older_exports", ...whole }] }];
    return own.map((cause) => ({ ...weigh(cause), parts: cause.parts.map(weigh) }));
  });
  const addWeights = (causes: WeightedCause[]): number => sum(causes.map(({ weight }) => weight));
  const bill = addWeights(weighted);
  const rank = (causes: WeightedCause[]): Cause[] =>
    [...Map.groupBy(causes, ({ id }) => id)]
      .map(([id, same]) => ({
        id,
        cost_usd: isPriced ? addWeights(same) : null,
        share: addWeights(same) / bill,
        parts: rank(same.flatMap(({ parts }) => parts)),
      }))
      .filter(({ share }) => share > 0)
      .sort((a, b) => b.share - a.share);
  return rank(weighted);
}
