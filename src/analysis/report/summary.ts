/** The totals behind a report. They hold no path and no text, so they can be exported, and exports add up. */

import { type Static, Type } from "@sinclair/typebox";
import { Value } from "@sinclair/typebox/value";
import { SpendRowSchema, spendBy } from "../../ledger/spend.ts";
import { BalanceSchema } from "../../levers/read-gate/held.ts";
import { readUserText } from "../../lib/files.ts";
import { sum } from "../../lib/statistics.ts";
import { parseVersioned } from "../../lib/versioned-json.ts";

export const FORMAT = "token-optimizer-export";
const MAX_EXPORT_BYTES = 32 * 1024 * 1024;

const Counts = Type.Record(Type.String(), Type.Integer({ minimum: 0 }));
const Costs = Type.Array(Type.Number({ minimum: 0 }));

const SummarySchema = Type.Object({
  format: Type.Literal(FORMAT),
  version: Type.Literal(1),
  prices_dates: Type.Array(Type.String()),
  /** Conversations that a config's `prices` priced. Exports of 0.2.0 do not say. */
  own_price_conversations: Type.Optional(Type.Integer({ minimum: 0 })),
  decisions: Counts,
  /** Null where no client's log was found. */
  spend: Type.Union([Type.Array(SpendRowSchema), Type.Null()]),
  /** Held-back reads that were found in a transcript, and those of them that could be priced. */
  traced: Type.Integer({ minimum: 0 }),
  priced: Type.Integer({ minimum: 0 }),
  followed_by: Counts,
  balance: BalanceSchema,
  groups: Type.Object({ gated: Costs, holdout: Costs }),
});

export type Summary = Static<typeof SummarySchema>;

export function readExport(path: string): Summary {
  const identity = { name: FORMAT, writtenBy: "report --export" };
  return parseVersioned(path, readUserText(path, MAX_EXPORT_BYTES), { schema: SummarySchema, identity });
}

export function mergeSummaries(summaries: Summary[]): Summary {
  const rows = summaries.flatMap(({ spend }) => spend ?? []);
  const { traced = 0, priced = 0 } = addUp(summaries.map(({ traced, priced }) => ({ traced, priced })));
  return {
    format: FORMAT,
    version: 1,
    prices_dates: [...new Set(summaries.flatMap((summary) => summary.prices_dates))].sort(),
    own_price_conversations: sum(summaries.map((summary) => summary.own_price_conversations ?? 0)),
    decisions: addUp(summaries.map(({ decisions }) => decisions)),
    spend: summaries.some(({ spend }) => spend) ? spendBy(rows, "day", "client", "model", "actor") : null,
    traced,
    priced,
    followed_by: addUp(summaries.map((summary) => summary.followed_by)),
    balance: totalBalance(summaries.map(({ balance }) => balance)),
    groups: {
      gated: summaries.flatMap(({ groups }) => groups.gated),
      holdout: summaries.flatMap(({ groups }) => groups.holdout),
    },
  };
}

export function totalBalance(balances: Summary["balance"][]): Summary["balance"] {
  return Value.Clean(BalanceSchema, { ...Value.Create(BalanceSchema), ...addUp(balances) }) as Summary["balance"];
}

function addUp(records: Record<string, number>[]): Record<string, number> {
  const totals = new Map<string, number>();
  for (const [key, value] of records.flatMap(Object.entries)) totals.set(key, (totals.get(key) ?? 0) + value);
  return Object.fromEntries([...totals].sort(([a], [b]) => (a < b ? -1 : 1)));
}
