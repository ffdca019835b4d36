/** Finds out how the user pays. Pass the logged conversations, since a simulation can change a cache's lifetime. */
import { lifetimeOf } from "./cost.ts";
import type { Conversation, Ledger } from "./ledger.ts";
import type { ClientSetup } from "./logs.ts";

/** Older logs do not say how the user pays. By default only a subscription's main thread uses a 1-hour cache. */
export function findBilling({ setup, threads }: Conversation): ClientSetup["billing"] {
  if (setup.billing) return setup.billing;
  const isLong = threads.some(
    ({ actor, steps }) => actor === "parent" && steps.some((step) => lifetimeOf(step) === "1h"),
  );
  return isLong ? "subscription" : undefined;
}

export function findLatestBilling(ledger: Ledger): ClientSetup["billing"] {
  const findEnd = ({ threads }: Conversation): number =>
    threads.find(({ actor }) => actor === "parent")?.steps.at(-1)?.time || 0;
  const latest = ledger.toSorted((a, b) => findEnd(b) - findEnd(a))[0];
  return latest && findBilling(latest);
}
