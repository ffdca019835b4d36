/** Keeps the rest of a running total from counting again what the history holds of deleted logs. */
import { listRequests } from "../../core/ledger.ts";
import type { UsageRecord } from "../../core/logs.ts";
import { contextAfter, plainId, type Tokens } from "../../core/prices.ts";
import type { SizedThread } from "../part.ts";

/** A log that is cut within a streamed answer has that request with smaller figures. */
export function isHeld(stored: UsageRecord, read: UsageRecord | undefined): boolean {
  return read !== undefined && contextAfter(read.tokens) >= contextAfter(stored.tokens);
}

/**
 * The rest of a running total grows when a log that explained part of it is deleted, such as a subagent's or a fork's
 * original. The history still has that log's spend, so the rest of a total that was read before can only shrink.
 */
export function keepRemainders(threads: SizedThread[], stored: UsageRecord[], totals: string[]): void {
  for (const thread of threads) {
    thread.asides = thread.asides.flatMap((read) => {
      if (!read.isRemainder || !totals.some((id) => read.id.startsWith(id))) return read;
      const earlier = stored.find(({ id }) => id === read.id);
      if (!earlier) return [];
      return isHeld(earlier, read) ? earlier : read;
    });
  }
}

/** Takes off the rest of a fork's `total` what its original spent before the fork and the fork has no rows of. */
export function deductInherited(threads: SizedThread[], total: string, original: UsageRecord[]): void {
  const inherited = new Map(original.map((record) => [record.id, record]));
  const steps = threads.flatMap((thread) => thread.steps);
  if (!steps.some(({ id }) => inherited.has(id))) return;
  const forked = steps.find(({ id }) => !inherited.has(id))?.time ?? Infinity;
  const requests = listRequests({ threads });
  for (const { id } of requests) inherited.delete(id);
  const remainders = requests.filter(({ id }) => id.startsWith(total));
  for (const { model, time, tokens } of inherited.values()) {
    if (time >= forked) continue;
    const owed = { ...tokens };
    // The fork's own compaction comes first among its remainders, and is the least likely to be inherited.
    for (const rest of remainders.toReversed()) {
      if (plainId(rest.model) === plainId(model)) cancelTokens(rest.tokens, owed);
    }
  }
  for (const thread of threads) {
    thread.asides = thread.asides.filter((one) => !remainders.includes(one) || contextAfter(one.tokens) > 0);
  }
}

/** Takes from both what they have in common. */
function cancelTokens(a: Tokens, b: Tokens): void {
  for (const unit of Object.keys(b) as (keyof Tokens)[]) {
    const common = Math.min(a[unit], b[unit]);
    a[unit] -= common;
    b[unit] -= common;
  }
  a.cacheWrite1h = Math.min(a.cacheWrite1h, a.cacheWrite);
}
