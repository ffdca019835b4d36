/** Estimates what our lifetimes have saved, in the threads that would otherwise have had the other lifetime. */
import { findLatestBilling } from "../../core/billing.ts";
import type { Lifetime } from "../../core/conversation-state.ts";
import { lifetimeOf, priceSavings } from "../../core/cost.ts";
import type { Conversation, Ledger, Step, Thread } from "../../core/ledger.ts";
import type { AdvisorInput, Observed, Realised } from "../../ledger/advisor.ts";
import { fitAssumptions } from "../../ledger/replay/assumptions.ts";
import { countPauses, isBetweenLifetimes } from "../../ledger/replay/cache.ts";
import { isAttended, type Policy } from "../../ledger/replay/policy.ts";
import { rewriteLedger } from "../../ledger/replay/rewrite.ts";
import { sum } from "../../lib/statistics.ts";
import type { Actor } from "./capability.ts";
import type { CacheTtlConfig } from "./config.ts";
import type { LifetimeSettings } from "./decide.ts";
import { KEYS } from "./threads.ts";

export function estimateLifetimeSaving(
  { before, after, formerValues, written }: Observed,
  { config, env, version }: AdvisorInput<CacheTtlConfig>,
  settings: LifetimeSettings,
): Realised | undefined {
  const usual = findLatestBilling(before);
  const logged = new Map<string, Lifetime | undefined>();
  /**
   * The former lifetime is the user's earlier choice, or else their last conversation's, or else the client's default.
   */
  const findFormer = (actor: Actor, { cwd, setup: { billing = usual } }: Conversation): unknown => {
    const { path } = settings.cache.locateSetting(actor, env);
    const isBilledAlike = ({ setup }: Conversation): boolean => (setup.billing ?? usual) === billing;
    return (
      formerValues?.[KEYS[actor]] ??
      written?.find((setting) => Bun.deepEquals(setting.path, path))?.former ??
      settings.findChoice(actor, cwd)?.lifetime ??
      logged.getOrInsertComputed(`${actor} ${billing}`, () =>
        findLatestLifetime(before.filter(isBilledAlike), actor),
      ) ??
      settings.cache.findDefault(actor, billing)
    );
  };

  const changed = new Set<Thread>();
  const formerPolicy: Policy = (thread, conversation) => {
    const ours = settings.findOurs(config, thread.actor, conversation);
    const billed = new Set(thread.steps.flatMap((step) => lifetimeOf(step) ?? []));
    if (!ours || billed.size !== 1 || !billed.has(ours) || findFormer(thread.actor, conversation) === ours)
      return undefined;
    changed.add(thread);
    if (ours === "1h") return { lifetime: "5m" };
    // With the 1-hour cache, the client would have compacted in long pauses, and that saving is not ours.
    const idle = isAttended(thread, conversation) ? settings.findIdleCompaction(version, conversation.cwd) : undefined;
    return { lifetime: "1h", idleCompaction: idle && { ...idle, isLogged: false } };
  };
  // The former lifetime is assumed never to lose its cache early, which keeps our saving from being overstated.
  const without = rewriteLedger(after, formerPolicy, { ...fitAssumptions(after, "expected"), lostShare: 0 });
  if (changed.size === 0) return undefined;
  const { found, all } = countPauses(after, (pause, _, thread) => changed.has(thread) && isBetweenLifetimes(pause));
  const evidence = `${found} of ${all} requests after a pause of 5 to 60 minutes found the cache`;
  return { usd: sum(priceSavings(without, after)), evidence, without };
}

function findLatestLifetime(ledger: Ledger, actor: Actor): Lifetime | undefined {
  let latest: Step | undefined;
  for (const thread of ledger.flatMap(({ threads }) => threads)) {
    const step = thread.actor === actor ? thread.steps.findLast(lifetimeOf) : undefined;
    if (step && !(latest && latest.time > step.time)) latest = step;
  }
  return latest && lifetimeOf(latest);
}
