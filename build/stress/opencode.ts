/** A scenario of OpenCode's database, which the client writes to while `report` reads it. */
import { Database } from "bun:sqlite";
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { makeRepository } from "../../src/install/trial.ts";
import { seededRandom } from "../../src/lib/statistics.ts";
import { check, inParallel, type Site } from "./site.ts";
import { makeBillCheck, REPORT } from "./stores.ts";

const SESSIONS = 12;
const OUTPUT_TOKENS = 100;
/** The columns of 2.x that are read. */
const TABLES = `
  PRAGMA journal_mode = WAL;
  CREATE TABLE session_v2 (
    id TEXT PRIMARY KEY, parent_id TEXT, fork_session_id TEXT, directory TEXT, version TEXT DEFAULT '2.6.6', title TEXT,
    time_created INTEGER, time_updated INTEGER, cost REAL DEFAULT 0, tokens_input INTEGER DEFAULT 0,
    tokens_output INTEGER DEFAULT 0, tokens_reasoning INTEGER DEFAULT 0, tokens_cache_read INTEGER DEFAULT 0,
    tokens_cache_write INTEGER DEFAULT 0
  );
  CREATE TABLE session_message (
    id TEXT PRIMARY KEY, session_id TEXT, type TEXT, seq INTEGER, time_created INTEGER, time_updated INTEGER, data TEXT,
    UNIQUE (session_id, seq)
  )`;

export async function liveOpenCode(site: Site): Promise<string> {
  makeRepository(site.root, {});
  const folder = join(site.home, ".local/share/opencode");
  mkdirSync(folder, { recursive: true });
  const client = new ScriptedClient(join(folder, "opencode.db"), site.root);
  await client.work(100);
  const { milliseconds } = await site.command(REPORT);

  let isReading = true;
  const read = inParallel(60, 3, async (index) => {
    if (index % 3 === 0) return site.killAfter((milliseconds * index) / 60, REPORT);
    const least = client.requests;
    const { exitCode, stdout, stderr } = await site.command(REPORT);
    check(exitCode === 0 && !stderr, `report said: ${stderr.slice(0, 300)}`);
    const counted = JSON.parse(stdout).usage.totals.output_tokens / OUTPUT_TOKENS;
    check(counted >= least && counted <= client.requests, `${counted} requests, of ${least} to ${client.requests}`);
    return undefined;
  }).finally(() => {
    isReading = false;
  });
  const write = async (): Promise<void> => {
    while (isReading) await client.work(20);
  };
  await Promise.all([read, write()]);

  const { totals } = JSON.parse((await site.command(REPORT)).stdout).usage;
  check(totals.requests === client.requests, `${totals.requests} requests of ${client.requests}`);
  const checkReport = await makeBillCheck(site, REPORT, [...REPORT, "--no-history"]);
  await checkReport("once the client had stopped");
  for (const ending of ["", "-wal", "-shm"]) rmSync(join(folder, `opencode.db${ending}`), { force: true });
  await checkReport("once the database was deleted");
  return `60 runs, a third of them killed, beside ${client.starts} starts of the client: each of its ${client.requests} requests counted once`;
}

/** Writes as OpenCode 2.x does: an answer's row comes first without tokens, and is finished in place with the totals. */
class ScriptedClient {
  requests = 0;
  starts = 0;
  private readonly random = seededRandom(1);

  constructor(
    private readonly path: string,
    directory: string,
  ) {
    using database = new Database(path);
    database.run(TABLES);
    const insert =
      "INSERT INTO session_v2 (id, parent_id, directory, time_created, time_updated) VALUES (?, ?, ?, ?, ?)";
    // Every third session is a subagent of the one before it.
    for (let index = 0; index < SESSIONS; index++)
      database.run(insert, [
        `ses_${index}`,
        index % 3 === 2 ? `ses_${index - 1}` : null,
        directory,
        Date.now(),
        Date.now(),
      ]);
  }

  /** Starts, makes some requests and stops. It fails if a reader holds it up for five seconds. */
  async work(requests: number): Promise<void> {
    this.starts++;
    {
      using database = new Database(this.path);
      database.run("PRAGMA busy_timeout = 5000; PRAGMA synchronous = OFF");
      for (let made = 0; made < requests; made++) await this.answer(database);
    }
    await Bun.sleep(100 * this.random());
  }

  private async answer(database: Database): Promise<void> {
    const [session, created, seq] = [`ses_${Math.floor(this.random() * SESSIONS)}`, Date.now(), 2 * this.requests];
    const add = (type: string, at: number, data: object): unknown =>
      database.run("INSERT INTO session_message VALUES (?, ?, ?, ?, ?, ?, ?)", [
        `msg_${at}`,
        session,
        type,
        at,
        created,
        created,
        JSON.stringify(data),
      ]);
    const started = {
      time: { created },
      agent: "build",
      model: { id: "claude-sonnet-5-5", providerID: "anthropic" },
      content: [],
    };
    add("user", seq, { time: { created }, text: "Go on." });
    add("assistant", seq + 1, started);
    await Bun.sleep(1 + 10 * this.random());

    const completed = Date.now();
    const tokens = { input: 3, output: OUTPUT_TOKENS, reasoning: 0, cache: { read: 20_000 + seq, write: 500 } };
    const content = [{ type: "text", text: "An answer. ".repeat(200) }];
    const finished = JSON.stringify({ ...started, time: { created, completed }, content, tokens });
    database.transaction(() => {
      database.run("UPDATE session_message SET data = ?, time_updated = ? WHERE id = ?", [
        finished,
        completed,
        `msg_${seq + 1}`,
      ]);
      database.run(
        `UPDATE session_v2 SET time_updated = ?, tokens_input = tokens_input + ?, tokens_output = tokens_output + ?,
           tokens_cache_read = tokens_cache_read + ?, tokens_cache_write = tokens_cache_write + ? WHERE id = ?`,
        [completed, tokens.input, tokens.output, tokens.cache.read, tokens.cache.write, session],
      );
    })();
    this.requests++;
  }
}
