/** How a client's way of summarising changes what a compaction costs. */
import type { Compaction } from "../../core/compaction.ts";
import type { Thread } from "../../core/ledger.ts";
import type { Rules } from "../../ledger/replay/policy.ts";

/** Caches `measureShare` by thread alone, since a thread belongs to one client and so has one length of result. */
const shares = new WeakMap<Thread, number>();

export function findSummaryRules(compaction: Compaction, thread: Thread): Rules {
  const { summarisesCold, summarisedResultLength: length, keptTokens } = compaction;
  const summaryShare = length && shares.getOrInsertComputed(thread, () => measureShare(thread, length));
  return { summarisesCold, summaryShare, keptTokens };
}

/** The share of a thread's tokens that is left once each tool result is cut to `length` characters. */
function measureShare({ steps }: Thread, length: number): number {
  let [all, cut] = [0, 0];
  for (const { added } of steps) {
    for (const { cause, characters, tokens } of added) {
      all += tokens;
      if (cause === "tool_results" && characters > length) cut += tokens * (1 - length / characters);
    }
  }
  return all > 0 ? 1 - cut / all : 1;
}
