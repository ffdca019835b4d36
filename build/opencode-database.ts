/**
 * OpenCode's database for the benchmark, in the form of 1.x or of 2.x. Its mix follows what users have published of
 * theirs: about twenty messages a session, four parts a message and 3 KB a part. 1.x also keeps a copy of every change
 * in `event`, which is seven tenths of its file. 2.x does not, so the same size holds four times the conversations.
 * The text is this project's source.
 */
import { Database } from "bun:sqlite";
import { mkdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Fields } from "../src/lib/values.ts";

export type Line = 1 | 2;

interface Call {
  tool: string;
  input: Fields;
  output: string;
  metadata: Fields;
}

/** The columns and indexes that a reader could use. */
const SESSION_COLUMNS = `id text PRIMARY KEY, project_id text, parent_id text, directory text, title text, version text,
  cost real DEFAULT 0, tokens_input integer DEFAULT 0, tokens_output integer DEFAULT 0, tokens_reasoning integer DEFAULT 0,
  tokens_cache_read integer DEFAULT 0, tokens_cache_write integer DEFAULT 0, time_created integer, time_updated integer`;
const ROW_COLUMNS = "time_created integer, time_updated integer, data text";
const SCHEMAS = {
  1: `CREATE TABLE session (${SESSION_COLUMNS});
      CREATE INDEX session_parent_idx ON session (parent_id);
      CREATE TABLE message (id text PRIMARY KEY, session_id text, ${ROW_COLUMNS});
      CREATE INDEX message_session_time_created_id_idx ON message (session_id, time_created, id);
      CREATE TABLE part (id text PRIMARY KEY, message_id text, session_id text, ${ROW_COLUMNS});
      CREATE INDEX part_message_id_id_idx ON part (message_id, id);
      CREATE INDEX part_session_idx ON part (session_id);
      CREATE TABLE event (id text PRIMARY KEY, aggregate_id text, type text, data text);`,
  2: `CREATE TABLE session_v2 (${SESSION_COLUMNS}, fork_session_id text);
      CREATE INDEX session_v2_parent_idx ON session_v2 (parent_id);
      CREATE TABLE session_message (id text PRIMARY KEY, session_id text, type text, seq integer, ${ROW_COLUMNS});
      CREATE UNIQUE INDEX session_message_session_seq_idx ON session_message (session_id, seq);
      CREATE INDEX session_message_session_type_seq_idx ON session_message (session_id, type, seq);
      CREATE INDEX session_message_session_time_created_id_idx ON session_message (session_id, time_created, id);
      CREATE INDEX session_message_time_created_idx ON session_message (time_created);`,
};
const MODEL = "claude-sonnet-5-5";
/** The requests of sessions in turn. Those that are shorter than ten are subagents of the one before. */
const SESSION_LENGTHS = [62, 6, 9, 12, 5, 28, 8, 30];
const EVENT_COPIES = 3;
const SOURCE_FOLDER = join(import.meta.dir, "../src");

/** Fills a home with a database. The function that it returns adds one request to it. */
export function writeOpencodeDatabase(home: string, bytes: number, line: Line): () => void {
  const path = join(home, ".local/share/opencode/opencode.db");
  mkdirSync(dirname(path), { recursive: true });
  const writer = new Writer(line);
  {
    using database = new Database(path);
    database.run(`PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; ${SCHEMAS[line]}`);
    for (let index = 0; statSync(path).size < bytes; index++) {
      database.transaction(() => writer.addSession(database, index))();
    }
    database.run("PRAGMA journal_mode = WAL");
  }
  return () => {
    using database = new Database(path);
    writer.addRequest(database);
  };
}

class Writer {
  private readonly source = [...new Bun.Glob("**/*.ts").scanSync({ cwd: SOURCE_FOLDER, absolute: true })]
    .sort()
    .map((path) => readFileSync(path, "utf8"))
    .join("");
  private readonly table: string;
  private session = "";
  private parent = "";
  private time = Date.UTC(2026, 9, 1);
  private serial = 0;
  private requests = 0;
  /** The tokens of the context that are in the cache, and those that the next request writes to it. */
  private context = 0;
  private uncached = 0;

  constructor(private readonly line: Line) {
    this.table = line === 1 ? "session" : "session_v2";
  }

  addSession(database: Database, index: number): void {
    const length = SESSION_LENGTHS[index % SESSION_LENGTHS.length] ?? 0;
    this.session = this.makeId("ses");
    [this.context, this.uncached] = [0, 10_000];
    if (length >= 10) this.parent = this.session;
    const version = this.line === 1 ? "1.19.5" : "2.2.5";
    database
      .query(
        `INSERT INTO ${this.table} (id, project_id, parent_id, directory, title, version, time_created, time_updated)
         VALUES (?, 'global', ?, '/repo', 'A task', ?, ?4, ?4)`,
      )
      .run(this.session, length < 10 ? this.parent : null, version, this.time);
    for (let request = 0; request < length; request++) {
      if (request % 10 === 0) this.addPrompt(database);
      this.addRequest(database);
    }
  }

  addRequest(database: Database): void {
    const [thought, { tool, input, output, metadata }] = [this.takeText(700), this.makeCall()];
    const write = this.uncached;
    const tokens = { input: 3, output: 400, reasoning: 0, cache: { read: this.context, write } };
    const time = { created: this.time, completed: this.time + 9000 };
    const usage = { cost: 0.02, tokens };
    const [id, signature] = [this.makeId("toolu"), Buffer.from(this.takeText(400)).toString("base64")];
    this.context += write;
    this.uncached = tokens.output + Math.ceil(output.length / 3);
    if (this.line === 1) {
      const message = { role: "assistant", mode: "build", agent: "build", path: { cwd: "/repo", root: "/repo" } };
      const state = { status: "completed", input, output, metadata, title: tool, time };
      this.addMessage(database, { ...message, ...usage, modelID: MODEL, providerID: "anthropic", time }, [
        { snapshot: id, type: "step-start" },
        { type: "reasoning", text: thought, time, metadata: { anthropic: { signature } } },
        { type: "tool", tool, callID: id, state },
        { reason: "tool-calls", snapshot: id, type: "step-finish", ...usage },
      ]);
    } else {
      const state = { status: "completed", input, content: [{ type: "text", text: output }], metadata };
      const content = [
        { type: "reasoning", text: thought, native: { signature }, time },
        { type: "tool", id, name: tool, executed: false, state, time },
      ];
      const model = { id: MODEL, providerID: "anthropic", variant: "default" };
      this.addRow(database, "assistant", { time, agent: "build", model, content, finish: "tool-calls", ...usage });
    }
    database
      .query(
        `UPDATE ${this.table} SET time_updated = ?, cost = cost + ?, tokens_input = tokens_input + ?,
         tokens_output = tokens_output + ?, tokens_cache_read = tokens_cache_read + ?,
         tokens_cache_write = tokens_cache_write + ? WHERE id = ?`,
      )
      .run(time.completed, usage.cost, tokens.input, tokens.output, tokens.cache.read, write, this.session);
    this.time += 30_000;
  }

  private addPrompt(database: Database): void {
    const [time, text] = [{ created: this.time }, this.takeText(300)];
    const diffs = [{ file: "src/main.ts", patch: this.takeText(2000), additions: 20, deletions: 4 }];
    if (this.line === 2) this.addRow(database, "user", { time, text, files: [] });
    else this.addMessage(database, { role: "user", time, summary: { diffs } }, [{ type: "text", text }]);
    this.time += 1000;
  }

  /** Of every ten calls, five read, three run a command and two edit. One read in eight is of a large file. */
  private makeCall(): Call {
    const turn = this.requests++ % 10;
    const path = `/repo/src/file-${this.requests % 500}.ts`;
    const file = this.line === 1 ? { filePath: path } : { path };
    const shown = (metadata: Fields): Fields => ({ ...(this.line === 1 && metadata), truncated: false });
    if (turn % 2 === 0) {
      const text = this.takeText(this.requests % 16 === 1 ? 36_000 : 4500);
      const output = text.replace(/^/gm, (_, at) => `${at >> 5}: `);
      return { tool: "read", input: file, output, metadata: shown({ preview: text.slice(0, 700), display: { text } }) };
    }
    if (turn < 7) {
      const [tool, output] = [this.line === 1 ? "bash" : "shell", this.takeText(2500)];
      return { tool, input: { command: "bun test" }, output, metadata: shown({ output, exit: 0 }) };
    }
    const input = { ...file, oldString: this.takeText(500), newString: this.takeText(800) };
    return { tool: "edit", input, output: "Edit applied successfully.", metadata: { diff: this.takeText(2000) } };
  }

  private addMessage(database: Database, message: Fields, parts: Fields[]): void {
    const id = this.makeId("msg");
    const addEvent = (type: string, data: string): unknown =>
      database.query("INSERT INTO event VALUES (?, ?, ?, ?)").run(this.makeId("evt"), this.session, type, data);
    const data = JSON.stringify(message);
    database.query("INSERT INTO message VALUES (?, ?, ?3, ?3, ?)").run(id, this.session, this.time, data);
    for (let copy = 0; copy < EVENT_COPIES; copy++) addEvent("message.updated.1", data);
    for (const part of parts.map((one) => JSON.stringify(one))) {
      database
        .query("INSERT INTO part VALUES (?, ?, ?, ?4, ?4, ?)")
        .run(this.makeId("prt"), id, this.session, this.time, part);
      for (let copy = 0; copy < EVENT_COPIES; copy++) addEvent("message.part.updated.1", part);
    }
  }

  private addRow(database: Database, type: string, row: Fields): void {
    database
      .query("INSERT INTO session_message VALUES (?, ?, ?, ?, ?5, ?5, ?)")
      .run(this.makeId("msg"), this.session, type, this.serial, this.time, JSON.stringify(row));
  }

  private makeId(prefix: string): string {
    return `${prefix}_${(++this.serial).toString(16).padStart(12, "0")}${Bun.hash(`${this.serial}`).toString(36)}`;
  }

  private takeText(length: number): string {
    const start = (this.serial * 7919 + length) % (this.source.length - length);
    return this.source.slice(start, start + length);
  }
}
