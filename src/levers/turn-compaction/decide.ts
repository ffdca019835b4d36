/** When to compact between turns. The hook and the replay both ask `planCompaction`. */

/** The context sizes, in tokens, from which a thread is compacted. Infinity stands for never. */
export interface TurnPolicy {
  /** The size from which a thread is compacted as soon as a turn ends. */
  turnTokens: number;
  /** The size from which a thread is compacted just before its cache expires. */
  idleTokens: number;
  /** What a context must have grown by since its latest compaction. */
  leastGrowth: number;
  /** The client compacts by its own setting. It then does so in a subagent and in a one-shot run too. */
  isByClient: boolean;
}

/** An idle compaction is due this long before the cache expires. A ping is due earlier, and so postpones it. */
const LEAD_MILLISECONDS = 20_000;
/** A request that starts closer to the expiry than this might find the cache cold. */
const LEAST_LEAD_MILLISECONDS = 5000;

/**
 * The time at which to compact, unless a turn starts first, or Infinity. Ask when a turn ends, and again whenever a
 * ping moves `expiresAt`. `compactedTokens` is the size of the first request after the latest compaction, or else 0.
 */
export function planCompaction(
  policy: TurnPolicy,
  contextTokens: number,
  compactedTokens: number,
  isTurnEnd: boolean,
  now: number,
  expiresAt: number,
): number {
  if (contextTokens - compactedTokens < policy.leastGrowth) return Infinity;
  const isWarm = now <= expiresAt - LEAST_LEAD_MILLISECONDS;
  if (isTurnEnd && contextTokens >= policy.turnTokens && (isWarm || policy.isByClient)) return now;
  return isWarm && contextTokens >= policy.idleTokens ? Math.max(now, expiresAt - LEAD_MILLISECONDS) : Infinity;
}
