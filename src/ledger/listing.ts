/**
 * A ledger whose threads are not loaded yet. Loaded, they take several times the memory of their stored form, so a
 * command adds up stored totals where it can, and otherwise loads one conversation at a time, or a sample.
 */
import type { Conversation, Ledger, Thread } from "../core/ledger.ts";
import type { LimitReading } from "../core/limits.ts";
import type { Log } from "../core/logs.ts";

export interface ListedConversation extends Omit<Conversation, "threads"> {
  /** The client's own id. Undefined only where an older history outlived the log, and its path does not hold the id. */
  session?: string;
  /** The git branch on which the conversation started. */
  branch?: string;
  /** The conversation's main log, while that exists. */
  log?: Log;
  /** An id that changes whenever the conversation's threads may have changed. */
  revision: string;
  loadThreads(): Thread[];
  /** None of its logged requests is later than this. It is Infinity where only its threads can tell. */
  requestsUntil: number;
  /** Loads the readings of the subscription's limits in the conversation's logs. Absent if there are none. */
  loadLimits?(): LimitReading[];
  /** The time of the latest reading of a limit. */
  limitsUntil?: number;
}

export function loadConversation({
  loadThreads,
  loadLimits,
  limitsUntil,
  requestsUntil,
  revision,
  session,
  branch,
  log,
  ...facts
}: ListedConversation): Conversation {
  return { ...facts, threads: loadThreads() };
}

/** A ledger that loads a conversation's threads when they are asked for, and holds only those that it loaded last. */
export function loadOnDemand(conversations: ListedConversation[]): Ledger {
  let held: { index: number; threads: Thread[] } | undefined;
  return conversations.map(
    ({ loadThreads, loadLimits, limitsUntil, requestsUntil, revision, session, branch, log, ...facts }, index) => ({
      ...facts,
      get threads() {
        if (held?.index !== index) held = { index, threads: loadThreads() };
        return held.threads;
      },
    }),
  );
}
