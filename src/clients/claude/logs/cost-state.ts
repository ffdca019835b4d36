/** `cost-state` rows: the client's running totals, which include the requests that have no row of their own. */
import type { RunningTotal } from "../../../core/logs.ts";
import { asCount, asFields, type Fields } from "../../../lib/values.ts";

/** Reads a running total, or undefined if the row counts nothing. `session` is the transcript's own session id. */
export function readCostState(row: Fields, session: string): RunningTotal | undefined {
  const counts: RunningTotal["counts"] = {};
  for (const [model, usage] of Object.entries(asFields(row.modelUsage))) {
    const count = (key: string): number => asCount(asFields(usage)[key]) ?? 0;
    counts[model] = {
      input: count("inputTokens"),
      cacheWrite: count("cacheCreationInputTokens"),
      cacheWrite1h: count("cacheCreationEphemeral1hInputTokens"),
      cacheRead: count("cacheReadInputTokens"),
      output: count("outputTokens"),
      webSearches: count("webSearchRequests"),
    };
  }
  const [startTime, usd] = [asCount(row.startTime) ?? 0, Number(row.totalCostUSD) || 0];
  const isCopy = row.sessionId !== undefined && row.sessionId !== session;
  const total = { id: `cost-state:${startTime}:${usd}:`, startTime, usd, counts, isCopy };
  return Object.keys(counts).length > 0 ? total : undefined;
}
