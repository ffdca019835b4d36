/**
 * The requests in Copilot CLI's session store. The event logs have most of them too, but not those of a run of an older
 * version that was killed. The store's other tables hold the user's text, and are not read.
 */
import type { Database } from "bun:sqlite";
import type { ReadingEnd, ReadingOptions, UsageRecord } from "../../../core/logs.ts";
import { asCount, asText, type Fields } from "../../../lib/values.ts";
import { splitInput } from "../../shared/conventions.ts";
import type { DatabaseLogFormat } from "../../shared/logs/database-logs.ts";
import { NANO_AIU_PER_USD } from "../credits.ts";

/** The latest request's id without its sequence number, and how many consecutive rows have had that id. */
interface StoreState {
  name: string;
  count: number;
}

const TABLE = "assistant_usage_events";
const BYTES_PER_ROW = 200;

export const USAGE_TABLE: Omit<DatabaseLogFormat, "identifyReader" | "folders" | "findDatabases"> = {
  table: TABLE,
  sessionColumn: "session_id",
  listSessions: (database) =>
    database
      .query<{ session: string; count: number; first: unknown; last: unknown }, []>(
        `SELECT session, count, (SELECT created_at FROM ${TABLE} WHERE id = low) AS first,
           (SELECT created_at FROM ${TABLE} WHERE id = high) AS last
         FROM (SELECT session_id AS session, count(*) AS count, min(id) AS low, max(id) AS high FROM ${TABLE} GROUP BY 1)`,
      )
      .all()
      .map(({ session, count, first, last }) => ({
        session,
        size: count * BYTES_PER_ROW,
        born: parseTime(first) || 0,
        written: parseTime(last) || 0,
      })),
  hasOnlyGrown: (database, session, position) => position === markPosition(database, session, parseInt(position, 10)),
  read: readSession,
};

function readSession(database: Database, session: string, { emit, after }: ReadingOptions): ReadingEnd {
  let last = Number.parseInt(after?.position ?? "0", 10);
  let state = (after?.state ?? { name: "", count: 0 }) as StoreState;
  emit({ kind: "start", session, cwd: undefined, isBackup: true });
  // Versions differ in their columns.
  const rows = database.query<Fields, [string, number]>(
    `SELECT * FROM ${TABLE} WHERE session_id = ? AND id > ? ORDER BY id`,
  );
  for (const row of rows.all(session, last)) {
    // The id is made from the row's content, since the row's own id would change if the store were rebuilt.
    const name = [row.created_at, row.model, row.agent_id, row.input_tokens, row.output_tokens].join(" ");
    state = { name, count: name === state.name ? state.count + 1 : 1 };
    emit({ kind: "request", record: describeRow(row, `${session} ${name} ${state.count}`) });
    last = Number(row.id);
  }
  return { position: markPosition(database, session, last), state, brokenRows: 0, unknownRows: 0 };
}

function describeRow(row: Fields, id: string): UsageRecord {
  const [time, duration, billed] = [parseTime(row.created_at), asCount(row.duration_ms), asCount(row.total_nano_aiu)];
  const thread = asText(row.agent_id) ?? asText(row.parent_tool_call_id);
  return {
    id,
    time,
    sent: duration && time - duration,
    model: asText(row.model) ?? "unknown",
    actor: thread ? "worker" : "parent",
    thread,
    startedBy: asText(row.parent_tool_call_id),
    tokens: splitInput(row.input_tokens, row.cache_write_tokens, row.cache_read_tokens, row.output_tokens),
    effort: asText(row.reasoning_effort),
    purpose: row.initiator === "compaction" ? "compaction" : undefined,
    billedUsd: billed && billed / NANO_AIU_PER_USD,
  };
}

/** Marks a position by a row's id, the number of the session's rows up to that row, and the latest of their times. */
function markPosition(database: Database, session: string, last: number): string {
  const query = database.query(`SELECT count(*), max(created_at) FROM ${TABLE} WHERE session_id = ? AND id <= ?`);
  return [last, ...query.values(session, last).flat()].join(" ");
}

/** Parses a time. The column's default is in SQLite's own form, which is in UTC but has no zone. */
function parseTime(value: unknown): number {
  return Date.parse(`${value}`.replace(/^(\S+) ([\d:.]+)$/, "$1T$2Z"));
}
