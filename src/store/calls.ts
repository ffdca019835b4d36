/** The journal of a conversation's tool calls. It holds hashes and sizes, never a path or a command. */
import { join } from "node:path";
import type { Call } from "../core/event.ts";
import { attempt } from "../lib/errors.ts";
import { appendToJournal, noteInJournal, readJournal } from "../lib/journal.ts";
import { shortHash } from "../lib/text.ts";

/** Adds a call with a lever's facts about it, and returns the journal up to it. Undefined if it cannot be stored. */
export function storeCall<Facts extends object>(
  stateDir: string | undefined,
  { conversation, callId }: Call,
  facts: Facts,
): StoredCall<Facts>[] | undefined {
  if (!stateDir || !conversation) return undefined;
  const entry = { call: callId && shortHash(callId), ...facts };
  return attempt(() => markDuplicates<Facts>(appendToJournal(locateJournal(stateDir, conversation), entry)));
}

/** Adds facts without reading the journal. They must be facts that do no harm if they are stored twice. */
export function noteCall(stateDir: string | undefined, { conversation }: Call, facts: object): void {
  if (stateDir && conversation) attempt(() => noteInJournal(locateJournal(stateDir, conversation), facts));
}

export function readCalls<Facts>(stateDir: string | undefined, conversation: string | undefined): StoredCall<Facts>[] {
  return stateDir && conversation
    ? markDuplicates<Facts>(readJournal<StoredCall<Facts>>(locateJournal(stateDir, conversation)))
    : [];
}

/**
 * A stored call. Another lever's entries lack these facts. `duplicate` marks a call that a second registration saw
 * again.
 */
export type StoredCall<Facts> = Partial<Facts> & { call?: string; duplicate?: boolean };

function markDuplicates<Facts>(entries: StoredCall<Facts>[]): StoredCall<Facts>[] {
  const seen = new Set<string>();
  for (const entry of entries) {
    if (!entry.call) continue;
    entry.duplicate = seen.has(entry.call);
    seen.add(entry.call);
  }
  return entries;
}

function locateJournal(stateDir: string, conversation: string): string {
  return join(stateDir, `${conversation}.calls`);
}
