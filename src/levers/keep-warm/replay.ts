/** The pings' rules for a replay. */
import type { Aside } from "../../core/ledger.ts";
import { isAttended, type PlanAction, type Policy } from "../../ledger/replay/policy.ts";
import { allowsPings, type PingPolicy, planPing } from "./decide.ts";

/** The rules that take a thread's logged pings away. */
export const NO_PING: { planPing: PlanAction } = { planPing: () => undefined };

/**
 * Makes the policy for pings, which replace any that a conversation had. No subscription is assumed to be near its
 * limit.
 */
export function decidePings(policy: PingPolicy, isOnSubscription: boolean): Policy {
  const on: { planPing: PlanAction } = { planPing: (pause) => planPing(pause, policy) };
  return (thread, conversation) => {
    if (allowsPings(policy, isOnSubscription) && isAttended(thread, conversation)) return on;
    return thread.asides.some(isPing) ? NO_PING : undefined;
  };
}

export function isPing({ purpose }: Aside): boolean {
  return purpose === "ping";
}
