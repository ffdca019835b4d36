/** What the logged pings have saved. */

import { findLatestBilling } from "../../core/billing.ts";
import { priceSavings } from "../../core/cost.ts";
import type { Aside, Ledger } from "../../core/ledger.ts";
import type { Observed, Realised } from "../../ledger/advisor.ts";
import { fitAssumptions } from "../../ledger/replay/assumptions.ts";
import { countPauses } from "../../ledger/replay/cache.ts";
import { rewriteLedger } from "../../ledger/replay/rewrite.ts";
import { sum } from "../../lib/statistics.ts";
import { plural } from "../../lib/text.ts";
import type { PingPolicy } from "./decide.ts";
import { decidePings, isPing } from "./replay.ts";

const NO_PINGS: PingPolicy = {
  keep_warm_pings: 0,
  keep_warm_returns: [],
  keep_warm_tool_returns: [],
  keep_warm_shared_tokens: 0,
};

export function estimatePingSaving({ after, formerValues }: Observed): Realised | undefined {
  if (listPings(after).length === 0) return undefined;
  const former = decidePings({ ...NO_PINGS, ...formerValues }, findLatestBilling(after) === "subscription");
  const without = rewriteLedger(after, former, fitAssumptions(after, "expected"));
  return { without, usd: sum(priceSavings(without, after)), evidence: describePings(after, "ping") };
}

export function listPings(ledger: Ledger): Aside[] {
  return ledger.flatMap(({ threads }) => threads.flatMap(({ asides }) => asides.filter(isPing)));
}

export function describePings(ledger: Ledger, noun: string): string {
  const { found, all } = countPauses(ledger, (pause, step, { asides }) =>
    asides.some((aside) => isPing(aside) && aside.time < step.time && aside.time > step.time - pause),
  );
  return `${plural(listPings(ledger).length, noun)}; ${found} of ${all} requests that followed one found the cache`;
}
