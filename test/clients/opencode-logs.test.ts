/**
 * `opencode` has what real versions stored against a scripted model: a turn with a subagent, a resume, a compaction, and a
 * turn on an OpenAI model, in a fork where the version has forks. `billed.json` is the model's own count.
 */
import { describe, expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { opencode } from "../../src/clients/opencode/client.ts";
import { countTokens, findCounting } from "../../src/clients/opencode/logs/usage.ts";
import { listRuns, opencodeLogs } from "../../src/clients/opencode/logs.ts";
import { listLogs } from "../../src/core/logs.ts";
import { readLedger } from "../../src/ledger/read.ts";
import billed from "../fixtures/opencode/billed.json";
import { addTotals, DATA, OpencodeHome, pickTotals } from "../support/opencode.ts";

const FIRST = "ses_d2fbdbd10ffegQosAzMliYwAmw";
/** Only 2.x counts its titles. */
const findLogged = (name) => addTotals(billed[name].others, name.startsWith("2.") ? billed[name].titles : {});
const loadLedger = ({ env }, noteTakers) =>
  readLedger({}, { clients: [{ ...opencode, logs: opencodeLogs }], env, noteTakers }).ledger;
const listFiles = (home, folder) =>
  readdirSync(join(home.home, DATA, folder), { recursive: true })
    .filter((name) => name.endsWith(".json"))
    .map((name) => join(home.home, DATA, folder, name));

describe.each(Object.keys(billed))("%s", (name) => {
  test("is counted as the model billed it, also from the history once it is gone", () => {
    const home = new OpencodeHome(name);
    const { usage } = home.runJson("report --all-projects");
    expect(pickTotals(usage.totals)).toEqual(findLogged(name));
    expect(usage.totals.unpriced_requests).toBe(0);
    expect(new Set(Object.values(usage.skipped))).toEqual(new Set([0]));
    expect(usage.worker_models).toMatchObject([{ agent: expect.stringMatching(/^(explore|general)$/), requests: 2 }]);
    rmSync(join(home.home, DATA), { recursive: true });
    expect(home.readTotals()).toEqual(findLogged(name));
  });

  test("shows what filled the context, whether its rows are scanned or parsed", () => {
    const home = new OpencodeHome(name);
    const ledger = loadLedger(home);
    const [{ cwd, threads }] = ledger;
    const results = threads[0].steps.flatMap(({ added }) => added).filter(({ cause }) => cause === "tool_results");
    expect(cwd).toBe("/repo");
    expect(results.map((item) => `${item.action} ${item.name}`)).toContain("shell echo");
    expect(threads[1].steps[0].added.find(({ action }) => action === "read")).toMatchObject({ name: "/repo/notes.md" });
    expect(loadLedger(home, { none: () => () => undefined }).map((one) => one.threads)).toEqual(
      ledger.map((one) => one.threads),
    );
  });
});

test.each(["1.19.5", "2.2.5", "upgraded"])(
  "%s has the compaction once, and the fork opens with what followed it",
  (name) => {
    const [original, fork] = loadLedger(new OpencodeHome(name)).map(({ threads }) => threads[0]);
    expect(original.asides.filter(({ purpose }) => purpose === "compaction")).toMatchObject([
      { tokens: { output: 59 } },
    ]);
    expect(original.steps.map(({ compaction }) => compaction?.trigger).at(-1)).toBe("auto");
    expect(fork.asides).toEqual([]);
    expect(fork.steps[0]).toMatchObject({ model: "gpt-6.1-sol", tokens: { output: 61 } });
    const parts = fork.steps[0].opening.map(({ part }) => part);
    expect([parts.includes("summary"), parts.includes("read")]).toEqual([true, false]);
  },
);

test("2.x names its instruction files, and its title costs what the client says", () => {
  const [{ steps, asides }] = loadLedger(new OpencodeHome("2.2.5"))[0].threads;
  expect(steps[0].opening.find(({ part }) => part === "instructions")).toMatchObject({ name: "/repo/AGENTS.md" });
  expect(asides.at(-1)).toMatchObject({ purpose: "side", billedUsd: expect.closeTo(0.00008145, 8) });
});

test("a version's runs are its first and its last session, and a fork of 2.x is none", () => {
  const home = new OpencodeHome("2.2.5");
  using database = home.open();
  database.run("UPDATE session_v2 SET version = '1.19.5' WHERE fork_session_id IS NOT NULL");
  expect(new Set(listRuns(home.env).map(({ version }) => version))).toEqual(new Set(["2.2.5"]));
  expect(listRuns(new OpencodeHome("1.19.5").env).map(({ time }) => time)).toEqual([1798790333168, 1798790409275]);
});

test("the report names what is not logged", () => {
  const home = new OpencodeHome("1.19.5");
  expect(home.run("report --all-projects").out).toContain("OpenCode does not log warming requests");
  expect(new OpencodeHome().run("report --all-projects").out).toMatch(/no log of .*OpenCode/);
});

test("an upgrade counts nothing again, and neither does going back to 1.x", () => {
  const home = new OpencodeHome("1.19.5");
  expect(home.readTotals()).toEqual(findLogged("1.19.5"));
  rmSync(home.file);
  home.restore("upgraded");
  expect(home.readTotals()).toEqual(findLogged("upgraded"));
  using database = home.open();
  home.startAnswer(database, 1).finish(500, 7);
  const all = addTotals(findLogged("upgraded"), { requests: 1, prompt: 500, output: 7 });
  expect([home.readTotals(), home.readTotals(" --no-history")]).toEqual([all, all]);
});

test("an upgraded database that has lost its old tables has its compaction in the totals", () => {
  const home = new OpencodeHome("upgraded");
  using database = home.open();
  database.run("DROP TABLE part; DROP TABLE message; DROP TABLE session");
  database.run("DELETE FROM session_v2 WHERE title LIKE '%fork%'");
  expect(home.readTotals()).toMatchObject({ cache_read: 1_026_000, output: 504 });
});

test("JSON files that a database has taken over are not read, unless they went on afterwards", () => {
  const home = new OpencodeHome("1.1.65", "1.2.27");
  const both = addTotals(findLogged("1.1.65"), findLogged("1.2.27"));
  expect(home.readTotals()).toEqual(both);
  using database = home.open();
  const load = (folder) => listFiles(home, folder).map((file) => JSON.parse(readFileSync(file, "utf8")));
  for (const { id, parentID = null, time } of load("storage/session")) {
    database.run(
      `INSERT INTO session (id, project_id, parent_id, slug, directory, title, version, time_created, time_updated)
       VALUES (?, '', ?, '', '/repo', '', '1.1.65', ?, ?)`,
      [id, parentID, time.created, time.updated],
    );
  }
  for (const { id, sessionID, ...data } of load("storage/message"))
    database.run("INSERT INTO message VALUES (?, ?, ?3, ?3, ?)", [
      id,
      sessionID,
      data.time.created,
      JSON.stringify(data),
    ]);
  const countStored = () => listLogs(opencodeLogs, home.env).filter(({ path }) => !path.startsWith(home.file)).length;
  expect([countStored(), home.readTotals(), home.readTotals(" --no-history")]).toEqual([0, both, both]);
  database.run("UPDATE session SET time_updated = 0; UPDATE message SET time_updated = 0");
  expect([countStored(), home.readTotals(), home.readTotals(" --no-history")]).toEqual([2, both, both]);
});

test("JSON files with a byte-order mark and CRLF read the same, and a broken one is counted", () => {
  const home = new OpencodeHome("1.1.65");
  for (const file of listFiles(home, "storage"))
    writeFileSync(file, `\uFEFF${readFileSync(file, "utf8").replaceAll("\n", "\r\n")}`);
  writeFileSync(listFiles(home, "storage/part")[0], '{"type":"te');
  const { usage } = home.runJson("report --all-projects");
  expect([pickTotals(usage.totals), usage.skipped.broken_rows]).toEqual([findLogged("1.1.65"), 1]);
});

test.each([
  ["1.19.5", "message", '\'{"role":"robot"}\''],
  ["2.2.5", "session_message", "data, type = 'novel'"],
])("%s counts broken and unknown rows, and reads on", (name, table, unknown) => {
  const home = new OpencodeHome(name);
  using database = home.open();
  const [[first], [second]] = database.query(`SELECT id FROM ${table} WHERE data NOT LIKE '%"tokens"%'`).values();
  database.run(`UPDATE ${table} SET data = '{"te' WHERE id = ?`, [first]);
  database.run(`UPDATE ${table} SET data = ${unknown} WHERE id = ?`, [second]);
  const { totals, skipped } = home.runJson("report --all-projects").usage;
  expect([pickTotals(totals), skipped.broken_rows, skipped.unknown_rows]).toEqual([findLogged(name), 1, 1]);
});

test("content that 2.x keeps outside its message reads the same", () => {
  const home = new OpencodeHome("2.2.5");
  const inline = loadLedger(home).map(({ threads }) => threads);
  using database = home.open();
  database.run(`INSERT INTO session_part SELECT session_message.id, session_id, key, '', NULL, 0, 0, value
    FROM session_message, json_each(data, '$.content');
    UPDATE session_message SET data = json_replace(data, '$.content', json('[]'))`);
  expect(loadLedger(home).map(({ threads }) => threads)).toEqual(inline);
});

test("a prompt's huge diffs, a huge answer and a subagent whose parent is gone change no count", () => {
  const home = new OpencodeHome("1.19.5");
  using database = home.open();
  database.run("UPDATE message SET data = json_set(data, '$.padding', hex(zeroblob(100000)))");
  expect(home.readTotals(" --no-history")).toEqual(findLogged("1.19.5"));
  database.run("DELETE FROM session WHERE id = ?", [FIRST]);
  expect(home.runJson("report --all-projects").usage.by_actor).toMatchObject([{ requests: 2 }, { requests: 2 }]);
});

test.each([
  ["another channel's", "opencode-beta.db", {}],
  ["a relative", "work.sqlite", { OPENCODE_DB: "work.sqlite" }],
  ["an outside", "../../work.db", { OPENCODE_DB: "../../work.db" }],
  ["a twice named", "opencode.db", { OPENCODE_DB: "opencode.db" }],
])("%s database is found", (_, name, env) => {
  const home = new OpencodeHome();
  home.restore("2.2.5", join(home.home, DATA, name));
  const [row] = home.runJson("report --all-projects --titles", { env }).dearest_conversations;
  expect([home.readTotals("", { env }), row.title]).toEqual([findLogged("2.2.5"), "Tidy the notes"]);
});

test("a conversation has its id, its title and the command that resumes it", () => {
  const home = new OpencodeHome("upgraded");
  const find = () => home.runJson(`report --titles --conversation ${FIRST.slice(0, 13)}`);
  expect(find()).toMatchObject({
    session_id: FIRST,
    title: "Tidy the notes",
    resume_command: `opencode --session ${FIRST}`,
  });
  using database = home.open();
  database.run("UPDATE session_v2 SET title = 'New session - 2027-01-01T07:58:53.168Z'");
  expect(find().title).toBe('"Tidy the notes."');
  expect(new OpencodeHome("1.1.65").runJson("report --all-projects --titles").dearest_conversations[0].title).toBe(
    "Tidy the notes",
  );
});

test("exports of one database, before and after its upgrade, merge to its totals", () => {
  const home = new OpencodeHome("1.19.5");
  home.write({ "exports/before.json": home.run("report --all-projects --export").out });
  rmSync(home.file);
  home.restore("upgraded");
  home.write({ "exports/after.json": home.run("report --all-projects --export").out });
  expect(pickTotals(home.runJson("report --merge exports").usage.totals)).toEqual(findLogged("upgraded"));
});

test.each([
  ["anthropic", "claude-opus-5-5-fast", "claude-opus-5-5", 0.8],
  ["openai", "gpt-6.1-sol-fast", "gpt-6.1-sol", 0.4],
  ["github-copilot", "claude-sonnet-5.5", "claude-sonnet-5-5", 0.2],
  ["openrouter", "anthropic/claude-sonnet-5.5", "claude-sonnet-5-5", 0.2],
  ["opencode", "a-model-of-next-week", "a-model-of-next-week", 0.01],
  ["opencode", "big-pickle", "big-pickle", 0],
  ["openrouter", "maker/novel:free", "novel:free", 0],
])("%s/%s is priced", (provider, model, name, usd) => {
  const home = new OpencodeHome("1.19.5");
  using database = home.open();
  database.run("DELETE FROM message");
  home.startAnswer(database, 1, { provider, model, cost: usd && 0.01 }).finish(100_000, 0);
  expect(home.runJson("report --all-projects").usage.by_model).toMatchObject([
    { model: name, cost_usd: expect.closeTo(usd, 6) },
  ]);
});

test.each([
  ["1.0.0", "openai", "gpt-5", undefined, [100, 60]],
  ["1.0.0", "anthropic", "claude-sonnet-4-5", undefined, [1100, 60]],
  ["1.0.185", "openai", "gpt-5", undefined, [1100, 60]],
  ["1.0.185", "google", "gemini-3-pro", undefined, [1100, 80]],
  ["1.0.0", "openai", "gpt-5", 2180, [1100, 80]],
  ["1.19.5", "openai", "gpt-5", 2160, [1100, 60]],
  ["0.0.0-dev-202612010000", "openai", "gpt-5", undefined, [1100, 80]],
])("a session of %s on %s %s with the total %p counts each token once", (version, provider, model, total, expected) => {
  const logged = { total, input: 1100, output: 60, reasoning: 20, cache: { read: 1000, write: 0 } };
  const { input, output } = countTokens(logged, findCounting(version), provider, model);
  expect([input, output]).toEqual(expected);
});

test("replaying the last plan on one conversation does not start the client to tell 1.x from 2.x", () => {
  const home = new OpencodeHome("2.2.5");
  const started = home.path("started");
  writeFileSync(join(home.bin, "opencode"), `#!/bin/sh\necho 2.2.5 && : > '${started}'\n`, { mode: 0o755 });
  home.runJson("forecast --all-projects");
  rmSync(started);
  expect(home.runJson("report --all-projects --conversation last").plan.baseline_usd).toBeGreaterThan(0);
  expect(existsSync(started)).toBe(false);
});
