/** What levers tell the replay engine. They give decisions, and the engine alone works out the cache and the bill. */
import type { Lifetime } from "../../core/conversation-state.ts";
import type { Aside, Conversation, Step, Thread } from "../../core/ledger.ts";
import type { Pause, PlanAction } from "../../core/pause.ts";

export type { Pause, PlanAction };

/** A client decides on an estimate, so a logged context can miss its point by this share in either direction. */
export const SLACK = 0.05;

/**
 * One lever's rules for each thread, under one config. A `Replayer` asks a policy once for each thread and keeps the
 * answer, so a search should use the same policy object in every combination that has it.
 */
export type Policy = (thread: Thread, conversation: Conversation) => Rules | undefined;

/**
 * A lever's rules for one thread. Where a rule is absent, the thread goes as it was logged. If two policies give the
 * same rule, the later wins.
 */
export interface Rules {
  /** The lifetime of the cache that the thread's steps write. */
  lifetime?: Lifetime;
  /** The lifetime that compactions and other side requests write for. */
  asideLifetime?: Lifetime;
  /** How long the provider keeps a cache whose lifetime cannot be chosen. */
  cacheMilliseconds?: number;
  /** Plans the next ping. These pings replace the logged ones. */
  planPing?: PlanAction;
  /** No ping is due sooner after a request than this. The default is half of the lifetime. */
  firstPingMilliseconds?: number;
  /** Plans a lever's compaction between two turns. */
  planCompaction?: PlanAction;
  /** When the client compacts an idle conversation by itself. */
  idleCompaction?: IdleCompaction;
  /** A context that would pass this size is compacted first, even in the middle of a turn. */
  point?: number;
  /** Where the client compacts with no lever. A logged compaction of unknown cause near this size was automatic. */
  clientPoint?: number;
  /** Whether the logged compaction before a step, of a context of this size, would not have happened. */
  isUndone?: (step: Step, contextTokens: number, previous: Step) => boolean;
  /** Whether a logged aside would not have been sent. */
  isDropped?: (aside: Aside) => boolean;
  /** The tokens that are added to the context after each compaction. */
  carryOver?: number;
  /**
   * The log may omit the request for an automatic summary. It is then estimated, so that moving a compaction is priced
   * fairly.
   */
  omitsSummaries?: boolean;
  /** The request for a summary cannot read the cache. */
  summarisesCold?: boolean;
  /** The share of a context that this request sends. The default is all of it. */
  summaryShare?: number;
  /** The latest tokens of a context, which the client keeps beside its summary. */
  keptTokens?: number;
}

/**
 * The client compacts a context of at least `tokens` once a cache with this lifetime has been idle for
 * `afterMilliseconds`.
 */
export interface IdleCompaction {
  lifetime: Lifetime;
  tokens: number;
  afterMilliseconds: number;
  /**
   * The version that wrote this log compacted when idle too, so the log shows where that happened with this lifetime.
   */
  isLogged: boolean;
}

/** Whether a person may come back to a thread after a pause. If the log does not say, one is assumed to. */
export function isAttended({ actor }: Thread, { setup }: Conversation): boolean {
  return actor === "parent" && setup.interactive !== false;
}
