import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { writeTranscripts } from "../../build/transcripts.ts";
import { loadReaders } from "../../src/analysis/readers.ts";
import { listRequests } from "../../src/core/ledger.ts";
import { historyPath } from "../../src/ledger/history/database.ts";
import { withHistory } from "../../src/ledger/history/open.ts";
import { loadConversation } from "../../src/ledger/listing.ts";
import { readLedger } from "../../src/ledger/read.ts";
import { sumConversation } from "../../src/ledger/totals.ts";
import { sum } from "../../src/lib/statistics.ts";
import { BINARY, Repo } from "../support/repo.ts";
import { jsonl } from "../support/transcripts.ts";

const readers = await loadReaders();
const FIXTURES = join(import.meta.dir, "../fixtures");

const answer = (id, output = 10, more = {}) => ({
  type: "assistant",
  cwd: "/repo",
  timestamp: "2026-01-05T10:00:00Z",
  requestId: id,
  message: {
    id,
    model: "claude-opus-4-6",
    content: [{ type: "text", text: "a secret answer" }],
    usage: { input_tokens: 100, output_tokens: output },
  },
  ...more,
});

const totals = (inputTokens, outputTokens) => ({
  type: "cost-state",
  startTime: 1,
  totalCostUSD: outputTokens,
  modelUsage: { "claude-opus-4-6": { inputTokens, outputTokens } },
});
const BOUNDARY = { type: "system", subtype: "compact_boundary", uuid: "boundary", cwd: "/repo" };

function openHome() {
  const repo = new Repo({});
  const env = { HOME: repo.home };
  const warnings = [];
  /** `reader` stands for a version of the code that reads, and `watch` is told of each reading's options. */
  const read = ({ off, root, reader = "one", watch, ...source } = {}) => {
    const history = { off, warn: (text) => warnings.push(text) };
    const clients = readers.clients.map(({ logs, ...client }) => {
      const readWatched = (log, options) => {
        watch?.(options);
        return logs.read(log, options);
      };
      return { ...client, logs: { ...logs, identifyReader: () => reader, read: readWatched } };
    });
    return withHistory({ root, history }, { ...readers, clients, env, ...source }, ({ list }) =>
      list().conversations.map(loadConversation),
    );
  };
  const write = (name, rows, folder = ".claude/projects/p") => {
    const path = join(repo.home, folder, `${name}.jsonl`);
    fs.mkdirSync(dirname(path), { recursive: true });
    fs.writeFileSync(path, jsonl(rows));
    return path;
  };
  const outputs = async (options) => (await read(options)).flatMap(listRequests).map(({ tokens }) => tokens.output);
  return { repo, env, warnings, read, write, outputs, file: historyPath(env) };
}

const countParts = (file) => new Database(file).query("SELECT count(*) AS n FROM parts").get().n;

test("the history is private, holds no text, and outlasts its logs", async () => {
  const { write, read, outputs, file } = openHome();
  const log = write("a", [answer("1", 1), answer("2", 2)]);
  const before = await read();
  fs.rmSync(log);
  expect(await read()).toEqual(before);
  expect(await outputs()).toEqual([1, 2]);
  expect(await outputs({ off: true })).toEqual([]);
  expect(fs.statSync(file).mode & 0o777).toBe(0o600);
  expect(fs.readFileSync(file, "latin1")).not.toContain("secret");
});

test("every sample gives the same ledger from the history, without it, and read directly", async () => {
  const cases = fs.readdirSync(join(FIXTURES, "log-cases"), { withFileTypes: true }).filter((one) => one.isDirectory());
  let requests = 0;
  for (const { name } of cases) {
    const { repo, env, read, file } = openHome();
    fs.cpSync(join(FIXTURES, "log-cases", name), repo.home, { recursive: true });
    const { ledger } = readLedger({}, { ...readers, env });
    expect(await read({ off: true })).toEqual(ledger);
    expect(fs.existsSync(file)).toBe(false);
    expect([await read(), await read()]).toEqual([ledger, ledger]);
    requests += ledger.flatMap(listRequests).length;
  }
  expect(requests).toBeGreaterThan(10);
});

test("a log is read again only if it or its reader changed, and a deleted one stays as it was", async () => {
  const { write, read, outputs, file } = openHome();
  const [grown, deleted] = [write("a", [answer("1", 1)]), write("b", [answer("2", 2)]), write("c", [answer("3", 3)])];
  const readings = [];
  const watch = ({ after }) => readings.push(after ? "on" : "from the start");
  await read();
  fs.appendFileSync(grown, jsonl([answer("4", 4)]));
  fs.rmSync(deleted);
  await read({ watch });
  expect(readings.splice(0)).toEqual(["on"]);
  expect((await outputs({ watch, reader: "two" })).sort()).toEqual([1, 2, 3, 4]);
  expect([readings, countParts(file)]).toEqual([["from the start", "from the start"], 3]);
});

test("however a log is cut, rewritten, moved or copied, each request counts once", async () => {
  const { write, outputs } = openHome();
  let seed = 7;
  const below = (limit) => {
    seed = (seed * 48271) % 2147483647;
    return seed % limit;
  };
  const seen = new Set();
  let path = "";
  for (let round = 0; round < 40; round++) {
    const start = 1 + below(40);
    const numbers = Array.from({ length: below(8) }, (_, index) => start + index);
    if (path && below(3) === 0) fs.rmSync(path);
    const rows = numbers.map((number) => answer(`m${number}`, number));
    path = write("a", rows, `.claude/projects/p${below(2)}`);
    fs.utimesSync(path, round + 1, round + 1);
    for (const number of numbers) seen.add(number);
    expect((await outputs()).sort()).toEqual([...seen].sort());
  }
});

test("a log that is cut within a streamed answer keeps the full figures", async () => {
  const { write, outputs } = openHome();
  write("a", [answer("1", 1), answer("1", 90)]);
  await outputs();
  write("a", [answer("1", 1)]);
  expect(await outputs()).toEqual([90]);
});

test("a request in two logs is billed to the first at its fullest, and ids with the same hash stay apart", async () => {
  const { write, read } = openHome();
  // These two words have the same CRC-32.
  const [one, other] = ["plumless", "buckeroo"];
  write("a", [answer(one, 1, { requestId: "r" }), answer("shared", 2)]);
  write("b", [answer("shared", 90), answer(other, 3, { requestId: "r" })]);
  const billed = (await read()).map((conversation) => listRequests(conversation).map(({ tokens }) => tokens.output));
  expect(billed).toEqual([[1, 90], [3]]);
});

test("running totals do not count again the requests of a deleted subagent, or of a lost start", async () => {
  const { write, outputs } = openHome();
  write("a", [answer("1", 1), totals(200, 7)]);
  const worker = write("agent-x", [answer("2", 2)], ".claude/projects/p/a/subagents");
  expect(await outputs()).toEqual([1, 4, 2]);
  fs.rmSync(worker);
  expect(await outputs({ reader: "two" })).toEqual([1, 4, 2]);
  write("a", [answer("3", 3, { parentUuid: "lost" }), totals(300, 10)]);
  expect((await outputs()).sort()).toEqual([1, 2, 3, 4]);
});

test.each([
  ["has its original's rows", [answer("1", 1)], 0],
  ["has its original's rows and spend of its own", [answer("1", 1)], 3],
  ["opens with a compaction", [BOUNDARY], 3],
])("a fork that %s costs the same when it is read again without the original", async (_, copied, own) => {
  const { write, outputs } = openHome();
  const original = write("a", [answer("1", 1), ...copied.filter((row) => row === BOUNDARY), totals(200, 8)]);
  const fork = write("b", [...copied, answer("2", 2), totals(300, 10 + own)]);
  const total = async (options) => sum(await outputs(options));
  expect(await total()).toBe(10 + own);
  fs.rmSync(original);
  expect(await total({ reader: "two" })).toBe(10 + own);
  fs.appendFileSync(fork, jsonl([answer("3", 5), totals(400, 19 + own)]));
  expect([await total(), await total({ reader: "three" })]).toEqual([19 + own, 19 + own]);
});

test.each([0, 3])("a fork first read after its original was deleted adds only its own spend (%d)", async (own) => {
  const { write, outputs } = openHome();
  const at = (minute) => ({ timestamp: `2026-01-05T10:0${minute}:00Z` });
  const resumed = [answer("later", 20, at(9)), totals(400, 32)];
  const original = write("a", [answer("1", 1), totals(300, 12), ...resumed]);
  const worker = write("agent-x", [answer("w", 4)], ".claude/projects/p/a/subagents");
  const total = async (options) => sum(await outputs(options));
  expect(await total()).toBe(32);
  for (const log of [original, worker]) fs.rmSync(log);
  write("b", [answer("1", 1), answer("2", 2, at(5)), totals(400, 14 + own)]);
  expect([await total(), await total({ reader: "two" })]).toEqual([34 + own, 34 + own]);
  write("c", [answer("1", 1), answer("2", 2, at(5)), answer("3", 5, at(6)), totals(500, 25 + own)]);
  expect(await total()).toBe(45 + own);
});

test("only the log folders in use are counted, however they are linked or listed", async () => {
  const { repo, env, write, outputs } = openHome();
  const at = (name) => join(repo.home, name);
  const log = write("a", [answer("1", 1)], "work/projects/p");
  write("b", [answer("2", 2)], "elsewhere");
  fs.symlinkSync(at("work"), at("link"));
  fs.symlinkSync(at("elsewhere"), at("work/projects/linked"));
  fs.symlinkSync(at("work/projects"), at("work/projects/loop"));
  const under = async (...names) =>
    (await outputs({ env: { ...env, CLAUDE_CONFIG_DIR: names.map(at).join() } })).sort();
  expect(await under("work", "link")).toEqual([1, 2]);
  fs.rmSync(log);
  expect(await under("link")).toEqual([1, 2]);
  expect(await outputs()).toEqual([]);
});

test.each([
  ["is no database", (file) => fs.writeFileSync(file, "x".repeat(9000))],
  ["is cut short", (file) => fs.truncateSync(file, 5000)],
  ["has a changed row", (file) => new Database(file).run("UPDATE columns SET symbols = '[]'")],
])("a history that %s is set aside", async (_, damage) => {
  const { write, outputs, warnings, file } = openHome();
  write("a", [answer("1", 1)]);
  await outputs();
  damage(file);
  const bytes = fs.readFileSync(file);
  expect([await outputs(), await outputs()]).toEqual([[1], [1]]);
  expect(warnings).toHaveLength(1);
  expect(fs.readFileSync(warnings[0].match(/kept as (.+?\d)\. /)[1])).toEqual(bytes);
});

test("a history from a newer version is left alone", async () => {
  const { write, outputs, warnings, file } = openHome();
  write("a", []);
  await outputs();
  new Database(file).run("PRAGMA user_version = 99");
  const bytes = fs.readFileSync(file);
  write("a", [answer("1", 1)]);
  expect(await outputs()).toEqual([1]);
  expect(warnings[0]).toContain("newer version");
  expect(fs.readFileSync(file)).toEqual(bytes);
});

test("a history that cannot be written is still read, and one that cannot be made is done without", async () => {
  const { env, write, outputs, warnings, file } = openHome();
  const log = write("a", [answer("1", 1)]);
  await outputs();
  fs.rmSync(log);
  const other = write("b", [answer("2", 2)]);
  // Modes do not stop root, but a journal that leads nowhere stops anyone.
  fs.symlinkSync("/nowhere/journal", `${file}-journal`);
  expect(await outputs()).toEqual([1, 2]);
  expect(await outputs({ env: { ...env, XDG_DATA_HOME: other } })).toEqual([2]);
  expect(warnings).toHaveLength(2);
});

test("a history of version 1 opens whole", async () => {
  const { read, file } = openHome();
  fs.mkdirSync(dirname(file), { recursive: true });
  new Database(file).run(fs.readFileSync(join(FIXTURES, "history-v1.sql"), "utf8"));
  const ledger = await read({ env: { XDG_DATA_HOME: dirname(dirname(file)), HOME: "/home/user" } });
  // A thread that has steps no longer has an empty list of totalled items.
  const dropEmpty = (key, value) => (key === "totalled" && value.length === 0 ? undefined : value);
  expect(ledger).toMatchObject(JSON.parse(fs.readFileSync(join(FIXTURES, "history-v1.json"), "utf8"), dropEmpty));
});

test("runs that overlap or are killed, on several threads, give the totals of --no-history", async () => {
  const { repo, file } = openHome();
  writeTranscripts(repo.home, 40e6);
  const start = (...flags) =>
    Bun.spawn([BINARY, "report", "--all-projects", "--json", ...flags], { cwd: repo.root, env: repo.env });
  const totalsOf = async (run) => (await new Response(run.stdout).json()).usage.totals;
  const expected = await totalsOf(start("--no-history"));
  expect(expected.requests).toBeGreaterThan(1000);
  expect(fs.existsSync(file)).toBe(false);
  for (const milliseconds of [40, 90, 140]) {
    const run = start();
    await Bun.sleep(milliseconds);
    run.kill("SIGKILL");
  }
  expect(await Promise.all([start(), start(), start()].map(totalsOf))).toEqual([expected, expected, expected]);
  expect(fs.readdirSync(dirname(file))).toEqual(["history.sqlite"]);
});

test("a conversation belongs to its repository in every layout, and stays there when its worktree is gone", async () => {
  const { repo, write, outputs } = openHome();
  const at = (name) => join(repo.folder, name);
  const git = (...args) => repo.git("-c", "protocol.file.allow=always", ...args);
  git("init");
  git("commit", "--allow-empty", "-m", "start");
  git("remote", "add", "origin", "git@example.com:Team/App.git");
  for (const name of ["one.git", "two.git"]) git("clone", "--bare", repo.root, at(name));
  for (const name of ["one", "two"]) git("-C", at(`${name}.git`), "worktree", "add", at(`${name}-tree`));
  for (const path of [".claude/worktrees/inner", at("outer"), at("unpruned")]) git("worktree", "add", path);
  git("submodule", "add", at("one.git"), "module");
  git("init", "nested");
  fs.symlinkSync(repo.root, at("link"));
  const inRoot = (name) => join(repo.root, name);
  const folders = [
    ...[inRoot(".claude/worktrees/inner"), at("outer"), at("unpruned"), inRoot("module"), at("link")],
    ...[repo.root.toUpperCase(), inRoot("nested"), at("one-tree"), at("two-tree")],
  ];
  for (const [index, cwd] of folders.entries()) write(`c${index}`, [answer(`${index}`, index + 1, { cwd })]);
  const within = async (root, off) => (await outputs({ root, off })).sort((a, b) => a - b);
  for (const root of [repo.root, at("outer")]) expect(await within(root)).toEqual([1, 2, 3, 4, 5, 6]);
  expect(await within(inRoot("module"))).toEqual([4]);
  expect(await within(inRoot("nested"))).toEqual([7]);
  for (const root of [at("one-tree"), at("one.git")]) expect(await within(root)).toEqual([8]);

  for (const path of folders.slice(0, 2)) git("worktree", "remove", path);
  fs.rmSync(at("unpruned"), { recursive: true });
  const meta = { id: "t", cwd: at("gone"), git: { repository_url: "https://user:pass@example.com/team/app" } };
  const usage = { input_tokens: 5, output_tokens: 20 };
  const rows = [
    { type: "session_meta", payload: meta },
    { type: "token_usage_record", payload: { response_id: "r", usage } },
  ];
  write("rollout", rows, ".codex/sessions");
  expect(await within(repo.root, true)).toEqual([1, 3, 4, 5, 6, 20]);
  expect(await outputs({ root: repo.root, reader: "two" })).toContain(2);
});

test("a Windows folder is one place in any spelling", async () => {
  const { write, read } = openHome();
  for (const [index, cwd] of ["q:\\src\\app", "Q:/src/app/", "\\\\?\\Q:\\src\\app"].entries())
    write(`c${index}`, [answer(`${index}`, 1, { cwd })]);
  expect((await read()).map(({ folder }) => folder)).toEqual(Array(3).fill("Q:\\src\\app"));
});

test("a conversation joins the repository that its folder later becomes", async () => {
  const { repo, write, outputs } = openHome();
  const cwd = join(repo.folder, "new");
  fs.mkdirSync(cwd);
  write("a", [answer("1", 1, { cwd })]);
  await outputs();
  repo.git("init", cwd);
  expect(await outputs({ root: cwd })).toEqual([1]);
});

test.each([
  ["Asia/Kathmandu", "2026-03-08T18:14:59Z", "2026-03-08T18:15:00Z"],
  ["America/St_Johns", "2026-03-09T02:29:59Z", "2026-03-09T02:30:00Z"],
  ["America/New_York", "2026-03-09T03:59:59Z", "2026-03-09T04:00:00Z"],
])("stored requests fall on the days of the present time zone, %s", (TZ, ...times) => {
  const { repo, write } = openHome();
  const log = write(
    "a",
    times.map((timestamp) => answer(timestamp, 1, { timestamp })),
  );
  repo.run("report --all-projects");
  fs.rmSync(log);
  const listDays = (flags) =>
    JSON.parse(repo.run(`report --all-projects --json${flags}`, { env: { TZ } }).out).usage.by_day.map(
      ({ day }) => day,
    );
  expect(listDays("")).toEqual(["2026-03-08", "2026-03-09"]);
  expect(listDays(" --since 2026-03-09")).toEqual(["2026-03-09"]);
});

test("a conversation with subagents and running totals is summed as it is read", async () => {
  const { env, write } = openHome();
  write("a", [answer("1", 1), totals(500, 30)]);
  write("agent-1", [answer("2", 2, { isSidechain: true })], ".claude/projects/p/a/subagents");
  await withHistory({}, { ...readers, env }, ({ list, totals: stored }) => {
    const [listed] = list().conversations;
    const expected = sumConversation(loadConversation(listed));
    expect(sum(expected.rows.map(({ output_tokens }) => output_tokens))).toBe(30);
    const loadThreads = () => expect.unreachable("the totals were not stored");
    expect(stored.find({ ...listed, loadThreads })).toEqual(JSON.parse(JSON.stringify(expected)));
  });
});

test("a log that needs PowerShell's parser gets its notes, although the parser starts late", async () => {
  const { env, write } = openHome();
  const call = answer("1", 1, { cwd: "D:\\work" });
  call.message.content = [{ type: "tool_use", id: "t", name: "PowerShell", input: { command: "Get-Content a.go" } }];
  const content = [{ type: "tool_result", tool_use_id: "t", content: "line\n".repeat(600) }];
  write("a", [call, { type: "user", message: { content } }, answer("2", 2)]);
  const notes = await withHistory({}, { ...readers, env }, async ({ list, takeNotes }) => {
    const [listed] = list().conversations;
    await takeNotes(["read_gate"], [listed]);
    return listed.loadThreads()[0].steps[0].added.flatMap((item) => item.notes?.read_gate ?? []);
  });
  expect(notes).toMatchObject([{ kind: "read", via: "shell", paths: ["D:\\work\\a.go"], lines: 600 }]);
});
