/**
 * Every query that is made of OpenCode's database. It also holds the user's credentials, in tables that none of these
 * names. An upgrade to 2.x copies the rows of 1.x into new tables under the same ids, and keeps the old ones.
 */
import type { Database } from "bun:sqlite";
import { attempt } from "../../../lib/errors.ts";
import { asAmount, asText, type Fields } from "../../../lib/values.ts";
import type { MajorVersion } from "../versions.ts";
import type { ListedSession } from "./families.ts";
import type { SessionFacts } from "./reader.ts";

export interface DatabaseSession extends SessionFacts {
  /** The major versions whose tables have this session. */
  majors: MajorVersion[];
}

export type MessageRow = [id: string, updated: number, data: string];
export type MessagePartRow = [message: string, data: Uint8Array | null];
/** A row of 2.x. */
export type Row = [id: string, data: Uint8Array | null, updated: number, type: string, seq: number];

interface Schema {
  tables: Set<unknown>;
  majors: MajorVersion[];
  /** The bytes in a row's data. SQLite before 3.43, as on macOS 13, can only count them by loading it. */
  length: string;
}

const TABLES = {
  1: { sessions: "session", messages: "message", latestFirst: "time_created DESC", spent: "0" },
  2: { sessions: "session_v2", messages: "session_message", latestFirst: "seq DESC", spent: "tokens_output" },
};
const TOTAL_COLUMNS = "tokens_input, tokens_output, tokens_reasoning, tokens_cache_read, tokens_cache_write";
const BYTES_PER_MESSAGE = 8000;
/** An answer is updated in place until it ends, and a few prompts can be queued behind it. */
const CHANGING_MESSAGES = 2;
/** A prompt of 1.x holds the diffs of its turn, which reach hundreds of megabytes. */
const LARGEST_PROMPT_BYTES = 65_536;

const schemas = new WeakMap<Database, Schema>();

/** No message's data is loaded for this. */
export function listSessions(database: Database): ListedSession[] {
  return readSchema(database).majors.flatMap((major) => {
    const { sessions, messages, latestFirst, spent } = TABLES[major];
    const own = `FROM ${messages} WHERE session_id = session.id`;
    const query = database.query(
      `SELECT id, parent_id, time_created, time_updated, ${spent}, (SELECT count(*) ${own}),
         (SELECT max(time_updated) FROM (SELECT time_updated ${own} ORDER BY ${latestFirst} LIMIT ${CHANGING_MESSAGES}))
       FROM ${sessions} AS session`,
    );
    return query.values().map(([id, parent, ...numbers]) => {
      const [born = 0, updated = 0, output = 0, count = 0, changed = 0] = numbers.map((one) => asAmount(one));
      const written = Math.max(updated, changed);
      // A log is continued only if its size has grown, so an answer that ends in place must add to that too.
      const size = count && count * BYTES_PER_MESSAGE + output + Math.ceil(Math.max(0, written - born) / 1000);
      return { id: `${id}`, parent: asText(parent), size, written, born };
    });
  });
}

/** A session and all that descend from it, the oldest first. */
export function findFamily(database: Database, root: string): DatabaseSession[] {
  const family = new Map<string, DatabaseSession>();
  const ids = new Set([root]);
  for (const id of ids) {
    for (const major of readSchema(database).majors) {
      const totals = major === 2 ? `, fork_session_id, cost, ${TOTAL_COLUMNS}` : "";
      const query = database.query<Fields, [string]>(
        `SELECT id, parent_id, directory, version, time_created${totals} FROM ${TABLES[major].sessions}
         WHERE ${id === root ? "id = ?1 OR" : ""} parent_id = ?1`,
      );
      for (const row of query.all(id)) {
        const session = describeSession(row, major);
        family.set(session.id, { ...session, majors: [...(family.get(session.id)?.majors ?? []), major] });
        ids.add(session.id);
      }
    }
  }
  return [...family.values()].sort((a, b) => a.created - b.created);
}

export function findTitle(database: Database, id: string): unknown {
  const find = (major: MajorVersion): unknown =>
    database.query(`SELECT title FROM ${TABLES[major].sessions} WHERE id = ?`).values(id)[0]?.[0];
  return readSchema(database).majors.map(find).findLast(Boolean);
}

/** The first and the last time that each version began a session. A fork that 2.x makes has its original's version. */
export function listVersions(database: Database): { version: string; time: number }[] {
  return readSchema(database).majors.flatMap((major) => {
    const query = database.query<{ version: string; first: number; last: number }, []>(
      `SELECT version, min(time_created) AS first, max(time_created) AS last FROM ${TABLES[major].sessions}
       WHERE parent_id IS NULL ${major === 2 ? "AND fork_session_id IS NULL" : ""} GROUP BY version`,
    );
    return query.all().flatMap(({ version, first, last }) => [first, last].map((time) => ({ version, time })));
  });
}

/** The messages of 1.x. A large one that finished no request is a prompt, and is not loaded. */
export function listMessages(database: Database, session: string): MessageRow[] {
  const { length } = readSchema(database);
  const query = database.query(
    `SELECT id, time_updated, iif(${length} <= ${LARGEST_PROMPT_BYTES} OR EXISTS (
         SELECT 1 FROM part WHERE message_id = message.id AND instr(part.data, '"step-finish"')
       ), CAST(data AS TEXT), '{"role":"user"}')
     FROM message WHERE session_id = ? ORDER BY time_created, id`,
  );
  return query.values(session) as MessageRow[];
}

/** The parts of 1.x's messages, or those that 2.x keeps outside its own. */
export function loadParts(database: Database, major: MajorVersion, messages: string[]): MessagePartRow[] {
  const [table, order] = major === 1 ? ["part", "id"] : ["session_part", "ordinal"];
  if (!readSchema(database).tables.has(table)) return [];
  const query = database.query(
    `SELECT message_id, CAST(data AS BLOB) FROM ${table}
     WHERE message_id IN (SELECT value FROM json_each(?)) ORDER BY message_id, ${order}`,
  );
  return query.values(JSON.stringify(messages)) as MessagePartRow[];
}

/** The rows of 2.x, without their data. */
export function listRows(database: Database, session: string): Row[] {
  return database.query(selectRows(database, "NULL")).values(session, -1, -1) as Row[];
}

export function loadRows(database: Database, session: string, afterSeq: number, count: number): Row[] {
  return database.query(selectRows(database, "CAST(data AS BLOB)")).values(session, afterSeq, count) as Row[];
}

/** The JSON of a kind of instruction that 2.x sent with a session's requests, such as `core/instructions`. */
export function findInstructions(database: Database, session: string, key: string): unknown {
  const { tables } = readSchema(database);
  if (!tables.has("instruction_state") || !tables.has("instruction_blob")) return undefined;
  const query = database.query(
    `SELECT value FROM instruction_state JOIN instruction_blob ON hash = json_extract(initial_values, ?)
     WHERE session_id = ? AND json_valid(initial_values)`,
  );
  return query.values(`$."${key}"`, session)[0]?.[0];
}

function describeSession(row: Fields, major: MajorVersion): SessionFacts {
  const cache = { read: row.tokens_cache_read, write: row.tokens_cache_write };
  const tokens = { input: row.tokens_input, output: row.tokens_output, reasoning: row.tokens_reasoning, cache };
  return {
    id: `${row.id}`,
    parent: asText(row.parent_id),
    directory: asText(row.directory),
    version: asText(row.version),
    created: asAmount(row.time_created) ?? 0,
    totals: major === 2 ? { tokens, cost: row.cost } : undefined,
    totalsLackCopies: Boolean(row.fork_session_id),
  };
}

/** Leaves out the rows that an upgrade copied. The originals are better, as the copies of compactions lack their tokens. */
function selectRows(database: Database, data: string): string {
  const hasOriginals = readSchema(database).majors.includes(1);
  const isNoCopy = hasOriginals ? "AND id NOT IN (SELECT id FROM message WHERE session_id = ?1)" : "";
  return `SELECT id, ${data}, time_updated, type, seq FROM session_message
    WHERE session_id = ?1 AND seq > ?2 ${isNoCopy} ORDER BY seq LIMIT ?3`;
}

/** 1.x has a `session_message` of its own, which holds no request. */
function readSchema(database: Database): Schema {
  return schemas.getOrInsertComputed(database, () => {
    const tables = new Set(database.query("SELECT name FROM sqlite_master WHERE type = 'table'").values().flat());
    const majors = ([1, 2] as const).filter(
      (major) => tables.has(TABLES[major].sessions) && tables.has(TABLES[major].messages),
    );
    const canMeasure = attempt(() => database.query("SELECT octet_length('')"));
    return { tables, majors, length: canMeasure ? "octet_length(data)" : "length(CAST(data AS BLOB))" };
  });
}
