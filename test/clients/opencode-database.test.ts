/** OpenCode's database while the client writes to it, and what a reading leaves behind. */
import { describe, expect, test } from "bun:test";
import {
  chmodSync,
  closeSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { opencodeLogs } from "../../src/clients/opencode/logs.ts";
import { withReadOnly } from "../../src/clients/shared/logs/read-only.ts";
import { listLogs } from "../../src/core/logs.ts";
import { historyPath } from "../../src/ledger/history/database.ts";
import { run } from "../../src/lib/scratch.ts";
import { addTotals, OpencodeHome } from "../support/opencode.ts";
import { BINARY } from "../support/repo.ts";

const SECRET = "sk-a-credential";

/** Reads the first conversation, as the history would. Returns the outputs of its requests. */
function follow(home) {
  let [size, after] = [0];
  return (watch = () => {}) => {
    const log = listLogs(opencodeLogs, home.env).sort((a, b) => a.born - b.born)[0];
    const isContinued = Boolean(after) && log.size > size && opencodeLogs.hasOnlyGrown(log, after.position);
    const outputs = [];
    const emit = ({ record }) => {
      watch();
      if (record) outputs.push(record.tokens.output);
    };
    [size, after] = [log.size, opencodeLogs.read(log, { emit, after: isContinued ? after : undefined })];
    return { isContinued, outputs };
  };
}

/** Some builds of SQLite keep the journal when the last connection closes. */
function putToRest(home, database = home.open()) {
  database.run("PRAGMA wal_checkpoint(TRUNCATE)");
  database.close();
  for (const journal of ["-wal", "-shm"]) rmSync(home.file + journal, { force: true });
}

describe.each([
  [1, "1.19.5"],
  [2, "2.2.5"],
  [2, "upgraded"],
])("line %d of %s", (line, name) => {
  test("only what is new is read, and an answer once it has ended", () => {
    const home = new OpencodeHome(name);
    using database = home.open();
    const read = follow(home);
    read();
    const answer = home.startAnswer(database, line);
    expect(read()).toEqual({ isContinued: true, outputs: [] });
    answer.finish(500, 7);
    expect(read()).toEqual({ isContinued: true, outputs: [7] });
    // The client was killed during this one.
    home.startAnswer(database, line);
    database.run("BEGIN EXCLUSIVE");
    home.startAnswer(database, line).finish(600, 8);
    expect(read()).toEqual({ isContinued: true, outputs: [] });
    database.run("COMMIT");
    expect(read()).toEqual({ isContinued: true, outputs: [8] });
  });

  test("no snapshot is held while rows are worked on, so the client can reset its journal", () => {
    const home = new OpencodeHome(name);
    using database = home.open();
    for (let count = 0; count < 70; count++) home.startAnswer(database, line).finish(500, 7);
    database.run("CREATE TABLE other (value)");
    const blocked = [];
    const { outputs } = follow(home)(() => {
      database.run("INSERT INTO other VALUES (1)");
      blocked.push(database.query("PRAGMA wal_checkpoint(TRUNCATE)").get().busy);
    });
    expect([outputs.filter((output) => output === 7).length, new Set(blocked)]).toEqual([70, new Set([0])]);
  });

  test("a client that writes throughout never waits, and each of its requests counts once", async () => {
    const home = new OpencodeHome(name);
    const before = home.readTotals();
    using database = home.open();
    database.run("PRAGMA busy_timeout = 0; PRAGMA wal_autocheckpoint = 10; PRAGMA synchronous = OFF");
    let [requests, answer] = [0, home.startAnswer(database, line)];
    for (let round = 0; round < 4; round++) {
      const report = run([BINARY, "report", "--all-projects"], { cwd: home.root, env: home.env, timeoutSeconds: 100 });
      while (Bun.peek.status(report) === "pending") {
        answer.finish(500, 7);
        answer = home.startAnswer(database, line);
        requests++;
        await Bun.sleep(2);
      }
      expect(await report).toMatchObject({ exitCode: 0, stderr: "" });
    }
    expect(home.readTotals()).toEqual(addTotals(before, { requests, prompt: 500 * requests, output: 7 * requests }));
  });

  test("reverted requests were billed, and count once however often it happens", () => {
    const home = new OpencodeHome(name);
    let expected = home.readTotals();
    using database = home.open();
    let last = null;
    for (const prompt of [30_000, 40_000, 900]) {
      last?.remove();
      last = home.startAnswer(database, line);
      last.finish(prompt, 7);
      expected = addTotals(expected, { requests: 1, prompt, output: 7 });
      expect(home.readTotals()).toEqual(expected);
    }
    // The totals of 2.x have them even where no report saw them.
    if (line === 2) expect(home.readTotals(" --no-history").prompt).toBe(expected.prompt);
  });
});

test("a row that changes after it was read is read again", () => {
  const home = new OpencodeHome("1.19.5");
  const before = home.readTotals();
  using database = home.open();
  const early = home.startAnswer(database, 1);
  home.startAnswer(database, 1).finish(500, 7);
  expect(home.readTotals().output).toBe(before.output + 7);
  early.finish(600, 8, Date.UTC(2027, 0, 3));
  expect(home.readTotals().output).toBe(before.output + 15);
});

test("a title that comes late, and a request that was reverted unseen, count once", () => {
  const home = new OpencodeHome("2.2.5");
  const before = home.readTotals();
  using database = home.open();
  const seen = home.startAnswer(database, 2);
  seen.finish(30_000, 7);
  database.run("UPDATE session_v2 SET tokens_output = tokens_output + 5 WHERE id = ?", [seen.session]);
  expect(home.readTotals().output).toBe(before.output + 12);
  const unseen = home.startAnswer(database, 2);
  unseen.finish(40_000, 8);
  for (const answer of [seen, unseen]) answer.remove();
  expect(home.readTotals()).toMatchObject({ prompt: before.prompt + 70_000, output: before.output + 20 });
});

test("a conversation that is reverted to its start counts once, also when it goes on and is reverted again", () => {
  const home = new OpencodeHome("2.2.5");
  using database = home.open();
  database.run("DELETE FROM session_v2 WHERE parent_id IS NOT NULL");
  let expected = home.readTotals();
  for (const prompt of [30_000, 900, 40_000]) {
    database.run("DELETE FROM session_message");
    home.startAnswer(database, 2).finish(prompt, 7);
    expected = addTotals(expected, { requests: 1, prompt, output: 7 });
    expect(home.readTotals()).toEqual(expected);
  }
});

test("no other table is read, and nothing of one or of the text is kept", () => {
  const home = new OpencodeHome("upgraded");
  const before = home.readTotals(" --no-history");
  const database = home.open();
  for (const table of ["credential", "account", "event"])
    database.run(`CREATE TABLE ${table} (value); INSERT INTO ${table} VALUES ('${SECRET}')`);
  const pages = database
    .query("SELECT rootpage FROM sqlite_master WHERE name IN ('credential', 'account', 'event')")
    .values();
  putToRest(home, database);
  // Any query of these tables now fails, and a copy of their bytes would still show.
  const file = openSync(home.file, "r+");
  for (const [page] of pages) writeSync(file, Buffer.alloc(16, 0xff), 0, 16, (page - 1) * 4096);
  closeSync(file);
  expect(() => withReadOnly(home.file, (opened) => opened.query("SELECT * FROM credential").all())).toThrow();
  expect(home.readTotals()).toEqual(before);
  const kept = readFileSync(historyPath(home.env), "latin1") + home.run("report --all-projects --export").out;
  for (const text of [SECRET, "Buy milk", "Tidy the notes", "seq 1 5"]) expect(kept).not.toContain(text);
});

test("a database at rest is left as it was, with no journal, also in a folder that cannot be written to", () => {
  const home = new OpencodeHome("2.2.5");
  putToRest(home);
  const folder = dirname(home.file);
  const snapshot = () => [readdirSync(folder), statSync(folder).mtimeMs, readFileSync(home.file)];
  const before = snapshot();
  chmodSync(folder, 0o555);
  const { requests } = home.readTotals();
  chmodSync(folder, 0o755);
  expect([requests, snapshot()]).toEqual([12, before]);
});

test("what a killed client left in its journal is read, through a link too, and is not written back", () => {
  const home = new OpencodeHome("1.19.5");
  const database = home.open();
  home.startAnswer(database, 1).finish(500, 7);
  const left = ["", "-wal", "-shm"].map((end) => [end, readFileSync(home.file + end)]);
  putToRest(home, database);
  const target = join(home.home, "elsewhere.db");
  renameSync(home.file, target);
  for (const [end, bytes] of left) writeFileSync(target + end, bytes);
  symlinkSync(target, home.file);
  expect(home.readTotals().requests).toBe(12);
  for (const [end, bytes] of left) expect(readFileSync(target + end).equals(bytes)).toBe(true);
  rmSync(`${target}-shm`);
  expect(home.readTotals(" --no-history").requests).toBe(12);
  for (const [end, bytes] of left.slice(0, 2)) expect(readFileSync(target + end).equals(bytes)).toBe(true);
});

test("the journal of a running client is left as it was, even where all of it has been written back", () => {
  const home = new OpencodeHome("2.2.5");
  using database = home.open();
  home.startAnswer(database, 2).finish(500, 7);
  database.run("PRAGMA wal_checkpoint(PASSIVE)");
  const { size } = statSync(`${home.file}-wal`);
  expect([home.readTotals().requests, statSync(`${home.file}-wal`).size]).toEqual([13, size]);
});

test("a query of a database at rest runs again if the client starts under it", () => {
  const home = new OpencodeHome("1.19.5");
  putToRest(home);
  let client = null;
  const count = withReadOnly(home.file, (database) => {
    const [[found]] = database.query("SELECT count(*) FROM message").values();
    if (!client) {
      client = home.open();
      client.run("DELETE FROM message");
    }
    return found;
  });
  client.close();
  expect(count).toBe(0);
});

test("a damaged database is named, and hides nothing else", () => {
  const home = new OpencodeHome("1.1.65");
  writeFileSync(home.file, "not a database ".repeat(100));
  const { out, err } = home.run("report --all-projects --json");
  expect([JSON.parse(out).usage.totals.requests, err.includes("opencode.db cannot be read")]).toEqual([11, true]);
});
