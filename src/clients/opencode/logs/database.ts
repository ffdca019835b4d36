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
import type { MajorVersion } from "../versions.ts";
import { countSkippedRows, findRootId, startConversation } from "./families.ts";
import { MessageReader, type MessageReaderState } from "./reader.ts";
import { type Parser, parseBlocks, parseDocument, parseMessages, parseParts } from "./shape.ts";
import * as tables from "./tables.ts";
import { countTokens } from "./usage.ts";

/**
 * How many of a session's rows were read from one major version's tables, their checksum, and in 2.x the last one's
 * `seq`.
 */
interface Mark {
  count: number;
  checksum: number;
  seq: number;
}

/** The marks by session, and then by major version. */
type Position = Record<string, Partial<Record<MajorVersion, Mark>>>;

interface Message {
  id: string;
  stamp: string;
  fields: Fields | undefined;
}

/** One session while it is read. */
interface OpenSession {
  file: string;
  session: string;
  reader: MessageReader;
  wantsText: boolean;
}

const BATCH_ROWS = 32;
const START: Mark = { count: 0, checksum: 0, seq: -1 };
const PROMPT = { role: "user" };

export const databaseLogs: Pick<Logs, "hasOnlyGrown" | "read"> = {
  hasOnlyGrown: (log, position) => attempt(() => isUnchanged(dirname(log.path), JSON.parse(position))) ?? false,
  read: readFamily,
};

function isUnchanged(file: string, position: Position): boolean {
  return Object.entries(position).every(([session, marks]) =>
    Object.entries(marks).every(([major, { count, checksum }]) => {
      const stamps =
        major === "1" ? listMessages(file, session).map(({ stamp }) => stamp) : listRows(file, session).map(stampRow);
      return advance(START, stamps.slice(0, count)).checksum === checksum;
    }),
  );
}

function readFamily(log: Log, { emit, wantsText, after }: ReadingOptions): ReadingEnd {
  const [file, root] = [dirname(log.path), findRootId(log)];
  // The totals are read before the rows, so that they hold nothing which the rows have yet to show.
  const family = withReadOnly(file, (database) => tables.findFamily(database, root));
  const position: Position = after ? JSON.parse(after.position) : {};
  const states = (after?.state ?? new Map()) as Map<string, MessageReaderState>;
  startConversation(root, family[0], emit);
  for (const session of family) {
    const reader = new MessageReader(session, emit, states.get(session.id));
    const reading = { file, session: session.id, reader, wantsText };
    const marks = { ...position[session.id] };
    for (const major of session.majors)
      marks[major] = (major === 1 ? readMessages : readRows)(reading, marks[major] ?? START);
    position[session.id] = marks;
    states.set(session.id, reader.state);
  }
  return { position: JSON.stringify(position), state: states, ...countSkippedRows([...states.values()]) };
}

/** Reads 1.x up to its last finished answer, since a prompt's parts are written after it. */
function readMessages(reading: OpenSession, from: Mark): Mark {
  const { file, session, reader } = reading;
  const all = listMessages(file, session);
  const end =
    all.findLastIndex(({ fields }) => fields !== PROMPT && (fields?.role !== "assistant" || isFinished(fields))) + 1;
  const messages = all.slice(from.count, end);
  for (let first = 0; first < messages.length; first += BATCH_ROWS) {
    const batch = messages.slice(first, first + BATCH_ROWS);
    const ids = batch.map(({ id }) => id);
    const parts = groupParts(
      parseParts,
      withReadOnly(file, (database) => tables.loadParts(database, 1, ids)),
      reading,
    );
    for (const { id, fields } of batch) {
      if (fields) reader.readMessage(id, fields, parts.get(id) ?? []);
      else reader.state.brokenRows++;
    }
  }
  return advance(
    from,
    messages.map(({ stamp }) => stamp),
  );
}

/** Reads 2.x up to a last request that has not finished. */
function readRows(reading: OpenSession, from: Mark): Mark {
  const { file, session, reader, wantsText } = reading;
  const stamps: string[] = [];
  let { seq } = from;
  if (from.count === 0) readInstructions(reading);
  for (let count = BATCH_ROWS; count === BATCH_ROWS; ) {
    const [batch, outside] = withReadOnly(file, (database) => {
      const own = tables.loadRows(database, session, seq, BATCH_ROWS);
      const ids = own.map(([id]) => id);
      return [own, tables.loadParts(database, 2, ids)] as const;
    });
    const [messages, blocks] = [parseMessages(batch, wantsText), groupParts(parseBlocks, outside, reading)];
    count = batch.length;
    for (let index = 0; index < count; index++) {
      const [row, message] = [batch[index] as tables.Row, messages[index]];
      const [id, , , type] = row;
      if (message && isRequest(row) && !isFinished(message) && listRows(file, session).findLast(isRequest)?.[0] === id)
        return { ...advance(from, stamps), seq };
      const own = blocks.get(id);
      if (message)
        reader.readRow(id, type, own ? { ...message, content: [...own, ...asList(message.content)] } : message);
      else reader.state.brokenRows++;
      stamps.push(stampRow(row));
      seq = row[4];
    }
  }
  reader.addRemainder();
  return { ...advance(from, stamps), seq };
}

function readInstructions({ file, session, reader }: OpenSession): void {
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

/** A stamp changes whenever its row does. A prompt's does not, as 1.x keeps adding its turn's diffs to it. */
function listMessages(file: string, session: string): Message[] {
  return withReadOnly(file, (database) => tables.listMessages(database, session)).map(([id, updated, data]) => {
    const fields = parseDocument(data ?? "");
    return fields?.role === "user" ? { id, stamp: id, fields: PROMPT } : { id, stamp: id + updated, fields };
  });
}

function listRows(file: string, session: string): tables.Row[] {
  return withReadOnly(file, (database) => tables.listRows(database, session));
}

function stampRow([id, , updated]: tables.Row): string {
  return id + updated;
}

function advance(mark: Mark, stamps: string[]): Mark {
  return { ...mark, count: mark.count + stamps.length, checksum: Bun.hash.crc32(stamps.join(""), mark.checksum) };
}

function isRequest([, , , type]: tables.Row): boolean {
  return type === "assistant" || type === "compaction";
}

/** An answer of a client that was killed can have its tokens and no end. */
function isFinished(row: Fields): boolean {
  const hasEnded = row.status === undefined ? dig(row, "time", "completed") !== undefined : row.status !== "running";
  return hasEnded || contextAfter(countTokens(row.tokens)) > 0;
}

/** Returns the parts by the id of their message. */
function groupParts(
  parse: Parser,
  rows: tables.MessagePartRow[],
  { reader, wantsText }: OpenSession,
): Map<unknown, Fields[]> {
  const parts = new Map<unknown, Fields[]>();
  parse(rows, wantsText).forEach((part, index) => {
    if (part) parts.getOrInsert(rows[index]?.[0], []).push(part);
    else reader.state.brokenRows++;
  });
  return parts;
}
