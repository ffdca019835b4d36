/** Reads the clients' logs that are in scope into a ledger. Commands go through `history/`, which also keeps them. */
import type { Ledger } from "../core/ledger.ts";
import { sum } from "../lib/statistics.ts";
import type { Env } from "../lib/values.ts";
import { type DeferredPart, deferPart, listConversations } from "./assemble.ts";
import { compareFiles, isWrittenSince, type LogFile, type LogReaders, listLogFiles, tryReading } from "./files.ts";
import { type ListedConversation, loadConversation } from "./listing.ts";
import { type PartFacts, readPart } from "./part.ts";
import { findPlace, isWithin, type Place, startPlacing } from "./places.ts";

export interface LogScope {
  /** Only conversations that were started in this repository. Undefined is all. */
  root: string | undefined;
  /** Milliseconds since 1970. */
  since: number | undefined;
  /** `off` neither reads nor writes the history. `warn` is told when it cannot be used. */
  history?: { off?: boolean; warn?(message: string): void };
}

/** Where logs are looked for, and who is told as they are read. */
export interface LogSource extends LogReaders {
  env: Env;
  progress?(share: number): void;
}

export interface SkippedRows {
  broken_rows: number;
  unknown_rows: number;
  unreadable_files: number;
}

export interface LedgerListing {
  conversations: ListedConversation[];
  /** Whether there was any log at all, in scope or not. */
  found: boolean;
  skipped: SkippedRows;
}

export interface LedgerReading extends Omit<LedgerListing, "conversations"> {
  ledger: Ledger;
}

/** A part that is fetched only if it is in scope. */
interface ListedPart extends Pick<LogFile, "path" | "written"> {
  facts: PartFacts;
  fetch(): Omit<DeferredPart, "facts">;
}

/** Reads on this thread, and leaves the history alone. */
export function readLedger(scope: LogScope, source: LogSource): LedgerReading {
  const all = listLogFiles(source);
  const files = all.filter((file) => isWrittenSince(file, scope.since)).sort(compareFiles);
  const total = sum(files.map(({ size }) => size));
  let done = 0;
  const parts = files.flatMap((file) => {
    const client = source.clients.find(({ id }) => id === file.client);
    const part = client && tryReading(() => readPart(file.path, client, source.noteTakers ?? {}));
    done += file.size;
    source.progress?.(done / (total || 1));
    return part ? [{ ...file, facts: part, fetch: () => deferPart(part) }] : [];
  });
  const { conversations, skipped } = joinParts(parts, scope, source, files.length - parts.length);
  return { ledger: conversations.map(loadConversation), skipped, found: all.length > 0 };
}

/** The conversations of the parts that are in scope. A conversation's first part decides for all of its parts. */
export function joinParts(
  parts: ListedPart[],
  { root, since }: LogScope,
  { clients }: LogReaders,
  unreadable: number,
): Omit<LedgerListing, "found"> {
  const home = root === undefined ? undefined : (findPlace(root) ?? { folder: root });
  const locate = startPlacing(
    parts.map(({ facts }) => facts),
    home,
  );
  const judge = ({ path, facts }: ListedPart): { place: Place | undefined; isWanted: boolean } => {
    const place = locate(facts);
    if (!root || !home) return { place, isWanted: true };
    if (place) return { place, isWanted: isWithin(home, place) };
    const logs = clients.find(({ id }) => id === facts.client)?.logs;
    return { place: home, isWanted: Boolean(facts.conversation && logs?.isFiledUnder?.(path, root)) };
  };
  const verdicts = new Map<string | undefined, ReturnType<typeof judge>>();
  const skipped = { broken_rows: 0, unknown_rows: 0, unreadable_files: unreadable };
  const wanted = parts.flatMap((part): DeferredPart[] => {
    const { place, isWanted } = verdicts.getOrInsertComputed(part.facts.conversation, () => judge(part));
    if (!isWanted || !isWrittenSince(part, since)) return [];
    skipped.broken_rows += part.facts.brokenRows;
    skipped.unknown_rows += part.facts.unknownRows;
    return [{ ...part.fetch(), facts: { ...part.facts, place } }];
  });
  return { conversations: listConversations(wanted, since), skipped };
}
