import { describe, expect, test } from "bun:test";
import { Repo } from "../support/repo.ts";
import { answer, claudeLog, codexLogs, codexMeta, jsonl, TIME, usage } from "../support/transcripts.ts";

const usageOf = (repo, flags = "", options = {}) => repo.runJson(`report${flags}`, options).usage;
const totalsOf = (...args) => usageOf(...args).totals;
const byActor = (repo) => usageOf(repo).by_actor.map(({ actor, input_tokens }) => [actor, input_tokens]);

describe("Claude Code", () => {
  test.each([[{ requestId: "r" }], [{}]])("one message on three rows is one request, with %j", (row) => {
    const repo = claudeLog(
      new Repo(),
      "a",
      [9, 159, 9].map((output) => answer("m", usage(5, 0, 0, output), row)),
    );
    expect(totalsOf(repo)).toMatchObject({ requests: 1, input_tokens: 5, output_tokens: 159 });
  });

  test("a fork's copy of its parent's rows counts once", () => {
    const repo = claudeLog(new Repo(), "parent", [answer("m1", usage(1))]);
    claudeLog(repo, "fork", [answer("m1", usage(1)), { type: "cost-state", totalCostUSD: 9 }, answer("m2", usage(10))]);
    expect(totalsOf(repo)).toMatchObject({ requests: 2, input_tokens: 11 });
  });

  test("one-hour cache writes are priced at their own rate", () => {
    const used = {
      ...usage(0, 3e6),
      cache_creation: { ephemeral_5m_input_tokens: 2e6, ephemeral_1h_input_tokens: 1e6 },
    };
    const totals = totalsOf(claudeLog(new Repo(), "a", [answer("m", used)]));
    expect(totals).toMatchObject({ cache_write_tokens: 3e6, cost_usd: expect.closeTo(2 * 5 + 8) });
  });

  test("a model is priced by its own row, and one with none is unavailable, not free", () => {
    const rows = ["claude-fable-5", "claude-fable-5-1", "claude-fable-5-9"].map((model) =>
      answer(model, usage(0, 0, 1e6), { model }),
    );
    const repo = claudeLog(new Repo(), "a", rows);
    const { by_model, totals } = usageOf(repo);
    expect(by_model.map(({ cost_usd }) => cost_usd)).toEqual([expect.closeTo(1), expect.closeTo(0.25), null]);
    expect(totals).toMatchObject({ cost_usd: expect.closeTo(1.25), unpriced_requests: 1 });
    expect(repo.run("report").out).toContain("Unpriced, and left out of every cost: claude-fable-5-9");
    repo.write({
      ".token-optimizer.yaml": "prices: {claude-fable-5-9: {input: 1, output: 1, cache_read: 2, cache_write: 1}}",
    });
    expect(totalsOf(repo).cost_usd).toBeCloseTo(3.25);
  });

  test("subagents count as workers, from their own files or from progress rows, and their summary does not", () => {
    const repo = claudeLog(new Repo(), "a", [
      answer("m", usage(1)),
      { type: "progress", data: { message: answer("old", usage(20)) } },
      { type: "progress", data: { message: answer("new", usage(300)) } },
      { type: "user", toolUseResult: { usage: usage(5000) } },
      answer("error", usage(0), { model: "<synthetic>" }),
    ]);
    claudeLog(repo, "a/subagents/agent-1", [
      answer("new", usage(300), { cwd: "/elsewhere" }),
      answer("w", usage(4000)),
    ]);
    expect(byActor(repo)).toEqual([
      ["parent", 1],
      ["worker", 4320],
    ]);
  });

  test("CLAUDE_CONFIG_DIR moves the logs", () => {
    const repo = claudeLog(new Repo(), "a", [answer("m", usage(1))]);
    repo.write({ "~/work/projects/x/b.jsonl": jsonl([answer("n", usage(70), { cwd: repo.root })]) });
    expect(totalsOf(repo, "", { env: { CLAUDE_CONFIG_DIR: `${repo.home}/work` } }).input_tokens).toBe(70);
  });
});

test("a Codex child that repeats its parent's rows counts once, and cached input is not counted twice", () => {
  const repo = new Repo();
  const own = codexLogs("r1", "root", "root", {
    input_tokens: 1000,
    cached_input_tokens: 900,
    output_tokens: 40,
    reasoning_output_tokens: 10,
  });
  const running = {
    type: "event_msg",
    payload: { type: "token_count", info: { total_token_usage: { input_tokens: 1000 } } },
  };
  repo.write({
    "~/.codex/sessions/2026/12/01/rollout-a.jsonl": jsonl([codexMeta(repo.root, "root"), own, running, running]),
    "~/.codex/sessions/2026/12/01/rollout-b.jsonl": jsonl([
      codexMeta(repo.root, "child", "root"),
      codexMeta(repo.root, "root"),
      own,
      codexLogs("r2", "child", "root", { input_tokens: 7 }, "gpt-6-luna"),
    ]),
    "~/.codex/sessions/2026/01/01/rollout-old.jsonl": jsonl([codexMeta(repo.root, "old")]),
  });
  expect(usageOf(repo)).toMatchObject({
    totals: { requests: 2, input_tokens: 107, cache_read_tokens: 900, output_tokens: 40 },
    skipped: { conversations_without_usage: 1 },
  });
  expect(byActor(repo)).toEqual([
    ["parent", 100],
    ["worker", 7],
  ]);
});

test("Copilot CLI's subagent goes by its own model, and the closing summary is not added", () => {
  const repo = new Repo();
  const record = (id, model, more) => ({
    type: "session.usage_record",
    id,
    timestamp: TIME,
    data: {
      usage: { model, modelDisplayName: "claude-sonnet-4.6", inputTokens: 100, cacheReadTokens: 60, outputTokens: 1 },
    },
    ...more,
  });
  const rows = [
    { type: "session.start", data: { context: { cwd: repo.root } } },
    record("a", "claude-sonnet-4.6"),
    { type: "subagent.started", agentId: "w", data: { agentName: "explore" } },
    record("b", "claude-haiku-4.5", { agentId: "w" }),
    { type: "session.shutdown", data: { modelMetrics: { any: { usage: { inputTokens: 200 } } } } },
  ];
  expect(usageOf(repo.write({ "~/.copilot/session-state/s/events.jsonl": jsonl(rows) }))).toMatchObject({
    totals: { input_tokens: 80, cache_read_tokens: 120, unpriced_requests: 0 },
    worker_models: [{ client: "copilot-cli", agent: "explore", model: "claude-haiku-4-5" }],
  });
});

describe("a log", () => {
  test("with half-written and unknown rows loses only those, and they are counted", () => {
    const long = JSON.stringify({ type: "user", message: "x".repeat(3_000_000) });
    const rows = [
      answer("a", usage(1)),
      long,
      long.slice(0, -9),
      "[1]",
      "",
      { type: "from-the-future" },
      answer("b", usage(2)),
    ];
    const repo = claudeLog(new Repo(), "a", [...rows, JSON.stringify(answer("c", usage(4))).slice(0, -1)]);
    expect(usageOf(repo)).toMatchObject({ totals: { input_tokens: 3 }, skipped: { broken_rows: 3, unknown_rows: 1 } });
    expect(repo.run("report").out).toContain("3 half-written or broken rows, 1 row of an unknown kind");
  });

  test("with a byte-order mark, CRLF and no final newline reads the same", () => {
    const repo = new Repo();
    const text = jsonl(["a", "b"].map((id) => answer(id, usage(1), { cwd: repo.root })));
    repo.write({ "~/.claude/projects/x/a.jsonl": `\uFEFF${text.replaceAll("\n", "\r\n").trimEnd()}` });
    expect(usageOf(repo)).toMatchObject({ totals: { requests: 2 }, skipped: { broken_rows: 0 } });
  });

  test("that is absent leaves usage unavailable", () => {
    const repo = new Repo();
    expect(usageOf(repo)).toMatchObject({ basis: "unavailable", totals: { input_tokens: null, cost_usd: null } });
    expect(repo.run("report").out).not.toContain("$0");
  });
});

describe("the scope", () => {
  const repo = new Repo({
    ".git/worktrees/w/commondir": "../..",
    "../linked/.git": "gitdir: ../repo/.git/worktrees/w",
    "sub/": "",
  });
  const folders = [repo.root, repo.path("sub"), repo.path("../linked"), `${repo.root}-other`];
  for (const [index, cwd] of folders.entries()) {
    claudeLog(repo, `c${index}`, [
      answer(`m${index}`, usage(10 ** index), { cwd, timestamp: `2026-11-0${index + 1}T23:30:00Z` }),
    ]);
  }

  test("is this repository with its subfolders and worktrees, or all", () => {
    expect(totalsOf(repo, "", { cwd: repo.path("sub") }).input_tokens).toBe(111);
    expect(totalsOf(repo, " --all-projects").input_tokens).toBe(1111);
  });

  test("starts at local midnight", () => {
    const since = (TZ, day = "2026-11-03") => usageOf(repo, ` --all-projects --since ${day}`, { env: { TZ } });
    expect(
      [since("UTC"), since("UTC", "20261103"), since("Asia/Tokyo")].map(({ totals }) => totals.input_tokens),
    ).toEqual([1100, 1100, 1110]);
    expect(since("Asia/Tokyo").by_day.map(({ day }) => day)).toEqual(["2026-11-03", "2026-11-04", "2026-11-05"]);
  });

  test.each(["01/02/2026", "2026-02-30", "soon"])("is not guessed from %s", (date) => {
    expect(repo.run(`report --since ${date}`)).toMatchObject({ code: 2, err: expect.stringContaining(date) });
  });
});

test("Copilot's totals at shutdown count as many requests as they name", () => {
  const modelMetrics = { unknown: { requests: { count: 7 }, usage: { inputTokens: 700 } } };
  const shutdown = { type: "session.shutdown", timestamp: TIME, data: { modelMetrics } };
  const repo = new Repo({ "~/.copilot/session-state/a/events.jsonl": jsonl([shutdown]) });
  const { totals } = repo.runJson("report --all-projects").usage;
  expect(totals).toMatchObject({ requests: 7, unpriced_requests: 7, cost_usd: null });
});
