import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { historyPath } from "../../src/ledger/history/database.ts";
import { findSessionInPath } from "../../src/ledger/read.ts";
import { sum } from "../../src/lib/statistics.ts";
import { shortHash } from "../../src/lib/text.ts";
import { drawContextText } from "../../src/view/context-chart.ts";
import { lines, Repo } from "../support/repo.ts";
import {
  answer,
  Conversation,
  claudeLog,
  codexLogs,
  codexMeta,
  jsonl,
  usage,
  withLongConversations,
} from "../support/transcripts.ts";

const FIRST = "aaaa1111-0000-4000-8000-000000000001";
const SECOND = "aaaa2222-0000-4000-8000-000000000002";
const TITLE = "Mend the <b>zebra</b> crossing";

const at = (minute) => new Date(Date.UTC(2026, 11, 1, 12, minute)).toISOString();
const prompt = (content, more = {}) => ({ type: "user", message: { content }, ...more });
const explain = (repo, words) => repo.runJson(`report --conversation ${words}`);

/** Two turns. The second follows a pause that loses the cache, starts a subagent, and is compacted. */
function withTwoConversations() {
  const repo = new Repo();
  repo.env.TZ = "UTC";
  const call = (id, name, input) => [{ type: "tool_use", id, name, input }];
  const result = (id, content) => prompt([{ type: "tool_result", tool_use_id: id, content }]);
  claudeLog(repo, FIRST, [
    prompt("Please look at the giraffe", { gitBranch: "fix/crossing" }),
    answer("a", usage(0, 20_000, 0, 100), {
      timestamp: at(0),
      content: call("1", "Read", { file_path: repo.path("big.go") }),
    }),
    result("1", lines(600)),
    answer("b", usage(0, 10_100, 20_000, 100), { timestamp: at(1) }),
    { type: "ai-title", aiTitle: "Something vaguer" },
    { type: "custom-title", customTitle: TITLE },
    prompt("And the rest"),
    answer("c", usage(0, 30_300, 0, 100), {
      timestamp: at(31),
      content: call("2", "Agent", { subagent_type: "Explore" }),
    }),
    result("2", "Found it."),
    { type: "system", subtype: "compact_boundary" },
    answer("d", usage(0, 2000, 20_000, 100), { timestamp: at(33) }),
    { type: "ai-title", aiTitle: "Something later" },
  ]);
  repo.write({ [`~/.claude/projects/-repo/${FIRST}/subagents/agent-1.meta.json`]: '{"agentType":"Explore"}' });
  claudeLog(repo, `${FIRST}/subagents/agent-1`, [
    answer("w", usage(5000, 0, 0, 200), { timestamp: at(32), isSidechain: true }),
  ]);
  return claudeLog(repo, SECOND, [
    prompt("Count the\n  okapis", { gitBranch: "HEAD" }),
    answer("e", usage(1000, 0, 0, 10), { timestamp: at(90) }),
  ]);
}

test("a row has the client's id, the start, the branch and the command that resumes it", () => {
  const repo = withTwoConversations();
  const { dearest_conversations: dearest, breakdown } = repo.runJson("report --by conversation");
  const named = {
    session_id: FIRST,
    started: "2026-12-01",
    started_at: at(0),
    branch: "fix/crossing",
    resume_command: `claude --resume ${FIRST}`,
  };
  expect(dearest).toMatchObject([
    { id: shortHash(FIRST), ...named },
    { session_id: SECOND, branch: null },
  ]);
  expect(breakdown.rows[0]).toMatchObject({ conversation: shortHash(FIRST), ...named });
  expect(repo.run("report").out).toMatch(
    /aaaa1111-0000 {2}Mend the <b>zebra<\/b> crossing\n +2026-12-01 12:00, claude, on fix\/crossing, 5 requests/,
  );
});

test("titles are in no file, pipe of data or history unless asked for, and never in an export", () => {
  const repo = withTwoConversations();
  const write = (flags) => {
    expect(repo.run(`report ${flags} out`).code).toBe(0);
    return repo.read("out");
  };
  const outputs = (flag) => [
    write(`${flag}--html`),
    write(`${flag}--conversation ${FIRST} --html`),
    ...["--json", "--by conversation --csv", `--conversation ${FIRST} --json`].map(
      (flags) => repo.run(`report ${flag}${flags}`).out,
    ),
  ];
  for (const output of [...outputs(""), write("--titles --export")]) expect(output).not.toMatch(/zebra|okapis|giraffe/);
  const titled = outputs("--titles ");
  for (const output of titled) expect(output).toContain("zebra");
  expect(titled[0] + titled[1]).not.toContain("<b>zebra");
  expect(repo.run("report").out).not.toContain("okapis");
  expect(repo.run("report --titles").out).toContain("aaaa2222-0000  Count the okapis");
  expect(readFileSync(historyPath(repo.env), "latin1")).not.toMatch(/zebra|okapis|giraffe/);
});

test("a title is found at either end of a long log", () => {
  const repo = new Repo();
  const filler = Array.from({ length: 30 }, () => prompt("x".repeat(50_000)));
  const title = { type: "custom-title", customTitle: TITLE };
  claudeLog(repo, FIRST, [title, answer("a", usage(9)), ...filler]);
  claudeLog(repo, SECOND, [answer("b", usage(9)), ...filler, title]);
  expect(repo.runJson("report --titles").dearest_conversations).toMatchObject([{ title: TITLE }, { title: TITLE }]);
});

test("one conversation has its marks, turns, tool results and subagents, and they agree with the bill", () => {
  const repo = withTwoConversations();
  const report = explain(repo, "aaaa1");
  expect(report.cost_usd).toBe(repo.runJson("report").dearest_conversations[0].cost_usd);
  expect(report.context).toMatchObject([
    { time: at(0), tokens: 20_000, compaction: false, pause_minutes: null, miss: null },
    { tokens: 30_100, miss: null },
    { tokens: 30_300, pause_minutes: 30, miss: { reason: "idle" } },
    { tokens: 22_000, compaction: true, miss: null },
  ]);
  expect(report.context[2].miss.cost_usd).toBeCloseTo(
    report.causes.find(({ id }) => id === "cache_misses").cost_usd,
    9,
  );
  expect(report.dearest_turns).toMatchObject([
    { turn: 2, requests: 3, tools: [{ tool: "Agent", calls: 1 }] },
    { turn: 1, requests: 2, tools: [{ tool: "Read", calls: 1 }] },
  ]);
  expect(sum(report.dearest_turns.map(({ cost_usd }) => cost_usd))).toBeCloseTo(report.cost_usd, 9);
  expect(report.dearest_tool_results).toMatchObject([{ tool: "Read", name: repo.path("big.go"), requests: 2 }]);
  expect(report.dearest_tool_results[0].cost_usd).toBeCloseTo(
    report.causes.find(({ id }) => id === "tool_results").cost_usd,
    9,
  );
  expect(report.subagents).toMatchObject([{ agent: "Explore", requests: 1, input_tokens: 5000 }]);
  expect(repo.run(`report --conversation ${FIRST}`).out).toMatch(
    /zebra.*claude --resume.*█.*\n +C\n +P\n +M\n.*Read big\.go.*Explore.*forecast/s,
  );
});

test("a conversation is chosen by any start of its id, by our hash, or as the last", () => {
  const repo = withTwoConversations();
  for (const wanted of [FIRST, "AAAA1", shortHash(FIRST), shortHash(FIRST).slice(0, 8)])
    expect(explain(repo, wanted).session_id).toBe(FIRST);
  expect(explain(repo, "last").session_id).toBe(SECOND);

  const other = `${repo.write({ "~/other repo/": "" }).home}/other repo`;
  claudeLog(repo, "aaaa", [answer("f", usage(9), { cwd: other, timestamp: at(200) })]);
  expect(explain(repo, "last").session_id).toBe(SECOND);
  expect(explain(repo, "last --all-projects").session_id).toBe("aaaa");
  expect(explain(repo, "aaaa").resume_command).toBe(`cd '${other}' && claude --resume aaaa`);
});

test.each([
  ["aaa", `aaa is the start of 2 conversations' ids: .*${SECOND} \\(claude, 2026-12-01 13:30\\)`],
  ["bbb", "no conversation's id starts with bbb"],
  ["last --since 3d", "cannot take --since"],
  ["last --csv", "cannot take --csv"],
])("--conversation %s is refused", (words, message) => {
  const { code, out, err } = withTwoConversations().run(`report --conversation ${words}`);
  expect([code, out]).toEqual([2, ""]);
  expect(err).toMatch(new RegExp(message));
});

test("a deleted log keeps its id and figures, even in a history that never stored the id, and cannot be resumed", () => {
  const repo = withTwoConversations();
  const before = explain(repo, FIRST);
  rmSync(`${repo.home}/.claude/projects/-repo`, { recursive: true });
  expect(explain(repo, FIRST)).toEqual({ ...before, resume_command: null });
  using history = new Database(historyPath(repo.env));
  history.run("UPDATE parts SET facts = json_remove(facts, '$.session', '$.branch')");
  expect(explain(repo, FIRST)).toEqual({ ...before, resume_command: null, branch: null });
});

test.each([
  [`/h/.codex/sessions/2026/12/01/rollout-2026-12-01T12-00-00-${FIRST}.jsonl.zst`, FIRST],
  [`C:\\h\\.copilot\\session-state\\${FIRST}\\events.jsonl`, FIRST],
  [`/h/.codex/sessions/2026/12/01/rollout-2026-12-01T12-00-00-${SECOND}.jsonl`, undefined],
])("the id in %s is %s", (path, session) => {
  expect(findSessionInPath(path, shortHash(FIRST))).toBe(session);
});

test("the command names a profile that the client would not open by itself", () => {
  const repo = withTwoConversations().write({ "~/work/": "" });
  repo.env.CLAUDE_CONFIG_DIR = `${repo.home}/work,${repo.home}/.claude`;
  expect(explain(repo, FIRST).resume_command).toBe(`env -u CLAUDE_CONFIG_DIR claude --resume ${FIRST}`);
});

test("Codex's title is the latest in its index, or else in the rollout", () => {
  const repo = new Repo();
  const meta = codexMeta(repo.root, FIRST);
  meta.payload.git = { branch: "main" };
  const renamed = { type: "event_msg", payload: { type: "thread_name_updated", thread_id: FIRST, thread_name: "Old" } };
  repo.write({
    [`~/.codex/sessions/rollout-${FIRST}.jsonl`]: jsonl([
      meta,
      renamed,
      codexLogs("r", FIRST, FIRST, { input_tokens: 9 }),
    ]),
  });
  expect(explain(repo, "last --titles")).toMatchObject({
    title: "Old",
    branch: "main",
    resume_command: `codex resume ${FIRST}`,
  });
  const index = [
    [FIRST, "Newer"],
    [FIRST, "Newest"],
    [SECOND, "Another's"],
  ].map(([id, thread_name]) => ({ id, thread_name }));
  repo.write({ "~/.codex/session_index.jsonl": `\uFEFF${jsonl(index).replaceAll("\n", "\r\n")}` });
  expect(explain(repo, "last --titles").title).toBe("Newest");
});

test("Copilot CLI's title is its name, or else its first prompt", () => {
  const repo = new Repo();
  const folder = `~/.copilot/session-state/${FIRST}`;
  const start = { type: "session.start", data: { context: { cwd: repo.root, branch: "main" } } };
  repo.write({ [`${folder}/events.jsonl`]: jsonl([start, { type: "user.message", data: { content: "Count them" } }]) });
  expect(explain(repo, "aaaa --titles")).toMatchObject({ title: "Count them", branch: "main" });
  repo.write({ [`${folder}/workspace.yaml`]: "\uFEFFname: Zebra crossing\r\nuser_named: true\r\n" });
  expect(explain(repo, "aaaa --titles").title).toBe("Zebra crossing");
  repo.write({ [`${folder}/workspace.yaml`]: "name: [" });
  expect(explain(repo, "aaaa --titles").title).toBe("Count them");
});

test("the last plan is replayed on one conversation, and the conversations' savings add up to the plan's", () => {
  const repo = withLongConversations(new Repo());
  expect(explain(repo, "a").plan).toBeNull();
  const { plan } = repo.runJson("forecast");
  const parts = ["a", "b", "c", "d"].map((id) => explain(repo, id).plan);
  expect(parts[0].changes.map(({ id }) => id).sort()).toEqual(plan.levers.toSorted());
  expect(sum(parts[0].changes.map(({ saving_usd }) => saving_usd))).toBeCloseTo(parts[0].saving_usd, 9);
  expect(sum(parts.map(({ baseline_usd }) => baseline_usd))).toBeCloseTo(plan.baseline_usd, 6);
  expect(sum(parts.map(({ saving_usd }) => saving_usd)) / plan.saving_usd.expected).toBeCloseTo(1, 2);
  expect(repo.run("report --conversation a").out).toMatch(/would have saved ~\$.*token-optimizer optimize/s);
});

test("replaying the last plan does not start the client, which would take longer than all the rest", () => {
  const repo = withLongConversations(new Repo());
  const started = repo.path("started");
  writeFileSync(join(repo.bin, "claude"), `#!/bin/sh\necho 2.1.333 && : > '${started}'\n`, { mode: 0o755 });
  repo.runJson("forecast");
  rmSync(started);
  expect(explain(repo, "a").plan.saving_usd).toBeGreaterThan(0);
  expect(existsSync(started)).toBe(false);
});

test("a conversation with no price has tokens and shares", () => {
  const repo = new Conversation(new Repo(), "odd", "nobody-knows-1").read("a.go", lines(400)).idle(2).save();
  expect(explain(repo, "odd")).toMatchObject({
    cost_usd: null,
    dearest_tool_results: [{ cost_usd: null, share: expect.any(Number) }],
  });
  expect(repo.run("report --conversation odd").out).not.toMatch(/\$\d|NaN|undefined/);
});

test("a long chart fits the terminal, and keeps its peak and every mark", () => {
  const points = Array.from({ length: 1000 }, (_, index) => ({
    label: "t",
    tokens: index === 501 ? 90_000 : 1000,
    marks: index === 999 ? ["miss"] : [],
  }));
  const drawn = drawContextText({ points }, 47);
  expect(Math.max(...drawn.map(({ length }) => length))).toBe(47);
  expect(drawn[0]).toBe(`   90k ${"█".padStart(21)}`);
  expect(drawn).toContain("M".padStart(47));
});
