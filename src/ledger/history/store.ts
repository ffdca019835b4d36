/** The logs and parts in the history, and the rule by which a new reading of a log replaces or joins the earlier ones. */

import { deserialize } from "bun:jsc";
import type { Database } from "bun:sqlite";
import type { UsageRecord } from "../../core/logs.ts";
import { contextAfter } from "../../core/prices.ts";
import { attempt } from "../../lib/errors.ts";
import type { ListedPart } from "../assemble.ts";
import { type Columns, computeChecksum, type PackedPart, unpackPart, viewIntegers } from "../columns.ts";
import type { Part, PartFacts } from "../part.ts";
import type { ReadLog } from "../read.ts";
import type { EarlierReading } from "../reading.ts";
import type { ClientLog } from "../sources.ts";
import { ChangedHistory, DamagedHistory } from "./faults.ts";
import type { SummedReading } from "./parallel.ts";
import { saveTotals } from "./stored-totals.ts";

export interface StoredLog extends Omit<ReadLog, "parts"> {
  id: number;
  /**
   * The id of the reader that read the log. Null once the log was rewritten: this row then keeps the requests that were
   * lost.
   */
  reader: string | null;
  /** The names of the notes that were taken of the whole log, separated by spaces. */
  notes: string;
  position: string;
}

/** A reading that is yet to be stored. `isContinued` says that it resumed from the stored reading. */
export interface NewReading extends SummedReading, Pick<StoredLog, "reader" | "notes"> {
  log: ClientLog;
  isContinued: boolean;
}

/** What only the disk can say about a stored log. */
export interface LogChecks {
  /** Whether the log was in a folder that is in use, and is there no longer. */
  isGone(log: StoredLog): boolean;
  hasOnlyGrown(log: ClientLog, position: string): boolean;
}

export interface PartRow {
  id: number;
  log: number;
  facts: string;
  checksum: number;
  hashes: Uint8Array;
}

export function listStoredLogs(database: Database): StoredLog[] {
  return database.query<StoredLog, []>("SELECT * FROM logs ORDER BY id").all();
}

/** The stored logs that pass a test, with their parts. */
export function listReadLogs(database: Database, isWanted: (log: StoredLog) => boolean): (StoredLog & ReadLog)[] {
  const list = database.transaction(() => {
    const rows = Map.groupBy(database.query<PartRow, []>("SELECT * FROM parts").all(), ({ log }) => log);
    const logs = listStoredLogs(database).filter(isWanted);
    return logs.map((log) => ({ ...log, parts: rows.get(log.id)?.map((row) => listPart(database, row)) ?? [] }));
  });
  return list();
}

export function listPart(database: Database, { id, facts: json, checksum, hashes }: PartRow): ListedPart {
  const facts = parseFacts(json);
  return { facts, checksum, hashes: viewIntegers(hashes), load: () => loadPart(database, id, facts) };
}

/**
 * Calls `use` with what it needs to resume reading a log, in a transaction, so that no other run changes it meanwhile.
 */
export function withEarlierReading<T>(
  database: Database,
  id: number,
  use: (earlier: EarlierReading) => T,
): T | undefined {
  const lend = database.transaction(() => {
    const stored = database
      .query<{ position: string; state: Uint8Array }, [number]>(
        "SELECT position, state FROM logs JOIN states ON log = id WHERE id = ?",
      )
      .get(id);
    // A state that another version of the runtime wrote may be unreadable.
    const state = stored && attempt(() => deserialize(stored.state));
    if (!stored || !state) return undefined;
    const findPart = database.query<PartRow, [number, string]>(
      "SELECT * FROM parts WHERE log = ? AND conversation = ?",
    );
    return use({
      cursor: { position: stored.position, state },
      loadPart(conversation) {
        const row = findPart.get(id, conversation);
        return row ? loadPart(database, row.id, parseFacts(row.facts)) : undefined;
      },
    });
  });
  return lend();
}

/** Saves the readings in one transaction, so that neither a kill nor another run finds a log half saved. */
export function saveReadings(database: Database, readings: NewReading[], checks: LogChecks): void {
  const save = database.transaction(() => {
    for (const reading of readings) {
      const { id, born } = clearEarlier(database, reading, checks);
      const log = saveLog(database, { ...reading, log: { ...reading.log, born } }, id);
      for (const part of reading.parts) savePart(database, log, part);
      saveTotals(database, reading.totals ?? []);
    }
  });
  if (readings.length > 0) save.immediate();
}

/** Saves a log's row, under `id` if that is given, and returns its id. */
export function saveLog(database: Database, reading: Omit<NewReading, "parts" | "isContinued">, id?: number): number {
  const { log, reader, notes, position, brokenRows, unknownRows, state } = reading;
  const { lastInsertRowid } = database
    .query("INSERT OR REPLACE INTO logs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")
    .run(
      id ?? null,
      log.path,
      log.client,
      log.size,
      log.written,
      log.born,
      reader,
      notes,
      position,
      brokenRows,
      unknownRows,
    );
  database.query("INSERT OR REPLACE INTO states VALUES (?, ?)").run(lastInsertRowid, state ?? null);
  return Number(lastInsertRowid);
}

/** A part keeps its id when it is read again, so that a run which has listed it can still load it. */
export function savePart(database: Database, log: number, { facts, hashes, checksum, columns }: PackedPart): void {
  const saved = database
    .query<{ id: number }, (number | string | Uint8Array)[]>(
      `INSERT INTO parts VALUES (NULL, ?, ?, ?, ?, ?) ON CONFLICT (log, conversation)
       DO UPDATE SET facts = excluded.facts, checksum = excluded.checksum, hashes = excluded.hashes RETURNING id`,
    )
    .get(log, facts.conversation, JSON.stringify(facts), checksum, new Uint8Array(hashes.buffer));
  database
    .query("INSERT OR REPLACE INTO columns VALUES (?, ?, ?, ?)")
    .run(saved?.id ?? null, columns.floats, columns.integers, columns.symbols);
}

/**
 * Deletes the rewritten or moved logs whose requests are all in the new reading. Returns the id of the stored log that
 * the reading replaces, if any, and the time at which the oldest of those logs was created.
 */
function clearEarlier(database: Database, reading: NewReading, checks: LogChecks): { id?: number; born: number } {
  const { log, parts, isContinued } = reading;
  const conversations = JSON.stringify(parts.map(({ facts }) => facts.conversation));
  const earlier = database
    .query<StoredLog, [string, string]>(
      `SELECT * FROM logs WHERE path = ?
       OR id IN (SELECT log FROM parts WHERE conversation IN (SELECT value FROM json_each(?)))`,
    )
    .all(log.path, conversations)
    .filter((stored) => stored.path === log.path || checks.isGone(stored));
  const found: { id?: number; born: number } = { born: log.born };
  let isHeld: ((stored: Part) => boolean) | undefined;
  for (const stored of earlier) {
    const isCurrent = stored.path === log.path && stored.reader !== null;
    if (stored.path === log.path) found.born = Math.min(found.born, stored.born);
    if (isContinued) {
      if (isCurrent) found.id = stored.id;
      continue;
    }
    const rows = database.query<PartRow, [number]>("SELECT * FROM parts WHERE log = ?").all(stored.id);
    for (const { facts: json } of rows) inheritPlace(parts, parseFacts(json));
    const isCovered = (row: PartRow): boolean => {
      isHeld ??= prepareHoldingCheck(parts.map(({ facts, columns }) => unpackPart(facts, columns)));
      return isHeld(loadPart(database, row.id, parseFacts(row.facts)));
    };
    if (isCurrent && (checks.hasOnlyGrown(log, stored.position) || rows.every(isCovered))) {
      found.id = stored.id;
      deleteParts(database, stored.id, conversations);
    } else if (isCurrent) {
      database.query("UPDATE logs SET reader = NULL WHERE id = ?").run(stored.id);
    } else if (rows.every(isCovered)) {
      if (rows.some(({ hashes }) => hashes.length > 0)) found.born = Math.min(found.born, stored.born);
      deleteParts(database, stored.id, "[]");
      database.query("DELETE FROM states WHERE log = ?").run(stored.id);
      database.query("DELETE FROM logs WHERE id = ?").run(stored.id);
    }
  }
  return found;
}

/** `kept` is a JSON list of conversations. */
function deleteParts(database: Database, log: number, kept: string): void {
  const chosen = "FROM parts WHERE log = ? AND conversation NOT IN (SELECT value FROM json_each(?))";
  database.query(`DELETE FROM columns WHERE part IN (SELECT id ${chosen})`).run(log, kept);
  database.query(`DELETE ${chosen}`).run(log, kept);
}

/** Copies a stored part's place to the new parts, since their folder may since be gone or be another repository's. */
function inheritPlace(parts: PackedPart[], { cwd, place }: PartFacts): void {
  for (const { facts } of place ? parts : []) if (facts.cwd === cwd) facts.place = place;
}

/**
 * Returns a test of whether the new parts hold all of a stored part. Token counts are compared too, because a log that
 * was cut off within a streamed answer has smaller ones.
 */
function prepareHoldingCheck(read: Part[]): (stored: Part) => boolean {
  const requests = new Map(read.flatMap((part) => part.requests.map((request) => [request.id, request])));
  const totals = new Set(read.flatMap(listTotalIds));
  const isHeld = ({ id, tokens }: UsageRecord): boolean => {
    const same = requests.get(id);
    return same !== undefined && contextAfter(same.tokens) >= contextAfter(tokens);
  };
  return (stored) =>
    !stored.facts.settledTotals && stored.requests.every(isHeld) && listTotalIds(stored).every((id) => totals.has(id));
}

function listTotalIds({ labels }: Part): string[] {
  return labels.flatMap((label) => (label.kind === "total" ? label.total.id : []));
}

function loadPart(database: Database, id: number, facts: PartFacts): Part {
  const row = database
    .query<Columns & { checksum: number }, [number]>(
      "SELECT checksum, floats, integers, symbols FROM parts LEFT JOIN columns ON part = id WHERE id = ?",
    )
    .get(id);
  if (!row) throw new ChangedHistory("another run has replaced a part");
  if (row.checksum !== attempt(() => computeChecksum(row))) throw new DamagedHistory("a checksum is wrong");
  return unpackPart(facts, row);
}

function parseFacts(json: string): PartFacts {
  const facts: PartFacts | undefined = attempt(() => JSON.parse(json));
  if (!facts) throw new DamagedHistory("a row is not JSON");
  return facts;
}
