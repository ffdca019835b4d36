/**
 * Reads a conversation from OpenCode's database, a few rows at a time, so that no snapshot is held for long. A reading
 * stops before an answer that is still being written, and the next goes on from there unless an earlier row has changed.
 */
import { dirname } from "node:path";
import { cleanPath } from "../../../core/logged-names.ts";
import type { Log, Logs, ReadingEnd, ReadingOptions } from "../../../core/logs.ts";
import { contextAfter } from "../../../core/prices.ts";
import { attempt } from "../../../lib/errors.ts";
import { asFields, asList, dig, type Fields } from "../../../lib/values.ts";
import { withReadOnly } from "../../shared/logs/read-only.ts";
import { measureValue } from "../../shared/logs/texts.ts";
import { countSkippedRows, findRootId, startConversation } from "./families.ts";
import { SessionReader, type SessionState } from "./reader.ts";
import { parseDocument, parseRow } from "./shape.ts";
import * as tables from "./tables.ts";
import { countTokens } from "./usage.ts";

/** For each session and line, how many rows were read and a hash of them. */
type Position = Record<string, Partial<Record<tables.Line, [count: number, hash: string]>>>;

/** What shows whether a row is still as it was. `updated` is 0 for a prompt, which changes in ways that bill nothing. */
interface Stamp {
  id: string;
  updated: number;
}

interface Message extends Stamp {
  fields: Fields | undefined;
}

interface Header extends Stamp {
  type: string;
  seq: number;
  bytes: number;
}

/** One session while it is read. */
interface Reading {
  file: string;
  session: string;
  reader: SessionReader;
  wantsText: boolean;
}

const BATCH_ROWS = 32;
const BATCH_BYTES = 4e6;
const REQUEST_TYPES = ["assistant", "compaction"];

export const databaseLogs: Pick<Logs, "hasOnlyGrown" | "read"> = {
  hasOnlyGrown: (log, position) => attempt(() => isUnchanged(dirname(log.path), JSON.parse(position))) ?? false,
  read: readFamily,
};

function isUnchanged(file: string, position: Position): boolean {
  return Object.entries(position).every(([session, marks]) =>
    Object.entries(marks).every(([line, [count, hash]]) => {
      const stamps = line === "1" ? listMessages(file, session) : listHeaders(file, session);
      return hashStamps(stamps, count) === hash;
    }),
  );
}

function readFamily(log: Log, { emit, wantsText, after }: ReadingOptions): ReadingEnd {
  const [file, root] = [dirname(log.path), findRootId(log)];
  // The totals are read before the rows, so that they hold nothing which the rows have yet to show.
  const family = withReadOnly(file, (database) => tables.findFamily(database, root));
  const position: Position = after ? JSON.parse(after.position) : {};
  const states = (after?.state ?? new Map()) as Map<string, SessionState>;
  startConversation(root, family[0], emit);
  for (const session of family) {
    const reader = new SessionReader(session, emit, states.get(session.id));
    const reading = { file, session: session.id, reader, wantsText };
    const marks = { ...position[session.id] };
    for (const line of session.lines) {
      const start = marks[line]?.[0] ?? 0;
      const stamps = line === 1 ? readMessages(reading, start) : readRows(reading, start);
      marks[line] = [stamps.length, hashStamps(stamps, stamps.length)];
    }
    position[session.id] = marks;
    states.set(session.id, reader.state);
  }
  return { position: JSON.stringify(position), state: states, ...countSkippedRows([...states.values()]) };
}

/** Reads 1.x up to its last finished answer, since a prompt's parts are written after it. Returns all the rows to there. */
function readMessages({ file, session, reader, wantsText }: Reading, start: number): Stamp[] {
  const all = listMessages(file, session);
  const end = all.findLastIndex(({ fields }) => !fields || (fields.role !== "user" && isFinished(fields))) + 1;
  for (let first = start; first < end; first += BATCH_ROWS) {
    const batch = all.slice(first, Math.min(end, first + BATCH_ROWS));
    const ids = batch.map(({ id }) => id);
    const parts = parseParts(
      withReadOnly(file, (database) => tables.loadParts(database, 1, ids)),
      (bytes) => parseRow("part", bytes, wantsText),
      reader.state,
    );
    for (const { id, fields } of batch) {
      if (fields) reader.readMessage(id, fields, parts.get(id) ?? []);
      else reader.state.brokenRows++;
    }
  }
  return all.slice(0, end);
}

/** Reads 2.x up to a last request that has not finished. Returns all the rows to there. */
function readRows(reading: Reading, start: number): Stamp[] {
  const { file, session, reader, wantsText } = reading;
  const all = listHeaders(file, session);
  const lastRequest = all.findLast(({ type }) => REQUEST_TYPES.includes(type));
  if (start === 0 && all.length > 0) readInstructions(reading);
  for (const batch of splitBatches(all.slice(start))) {
    const [ids, firstSeq, lastSeq] = [batch.map(({ id }) => id), batch[0]?.seq ?? 0, batch.at(-1)?.seq ?? 0];
    const [rows, outside] = withReadOnly(file, (database) => [
      new Map(tables.loadRows(database, session, firstSeq, lastSeq)),
      tables.loadParts(database, 2, ids),
    ]);
    const blocks = parseParts(outside, (bytes) => parseRow("block", bytes, wantsText), reader.state);
    for (const header of batch) {
      const bytes = rows.get(header.id);
      const row = bytes && parseRow("message", bytes, wantsText);
      // A row that is gone was reverted a moment ago.
      if (bytes === undefined || (header === lastRequest && row && !isFinished(row)))
        return all.slice(0, all.indexOf(header));
      const own = blocks.get(header.id);
      if (row)
        reader.readRow(header.id, header.type, own ? { ...row, content: [...own, ...asList(row.content)] } : row);
      else reader.state.brokenRows++;
    }
  }
  reader.addRemainder();
  return all;
}

function readInstructions({ file, session, reader }: Reading): void {
  const [files, skills] = withReadOnly(file, (database) =>
    ["core/instructions", "core/skill-guidance"].map((key) => {
      const json = tables.findInstructions(database, session, key);
      return asList(json && attempt(() => JSON.parse(`${json}`))).map(asFields);
    }),
  );
  for (const { path, content } of files ?? [])
    reader.addPrefix("instructions", cleanPath(`${path}`), `${content}`.length);
  for (const skill of skills ?? []) reader.addPrefix("skill", `${skill.id ?? skill.name}`, measureValue(skill));
}

function listMessages(file: string, session: string): Message[] {
  return withReadOnly(file, (database) => tables.listMessages(database, session)).map(([id, updated, data]) => {
    const fields = parseDocument(data ?? "");
    return fields?.role === "user" ? { id, updated: 0, fields: { role: "user" } } : { id, updated, fields };
  });
}

function listHeaders(file: string, session: string): Header[] {
  const rows = withReadOnly(file, (database) => tables.listRowHeaders(database, session));
  return rows.map(([id, updated, type, seq, bytes]) => ({
    id,
    updated: type === "user" ? 0 : updated,
    type,
    seq,
    bytes,
  }));
}

/** An answer of a client that was killed can have its tokens and no end. */
function isFinished(row: Fields): boolean {
  const hasEnded = row.status === undefined ? dig(row, "time", "completed") !== undefined : row.status !== "running";
  return hasEnded || contextAfter(countTokens(row.tokens)) > 0;
}

/** By the id of their message. */
function parseParts(
  rows: tables.DataRow[],
  parse: (bytes: Uint8Array) => Fields | undefined,
  state: SessionState,
): Map<string, Fields[]> {
  const parts = new Map<string, Fields[]>();
  for (const [message, bytes] of rows) {
    const part = bytes && parse(bytes);
    if (part) parts.getOrInsert(message, []).push(part);
    else state.brokenRows++;
  }
  return parts;
}

function splitBatches(headers: Header[]): Header[][] {
  const batches: Header[][] = [];
  let bytes = Infinity;
  for (const header of headers) {
    if (bytes > BATCH_BYTES || batches.at(-1)?.length === BATCH_ROWS) {
      batches.push([]);
      bytes = 0;
    }
    batches.at(-1)?.push(header);
    bytes += header.bytes;
  }
  return batches;
}

function hashStamps(stamps: Stamp[], count: number): string {
  let text = "";
  for (const { id, updated } of stamps.slice(0, count)) text += `${id} ${updated} `;
  return Bun.hash(text).toString(36);
}
