/** What the standard tier has saved, from the rise in the share of requests that had it. */
import type { Aside, Conversation, Ledger } from "../../core/ledger.ts";
import { costOfRequest } from "../../core/prices.ts";
import type { Observed, Realised } from "../../ledger/advisor.ts";
import { percent } from "../../lib/format.ts";
import { findNewShare, sum } from "../../lib/statistics.ts";
import { plural } from "../../lib/text.ts";
import type { DefaultTier } from "./capability.ts";
import { listEligible } from "./eligible.ts";

/**
 * Nothing counts unless the earlier logs show the dearer tier, since a log that names no tier may just not record it.
 */
export function estimateTierSaving({ before, after }: Observed, dearer: DefaultTier): Realised | undefined {
  // A subagent's tier is not known to follow the default.
  const listMain = (conversation: Conversation): Aside[] =>
    listEligible(conversation, dearer).filter(({ actor }) => actor === "parent");
  const isStandard = ({ terms }: Aside): boolean => !terms?.tier;
  const count = (ledger: Ledger): { standard: number; all: number } => {
    const requests = ledger.flatMap(listMain);
    return { standard: requests.filter(isStandard).length, all: requests.length };
  };
  const [was, is] = [count(before), count(after)];
  if (was.all === 0 || is.all === 0) return undefined;

  const savings = after.flatMap((conversation) =>
    listMain(conversation)
      .filter(isStandard)
      .map((request) => {
        const former = costOfRequest(
          { ...request, terms: { ...request.terms, tier: dearer.tier } },
          conversation.prices,
        );
        return former === undefined ? 0 : former - (costOfRequest(request, conversation.prices) ?? former);
      }),
  );
  return {
    usd: sum(savings) * findNewShare(was.standard / was.all, is.standard / is.all),
    evidence: `${is.standard} of ${plural(is.all, "request")} had the standard tier in place of ${dearer.tier}, against ${percent(was.standard / was.all)} before`,
  };
}
