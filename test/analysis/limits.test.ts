import { describe, expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { estimateHelp } from "../../src/analysis/limits/help.ts";
import { claudeRefusal, codexLimits, codexRefusal } from "../support/limit-logs.ts";
import { PiSession, usageOf } from "../support/pi-logs.ts";
import { Repo } from "../support/repo.ts";
import { answer, claudeLog, codexLogs, codexMeta, jsonl, usage } from "../support/transcripts.ts";

const [MINUTE, HOUR] = [60_000, 3_600_000];
const at = (clock) => Date.parse(`2026-12-01T${clock}Z`);
const spell = (time) => new Date(time).toISOString();
const clocksOf = ({ start, end }) => `${start.slice(11, 16)}-${end.slice(11, 16)}`;
const readLimits = (repo, flags = "") => repo.runJson(`limits ${flags}`.trim(), { env: { TZ: "UTC" } });

const ask = (time, tokens = 1000, more = {}) =>
  answer(`message-${time}-${tokens}`, usage(tokens), { timestamp: spell(time), ...more });
const refuse = (time, reset, rateLimitType = "five_hour") =>
  claudeRefusal(time, "Refused", { quotaLimits: { status: "rejected", resetsAt: reset / 1000, rateLimitType } });

/** A Codex conversation. Each step is a request of 100,000 tokens at a time, and the limits that came with it. */
function codexLog(repo, id, steps, rest = []) {
  const rows = steps.flatMap(([time, ...limits]) => [
    { ...codexLogs(`${id}-${time}`, id, id, { input_tokens: 100_000, output_tokens: 0 }), timestamp: spell(time) },
    codexLimits(time, ...limits),
  ]);
  return repo.write({ [`~/.codex/sessions/rollout-${id}.jsonl`]: jsonl([codexMeta(repo.root, id), ...rows, ...rest]) });
}

describe("without percentages", () => {
  test("a window starts on the hour of its first request, and cuts the conversations that outlast it", () => {
    const repo = claudeLog(new Repo(), "long", [ask(at("01:40")), ask(at("05:59"), 2000), ask(at("06:10"), 4000)]);
    claudeLog(repo, "elsewhere", [ask(at("02:00"), 9000, { cwd: "/another/project", model: "claude-haiku-4-5" })]);
    const { windows, hits } = readLimits(repo);
    expect(windows.map((one) => [clocksOf(one), one.tokens, one.used_percent, one.hit, one.times])).toEqual([
      ["01:00-06:00", 12_000, null, false, "estimated"],
      ["06:00-11:00", 4000, null, false, "estimated"],
    ]);
    const [{ conversations, models, causes, cost_usd: cost }] = windows;
    expect(conversations.map(({ tokens }) => tokens).sort()).toEqual([3000, 9000]);
    for (const parts of [conversations, models, causes])
      expect(parts.reduce((total, one) => total + one.cost_usd, 0)).toBeCloseTo(cost, 9);
    expect(hits.count).toBe(0);
    expect(repo.run("limits").out).not.toMatch(/\d% used|Used/);
  });

  test("a refusal fixes its window's times, counts once, and locks out until the reset", () => {
    const rows = [
      ask(at("00:30")),
      ask(at("04:00")),
      refuse(at("06:00"), at("08:20")),
      refuse(at("07:00"), at("08:20")),
    ];
    const repo = claudeLog(new Repo(), "a", [...rows, ask(at("08:30"))]);
    claudeLog(repo, "fork", rows);
    const { windows, hits } = readLimits(repo);
    expect(windows.map((one) => [clocksOf(one), one.tokens, one.used_percent, one.refusals])).toEqual([
      ["00:00-03:20", 1000, null, 0],
      ["03:20-08:20", 1000, null, 2],
      ["08:20-13:20", 1000, null, 0],
    ]);
    expect(hits).toEqual({ count: 1, locked_minutes: 140, without_reset: 0 });
  });

  test("a served request ends a lockout, but an answer that was under way does not", () => {
    const rows = [refuse(at("06:00"), at("08:00")), ask(at("06:00:20")), ask(at("06:30"))];
    expect(readLimits(claudeLog(new Repo(), "a", rows)).hits.locked_minutes).toBe(30);
  });

  test("overlapping lockouts count once, and one with no reset is not guessed", () => {
    const repo = claudeLog(new Repo(), "a", [
      refuse(at("06:00"), at("08:00")),
      refuse(at("07:00"), at("09:00"), "seven_day"),
    ]);
    claudeLog(repo, "b", [claudeRefusal(at("20:00"), "You've hit your monthly spend limit")]);
    expect(readLimits(repo).hits).toEqual({ count: 3, locked_minutes: 180, without_reset: 1 });
  });

  test("a model's own limit counts only that model", () => {
    const rows = [ask(at("01:00")), ask(at("01:01"), 50, { model: "claude-haiku-4-5" }), ask(at("01:02"))];
    const repo = claudeLog(new Repo(), "a", [...rows, refuse(at("02:00"), at("20:00"), "seven_day_opus")]);
    expect(readLimits(repo).windows.map(({ limit, tokens }) => [limit, tokens])).toEqual([
      ["weekly opus", 2000],
      ["5-hour", 2050],
    ]);
  });

  test("profiles have their own windows, and an API key has none", () => {
    const repo = claudeLog(new Repo(), "a", [ask(at("01:00"))]);
    claudeLog(repo, "key", [{ type: "api-request-route", credential: "key" }, ask(at("01:10"), 7)]);
    repo.write({ "~/work/projects/-repo/b.jsonl": jsonl([{ ...ask(at("03:00"), 5), cwd: repo.root }]) });
    repo.env.CLAUDE_CONFIG_DIR = [".claude", "work"].map((name) => join(repo.home, name)).join();
    expect(readLimits(repo).windows.map((one) => [clocksOf(one), one.tokens])).toEqual([
      ["01:00-06:00", 1000],
      ["03:00-08:00", 5],
    ]);
  });

  test("a conversation goes by the client's id, and by its title only on the screen or on request", () => {
    const repo = claudeLog(new Repo(), "session-one", [
      ask(at("01:00")),
      { type: "custom-title", customTitle: "Fix it" },
    ]);
    expect(repo.run("limits").out).toMatch(/session-one .* Fix it/);
    expect(readLimits(repo).windows[0].conversations[0].session_id).toBe("session-one");
    repo.run("limits --html page.html");
    expect(repo.read("page.html") + repo.run("limits --json").out).not.toContain("Fix it");
    expect(readLimits(repo, "--titles").windows[0].conversations[0].title).toBe("Fix it");
  });

  test("--since keeps a window whole", () => {
    const repo = claudeLog(
      new Repo(),
      "a",
      [at("01:00"), at("22:00"), at("22:00") + 3 * HOUR].map((time) => ask(time)),
    );
    expect(readLimits(repo, "--since 2026-12-02").windows.map((one) => [clocksOf(one), one.tokens])).toEqual([
      ["22:00-03:00", 2000],
    ]);
  });
});

describe("with percentages", () => {
  const climb = (from, count, first, reset) =>
    Array.from({ length: count }, (_, step) => [from + step * MINUTE, [first + step, reset]]);

  test("two accounts in one profile keep their own requests", () => {
    const repo = codexLog(new Repo(), "a", [...climb(at("01:00"), 3, 1, at("06:00")), [at("02:30"), [9, at("07:00")]]]);
    codexLog(repo, "b", climb(at("02:00"), 2, 1, at("07:00")));
    codexLog(repo, "c", [[at("03:00"), [4, at("06:00") + 9000]]]);
    expect(readLimits(repo).windows.map((one) => [clocksOf(one), one.requests, one.used_percent])).toEqual([
      ["01:00-06:00", 4, 4],
      ["02:00-07:00", 3, 9],
    ]);
  });

  test("a rise that no local request explains is named, and one that they explain is not", () => {
    const steps = climb(at("01:00"), 12, 1, at("06:00"));
    expect(readLimits(codexLog(new Repo(), "a", steps)).windows[0].elsewhere_percent).toBe(0);
    const repo = codexLog(new Repo(), "a", [...steps, ...climb(at("03:00"), 3, 43, at("06:00"))]);
    expect(readLimits(repo).windows[0]).toMatchObject({ used_percent: 45, elsewhere_percent: 30 });
    expect(repo.run("limits").out).toContain("another device");
  });

  test("a value that is no percentage is left out, and said to be", () => {
    const repo = codexLog(new Repo(), "a", [
      [at("01:00"), [3, at("06:00")]],
      [at("01:01"), [1_798_797_813, at("06:00")]],
    ]);
    expect(readLimits(repo)).toMatchObject({ refused_readings: 1, windows: [{ used_percent: 3, hit: false }] });
  });

  test("a reset that cannot be its window's opens none, and a refusal with one is still a hit", () => {
    const repo = codexLog(new Repo(), "a", [[at("01:00"), [3, 1e24]]]);
    claudeLog(repo, "b", [refuse(at("02:00"), 1000 * at("06:00"))]);
    const { windows, hits } = readLimits(repo);
    expect(windows.map(({ times, used_percent }) => [times, used_percent])).toEqual(Array(2).fill(["estimated", null]));
    expect(hits).toEqual({ count: 1, locked_minutes: 0, without_reset: 1 });
    expect(repo.run("limits").code).toBe(0);
  });

  test("the history keeps them, and a log that grows is brought up to date", () => {
    const repo = codexLog(new Repo(), "a", climb(at("01:00"), 2, 98, at("06:00")));
    expect(readLimits(repo).windows).toMatchObject([{ used_percent: 99, hit: false, requests: 2 }]);
    codexLog(repo, "a", climb(at("01:00"), 3, 98, at("06:00")), [codexRefusal(at("01:03"))]);
    const { windows } = readLimits(repo);
    expect(windows).toMatchObject([{ used_percent: 100, hit: true, requests: 3, locked_minutes: 298 }]);
    rmSync(join(repo.home, ".codex/sessions/rollout-a.jsonl"));
    expect(readLimits(repo).windows).toEqual(windows);
  });

  test("the present comes first, with its pace, in limits and in status", () => {
    const now = 1000 * Math.floor(Date.now() / 1000);
    const repo = codexLog(new Repo(), "a", [[now - MINUTE, [60, now + 3 * HOUR], [20, now + 84 * HOUR]]]);
    const [weekly, short] = readLimits(repo).windows;
    expect(weekly).toMatchObject({ open: true, lasts: true, runs_out_at: null });
    expect(short.lasts).toBe(false);
    expect((Date.parse(short.runs_out_at) - now) / MINUTE).toBeCloseTo(80, -1);
    const lead =
      /█+░+ +Codex \(pro\), 5-hour: 60% used, resets .*runs out.*\n█+░+ .*weekly: 20% used, .*lasts at this pace/;
    expect(repo.run("limits").out).toMatch(lead);
    const { out } = repo.run("status");
    expect(out).toStartWith("Your plan's limits");
    expect(out).toMatch(lead);
    expect(repo.runJson("status").limits.windows).toHaveLength(2);
  });

  test("status leads with limits only once a log shows a subscription", () => {
    const repo = claudeLog(new Repo(), "a", [ask(Date.now() - MINUTE)]);
    expect(repo.run("status").out).not.toContain("limit");
    claudeLog(repo, "b", [{ type: "api-request-route", credential: "login" }, ask(Date.now(), 1_000_000)]);
    expect(repo.run("status").out).toMatch(/5-hour: \$[\d.]+ at API prices, share not reported, resets at about/);
  });

  test("CSV has a row for each window, and a page has a chart in which a log's words stay text", () => {
    const repo = codexLog(new Repo(), "a", [[at("01:00"), [100, at("06:00")], undefined, { plan_type: "=<b>" }]]);
    const [titles, row] = repo.run("limits --csv").out.split("\n");
    const cells = Object.fromEntries(titles.split(",").map((title, index) => [title, row.split(",")[index]]));
    expect(cells).toMatchObject({ plan: "'=<b>", used_percent: "100", hit: "true", tokens: "100000" });
    for (const command of ["limits", "report"]) {
      repo.run(`${command} --html page.html`);
      expect(repo.read("page.html")).toMatch(/<circle class="excess".*limit hit/);
      expect(repo.read("page.html")).not.toContain("=<b>");
    }
  });
});

describe("what a plan would have done", () => {
  const hit = (hours, more) => ({
    ...{ client: "claude", profile: "/a", limit: "5-hour", hit_limit: "5-hour", times: "reported", requests: 9 },
    ...{ start: new Date(0), end: new Date(5 * HOUR), hit_at: new Date(hours * HOUR), cost_usd: 40 },
    locked_minutes: 60 * (5 - hours),
    ...more,
  });
  const estimate = (...windows) => estimateHelp(windows, { shares: [{ client: "claude", home: "/a", share: 0.2 }] });

  test("a fifth less makes a window last a quarter longer", () => {
    expect(estimate(hit(4.5), hit(2))).toMatchObject({ hits_estimated: 2, hits_avoided: 1, minutes_gained: 30 + 30 });
  });

  test("it saves nothing of use elsewhere, which a cheap hit shows where there is no percentage", () => {
    expect(estimate(hit(4.5, { elsewhere_percent: 80 })).hits_avoided).toBe(0);
    expect(estimate(hit(4.5), hit(4.5, { cost_usd: 4 })).hits_avoided).toBe(1);
  });

  test("there is no estimate for another profile, another limit or unknown times", () => {
    const others = [{ profile: "/b" }, { hit_limit: "spend" }, { times: "estimated" }].map((more) => hit(4.5, more));
    expect(estimate(...others).hits_estimated).toBe(0);
  });
});

test("a client that has no status row is not told to install one", () => {
  const session = new PiSession("plan", "/work", Date.now() - 3_600_000);
  session.prompt().answer(usageOf(1000), { provider: "openai-codex", model: "gpt-6.1-sol" });
  const { out } = new Repo(session.file()).run("limits");
  expect(out).toContain("Where no percentage was reported");
  expect(out).not.toContain("statusline");
});
