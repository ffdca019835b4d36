/** Lists the conversations that are in scope. Commands go through `history/`, which also keeps them. */
import type { Ledger } from "../core/ledger.ts";
import type { ReadingEnd } from "../core/logs.ts";
import { sum } from "../lib/statistics.ts";
import { shortHash } from "../lib/text.ts";
import { assembleConversations, type ListedPart } from "./assemble.ts";
import { unpackPart } from "./columns.ts";
import { type ListedConversation, loadConversation } from "./listing.ts";
import { listPartReadings } from "./part.ts";
import { createPlaceFinder, findPlace, isWithin } from "./places.ts";
import { type NoteTakers, readLog } from "./reading.ts";
import {
  type ClientLog,
  type FoundLogs,
  findFolder,
  findLogs,
  isWrittenSince,
  type LogSource,
  sortLogs,
} from "./sources.ts";
import { cutLedger } from "./threads.ts";

export interface LogScope {
  /** Limits the scope to the conversations that started in this repository. Undefined means all conversations. */
  root: string | undefined;
  /** Milliseconds since 1970. */
  since: number | undefined;
  /**
   * With `off`, the history is neither read nor written. `warn` is called if it, or a folder of logs, cannot be used.
   */
  history?: { off?: boolean; warn?(message: string): void };
}

export interface SkippedRows {
  broken_rows: number;
  unknown_rows: number;
  unreadable_files: number;
  unreadable_folders: number;
}

export interface LedgerListing {
  /** The conversations whose logs were written to in the period. Each is whole, so it can have earlier requests. */
  conversations: ListedConversation[];
  /** Whether there was any log at all, in scope or not. */
  found: boolean;
  skipped: SkippedRows;
}

export interface LedgerReading extends Omit<LedgerListing, "conversations"> {
  ledger: Ledger;
}

/** A log that has been read, now or by an earlier command. */
export interface ReadLog extends ClientLog, Pick<ReadingEnd, "brokenRows" | "unknownRows"> {
  parts: ListedPart[];
}

const UUID_LENGTH = 36;

/** Reads on this thread, and leaves the history alone. */
export function readLedger(scope: LogScope, source: LogSource & { noteTakers?: NoteTakers }): LedgerReading {
  const found = findLogs(source);
  const wanted = found.logs.filter((log) => isWrittenSince(log, scope.since));
  const total = sum(wanted.map(({ size }) => size));
  let done = 0;
  const logs = wanted.flatMap((log): ReadLog[] => {
    const client = source.clients.find(({ id }) => id === log.client);
    const reading = client && readLog(log, client, source.noteTakers ?? {});
    done += log.size;
    source.progress?.(done / (total || 1));
    const parts = reading?.parts.map((part) => ({ ...part, load: () => unpackPart(part.facts, part.columns) }));
    return reading && parts ? [{ ...log, ...reading, parts }] : [];
  });
  const { conversations, ...listing } = listConversations(logs, found, wanted.length - logs.length, scope, source);
  return { ...listing, ledger: cutLedger(conversations.map(loadConversation), { since: scope.since }) };
}

/**
 * Lists the conversations in scope, by where each one's first part ran. A request that two conversations share is
 * billed to the first, even if that one is out of scope.
 */
export function listConversations(
  logs: ReadLog[],
  found: FoundLogs,
  unreadableFiles: number,
  { root, since }: LogScope,
  { clients }: LogSource,
): LedgerListing {
  const parts = sortLogs(logs).flatMap((log) => log.parts.map((part) => ({ ...part, log })));
  const top = root === undefined ? undefined : (findPlace(root) ?? { folder: root });
  const locate = createPlaceFinder(
    parts.map(({ facts }) => facts),
    top,
  );
  const counted = new Set(root ? [] : logs.filter((log) => isWrittenSince(log, since)));
  const present = new Map(found.logs.map((log) => [log.path, log]));
  const conversations: ListedConversation[] = [];
  for (const { parts: own, revision, loadThreads } of assembleConversations(parts)) {
    const written = own.filter(({ log }) => isWrittenSince(log, since));
    if (written.length === 0) continue;
    const [{ facts, log }] = own;
    const place = locate(facts);
    const isFiled = (): boolean | undefined =>
      clients.find(({ id }) => id === log.client)?.logs.isFiledUnder?.(log.path, root ?? "");
    if (top && !(place ? isWithin(top, place) : isFiled())) continue;
    for (const part of written) counted.add(part.log);
    const home = findFolder(found.folders, log);
    const limited = own.filter((part) => part.facts.limitsUntil !== undefined);
    const session =
      own.find((part) => part.facts.session)?.facts.session ??
      own.map((part) => findSessionInPath(part.log.path, facts.conversation)).find(Boolean);
    // A worker's log can come first, and is not named after the conversation.
    const main = (session && own.find((part) => part.log.path.includes(session))) || own[0];
    conversations.push({
      id: facts.conversation,
      session,
      branch: own.findLast((part) => part.log.path === main.log.path && part.facts.branch)?.facts.branch,
      log: present.get(main.log.path),
      client: log.client,
      home: home?.given,
      isInApp: home?.isInApp,
      cwd: facts.cwd,
      ...(place ?? top),
      // A log that was rewritten has more than one part, of which the last is the present one.
      setup:
        own.findLast((part) => part.log.path === log.path && !part.facts.settledTotals)?.facts.setup ?? facts.setup,
      logsUsage: own.some(({ hashes }) => hashes.length > 0),
      revision,
      loadThreads,
      requestsUntil: findLatestRequest(own),
      limitsUntil: limited.length > 0 ? Math.max(...limited.map((part) => part.facts.limitsUntil ?? 0)) : undefined,
      loadLimits: limited.length > 0 ? () => limited.flatMap(({ load }) => listPartReadings(load())) : undefined,
    });
  }
  const skipped = countSkipped([...counted], found, unreadableFiles);
  return { conversations, skipped, found: found.logs.length + logs.length > 0 };
}

export function countSkipped(
  logs: Pick<ReadLog, "brokenRows" | "unknownRows">[],
  { unlisted }: FoundLogs,
  unreadableFiles: number,
): SkippedRows {
  return {
    broken_rows: sum(logs.map(({ brokenRows }) => brokenRows)),
    unknown_rows: sum(logs.map(({ unknownRows }) => unknownRows)),
    unreadable_files: unreadableFiles,
    unreadable_folders: unlisted.length,
  };
}

function findLatestRequest(parts: ListedPart[]): number {
  return parts.reduce((latest, { facts }) => Math.max(latest, facts.requestsUntil ?? Infinity), 0);
}

/** Recovers a session id from a log's path, since an older history has only its hash. Most logs are named after it. */
export function findSessionInPath(path: string, hash: string): string | undefined {
  const names = path.replace(/\.jsonl(\.zst)?$/, "").split(/[\\/]/);
  return names.flatMap((name) => [name, name.slice(-UUID_LENGTH)]).findLast((name) => shortHash(name) === hash);
}
