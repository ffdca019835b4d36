/** The pings in the decision log. A client does not log them, but its totals include them. */
import { contextAfter, promptSize } from "../../core/prices.ts";
import type { OwnRequests } from "../../ledger/capabilities.ts";
import { asCount } from "../../lib/values.ts";

export const loggedPings: OwnRequests = {
  outcome: "ping",
  describe({ time, details }) {
    const count = (name: string): number => asCount(details[name]) ?? 0;
    const tokens = {
      input: count("input"),
      cacheWrite: count("cacheWrite"),
      cacheWrite1h: count("cacheWrite1h"),
      cacheRead: count("cacheRead"),
      output: count("output"),
    };
    // A ping that failed has no counts at all.
    if (contextAfter(tokens) === 0) return undefined;
    // Some providers report no input counts. The ping then cost at least a cache read of its context.
    const isEstimated = promptSize(tokens) === 0 || undefined;
    if (isEstimated) tokens.cacheRead = count("context");
    const model = details.model ?? "unknown";
    return { id: `ping:${time}`, time, model, tokens, actor: "parent", purpose: "ping", isEstimated };
  },
};
