import { CLIENTS } from "../../clients/table.ts";
import { loadCapabilities } from "../../core/client.ts";
import { reviseRequest } from "../../core/cost.ts";
import type { Aside, Ledger } from "../../core/ledger.ts";
import type { Advisor, AdvisorInput } from "../../ledger/advisor.ts";
import type { DefaultTier } from "./capability.ts";
import type { ServiceTierConfig } from "./config.ts";
import { listEligible } from "./eligible.ts";
import { estimateTierSaving } from "./realised-saving.ts";

export async function loadServiceTierAdvisor(): Promise<Advisor<ServiceTierConfig>> {
  const able = await loadCapabilities(CLIENTS, "defaultTier");
  const findDefault = ({ client }: AdvisorInput<ServiceTierConfig>): DefaultTier | undefined =>
    able.find(({ id }) => id === client.id)?.defaultTier;
  return {
    stage: "requests",
    simulateBaseline(ledger, input) {
      const dearer = findDefault(input);
      return dearer?.findChoice(input.env)?.isStandard ? dropTier(ledger, dearer) : ledger;
    },
    propose(history, input) {
      const dearer = findDefault(input);
      const choice = dearer?.findChoice(input.env);
      if (!dearer || choice?.isStandard) return [];
      const paid = history
        .flatMap((one) => listEligible(one, dearer))
        .filter(({ terms }) => terms?.tier === dearer.tier);
      if (paid.length === 0) return [];
      return [
        {
          values: { service_tier: "standard" },
          change: `Use the standard tier in place of ${dearer.tier}`,
          caveat: `Answers from ${dearer.models.join(" and ")} come more slowly. ${dearer.howToChoose} brings the faster tier back.`,
          obstacle: choice && `${choice.source} decides the tier`,
          isReplaceable: choice?.isReplaceable,
        },
      ];
    },
    simulate(ledger, input) {
      const dearer = findDefault(input);
      return dearer && input.config.service_tier ? dropTier(ledger, dearer) : ledger;
    },
    estimateSaving(observed, input) {
      const dearer = findDefault(input);
      return dearer && estimateTierSaving(observed, dearer);
    },
  };
}

function dropTier(ledger: Ledger, dearer: DefaultTier): Ledger {
  return ledger.map((conversation) => {
    const paid = new Set(listEligible(conversation, dearer).filter(({ terms }) => terms?.tier === dearer.tier));
    if (paid.size === 0) return conversation;
    const revise = <Request extends Aside>(request: Request): Request =>
      paid.has(request)
        ? reviseRequest(request, { terms: { ...request.terms, tier: undefined } }, conversation.prices)
        : request;
    const threads = conversation.threads.map((thread) => ({
      ...thread,
      steps: thread.steps.map(revise),
      asides: thread.asides.map(revise),
    }));
    return { ...conversation, threads };
  });
}
