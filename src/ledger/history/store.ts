/** The parts in the history, and the rule by which a new reading of a log replaces or joins the earlier ones. */
import type { Database } from "bun:sqlite";
import { existsSync } from "node:fs";
import { listRequests } from "../../core/ledger.ts";
import { attempt } from "../../lib/errors.ts";
import type { PartFacts } from "../part.ts";
import { DamagedHistory } from "./database.ts";
import { type PackedThreads, packThreads, unpackThreads } from "./packing.ts";
import { deductInherited, isHeld, keepRemainders } from "./remainders.ts";
import { digestFile, type Snapshot } from "./snapshot.ts";

export interface StoredPart extends Omit<Snapshot, "threads"> {
  id: number;
  /** What read it. Null once its log has been rewritten, so that it is kept only for the requests that the log lost. */
  reader: string | null;
}

type ReadLog = Pick<StoredPart, "path" | "size" | "written">;
type Row = Omit<StoredPart, "facts"> & { facts: string };

export function listParts(database: Database): StoredPart[] {
  return database.query<Row, []>("SELECT * FROM parts ORDER BY id").all().map(parseRow);
}

/** By path, each log as it was when this reader read it. */
export function listReadLogs(database: Database, reader: string): Map<string, ReadLog> {
  const query = database.query<ReadLog, [string]>("SELECT path, size, written FROM parts WHERE reader = ?");
  return new Map(query.all(reader).map((log) => [log.path, log]));
}

export function fetchThreads(database: Database, part: number): PackedThreads {
  const row = database
    .query<PackedThreads & { checksum: number }, [number]>("SELECT * FROM threads WHERE part = ?")
    .get(part);
  if (!row || row.checksum !== attempt(() => checksumOf(row))) throw new DamagedHistory("a checksum is wrong");
  return row;
}

/** Saves all or none, so that a kill or another run finds each log either as it was or as it is. */
export function saveSnapshots(database: Database, snapshots: Snapshot[], reader: string): void {
  const save = database.transaction(() => {
    const deleted = listDeletedTotals(database);
    for (const snapshot of snapshots) {
      insertPart(database, replaceEarlier(database, deductOriginal(database, snapshot, deleted)), reader);
    }
  });
  if (snapshots.length > 0) save.immediate();
}

/** The parts that have running totals and whose logs are gone. */
function listDeletedTotals(database: Database): StoredPart[] {
  const rows = database.query<Row, []>(`SELECT * FROM parts WHERE instr(facts, '"totals"')`).all();
  return rows.filter(({ path }) => !existsSync(path)).map(parseRow);
}

/** A fork's first total includes its original's spend. If only the history still has that, it is taken off here. */
function deductOriginal(database: Database, snapshot: Snapshot, deleted: StoredPart[]): Snapshot {
  const { series, conversation, totals: [total] = [] } = snapshot.facts;
  if (!series || !total) return snapshot;
  const originals = deleted.filter(
    ({ born, facts }) =>
      born <= snapshot.born && facts.conversation !== conversation && facts.totals?.some((id) => id.startsWith(series)),
  );
  if (originals.length === 0) return snapshot;
  const query = database.query<{ id: number }, [string]>("SELECT id FROM parts WHERE conversation = ?");
  const stored = originals
    .flatMap(({ facts }) => query.all(facts.conversation ?? ""))
    .flatMap(({ id }) => listRequests({ threads: unpackThreads(fetchThreads(database, id)) }));
  const threads = unpackThreads(snapshot.threads);
  deductInherited(threads, total, stored);
  return { ...snapshot, threads: packThreads(threads) };
}

/**
 * Deletes the parts that a snapshot makes needless: that of the same log if it has only grown, and those of rewritten or
 * moved logs whose requests it has too. Returns the snapshot with what it inherits from them.
 */
function replaceEarlier(database: Database, snapshot: Snapshot): Snapshot {
  const { path, facts } = snapshot;
  const earlier = database
    .query<Row, [string, string | null]>("SELECT * FROM parts WHERE path = ? OR conversation = ?")
    .all(path, facts.conversation ?? null)
    .filter((row) => row.path === path || !existsSync(row.path))
    .map(parseRow);
  if (earlier.length === 0) return snapshot;

  const threads = unpackThreads(snapshot.threads);
  const requests = new Map(listRequests({ threads }).map((record) => [record.id, record]));
  let { born } = snapshot;
  let { place } = facts;
  for (const part of earlier) {
    const records = listRequests({ threads: unpackThreads(fetchThreads(database, part.id)) });
    keepRemainders(threads, records, part.facts.totals ?? []);
    if (part.facts.cwd === facts.cwd) place = part.facts.place ?? place;
    const isCurrent = part.path === path && part.reader !== null;
    const hasGrown =
      isCurrent && part.size <= snapshot.size && part.digest === attempt(() => digestFile(path, part.size));
    const hasLostTotals = part.facts.totals?.some((id) => !facts.totals?.includes(id));
    const isNeedless =
      (hasGrown && !hasLostTotals) || records.every((record) => isHeld(record, requests.get(record.id)));
    if (part.path === path || (isNeedless && records.length > 0)) born = Math.min(born, part.born);
    if (isNeedless) {
      database.query("DELETE FROM parts WHERE id = ?").run(part.id);
      database.query("DELETE FROM threads WHERE part = ?").run(part.id);
    } else if (isCurrent) {
      database.query("UPDATE parts SET reader = NULL WHERE id = ?").run(part.id);
    }
  }
  return { ...snapshot, born, facts: { ...facts, place }, threads: packThreads(threads) };
}

function insertPart(database: Database, snapshot: Snapshot, reader: string): void {
  const { path, size, written, born, digest, facts, threads } = snapshot;
  const { lastInsertRowid } = database
    .query("INSERT INTO parts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)")
    .run(path, facts.client, facts.conversation ?? null, size, written, born, digest, reader, JSON.stringify(facts));
  database
    .query("INSERT INTO threads VALUES (?, ?, ?, ?, ?, ?)")
    .run(lastInsertRowid, checksumOf(threads), threads.idHashes, threads.integers, threads.floats, threads.symbols);
}

function parseRow(row: Row): StoredPart {
  const facts: PartFacts | undefined = attempt(() => JSON.parse(row.facts));
  if (!facts) throw new DamagedHistory("a row is not JSON");
  return { ...row, facts };
}

function checksumOf({ idHashes, integers, floats, symbols }: PackedThreads): number {
  return [idHashes, integers, floats, symbols].reduce((checksum, data) => Bun.hash.crc32(data, checksum), 0);
}
