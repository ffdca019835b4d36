import { expect, test } from "bun:test";
import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { GROUPINGS } from "../../src/analysis/report/breakdown.ts";
import { nameCalendarUnit } from "../../src/analysis/report/period.ts";
import { cutLedger } from "../../src/ledger/threads.ts";
import { sum } from "../../src/lib/statistics.ts";
import { renderCsv } from "../../src/view/csv.ts";
import { assembleLedger, causesOf, partOf, request, result } from "../support/ledger.ts";
import { Repo } from "../support/repo.ts";
import { Conversation, OPUS, TIME } from "../support/transcripts.ts";

const total = (rows) => sum(rows.map(({ cost_usd }) => cost_usd));

/** One conversation of equal requests for each day. */
function usedOn(days, model = OPUS) {
  const repo = new Repo();
  for (const [day, requests] of Object.entries(days)) {
    const talk = new Conversation(repo, day, model).idle(requests);
    talk.rows = talk.rows.map((row) => ({ ...row, timestamp: `${day}T12:00:00Z` }));
    talk.save();
  }
  return repo;
}

const DAYS = { "2026-03-01": 4, "2026-03-08": 1, "2026-03-09": 1, "2026-04-01": 3 };

test("a report opens with the bill and its causes, ends with the next step, and has no empty section", () => {
  const repo = new Conversation(new Repo(), "one").read("a.go", "x".repeat(240_000)).idle(3).save();
  const { out } = repo.run("report");
  expect(out).toMatch(/The bill, \d{4}-.*Cost +\$.*What caused it.*by tool: Read ~\$.*by file: a\.go ~\$.*Next step/s);
  expect(out).toEndWith("token-optimizer forecast\n");
  expect(out).not.toMatch(/Decisions|held back|Subagents|prefix|unavailable/);
  repo.run("report --html page.html");
  expect(repo.read("page.html")).toMatch(/The bill.*What caused it.*Next step.*By context size/s);
});

test("a period includes both of its days, and is compared with as many days before", () => {
  const repo = usedOn(DAYS);
  const report = repo.runJson("report --since 2026-03-02 --until 2026-03-09");
  expect(report).toMatchObject({
    period: { from: "2026-03-02", to: "2026-03-09" },
    change: { days: 8, previous: { from: "2026-02-22", to: "2026-03-01", days_of_use: 1 } },
    usage: { totals: { requests: 2 } },
    conversation_count: 2,
  });
  const before = repo.runJson("report --until 2026-03-01").usage.totals;
  expect(before.requests).toBe(4);
  expect(report.change.share).toBeCloseTo(report.usage.totals.cost_usd / before.cost_usd - 1, 9);
  expect(total(report.causes)).toBeCloseTo(report.usage.totals.cost_usd, 9);
  expect(repo.runJson("report --since 2026-03-01").change).toBeNull();
});

test("a conversation that is cut in two keeps its causes", () => {
  const events = [
    request("1", 5000, 0, 10),
    result("Read", { file_path: "a.go" }, "x".repeat(2400)),
    request("2", 1010, 5000, 0, { minute: 1 }),
    request("3", 0, 6010, 0, { minute: 2 }),
  ];
  const [ledger, cut] = [assembleLedger([partOf(events)]), Date.parse(TIME) + 90_000];
  expect(causesOf(cutLedger(ledger, { since: cut }))).toEqual(causesOf(assembleLedger([partOf(events)], cut)));
  const halves = [{ until: cut }, { since: cut }].flatMap((limits) => causesOf(cutLedger(ledger, limits)));
  expect(total(halves)).toBeCloseTo(total(causesOf(ledger)), 9);
});

test.each([...GROUPINGS])("the rows of --by %s add up to the bill", (by) => {
  const repo = usedOn(DAYS);
  if (by === "team") repo.write({ "ana.json": repo.run("report --export").out, "teams.csv": "name,team\nAna,Web\n" });
  const { breakdown, usage } = repo.runJson(
    `report --by ${by}${by === "team" ? " --merge ana.json --teams teams.csv" : ""}`,
  );
  expect(breakdown.rows.every((row) => typeof row[by] === "string")).toBe(true);
  expect(total(breakdown.rows)).toBeCloseTo(usage.totals.cost_usd, 9);
});

test("a week goes by its Monday", () => {
  const weeks = ["2027-01-03", "2027-01-04", "undated"].map((day) => nameCalendarUnit(day, "week"));
  expect(weeks).toEqual(["2026-12-28", "2027-01-04", "undated"]);
});

test("CSV has plain numbers, an empty unknown, and text that no spreadsheet runs", () => {
  expect(usedOn(DAYS).run("report --csv --by month").out).toMatch(/^month,requests,.*\n2026-03,6,.*\n2026-04,3,.*\n$/);
  expect(renderCsv([["=1+1", " @a", "-2", 'a,"b"', "a;+b", "a\nb", -0.1 - 0.2, null]])).toEqual([
    `'=1+1,' @a,'-2,"a,""b""","a;'+b",a\\nb,-0.3,`,
  ]);
});

test("an unpriced model shows tokens, shares and how to add a price, and a partial total says so", () => {
  const repo = usedOn(DAYS, "mystery");
  const { out } = repo.run("report");
  expect(out).toMatch(/Cost +unavailable.*mystery \(100\.0% of tokens\).*prices: .*What caused it\n *~[\d.]+%/s);
  expect(out).not.toContain("$");
  expect(new Conversation(repo, "priced").idle(1).save().run("report").out).toMatch(
    /Cost +\$[\d.]+\+ +without 9 unpriced/,
  );
});

test("exports merge by person and by cause, with those of 0.2.0, and again once merged", () => {
  const lead = new Repo({
    "a.json": usedOn(DAYS).run("report --export --label Ana").out,
    "old.json": readFileSync(join(import.meta.dir, "../fixtures/export-v1.json")),
  });
  const merged = lead.runJson("report --merge a.json old.json a.json --by person");
  const people = ({ breakdown }) => Object.fromEntries(breakdown.rows.map((row) => [row.person, row.requests]));
  expect(people(merged)).toEqual({ Ana: 9, "old.json": 8 });
  expect(total(merged.causes)).toBeCloseTo(merged.usage.totals.cost_usd, 9);
  expect(merged.causes.find(({ id }) => id === "other").parts[0].id).toBe("older_exports");

  lead.run("report --merge a.json old.json --export team.json");
  expect(lead.read("team.json")).not.toContain("old.json");
  const again = lead.runJson("report --merge team.json --by person");
  expect([people(again), again.causes]).toEqual([{ Ana: 9, "team.json": 8 }, merged.causes]);
});

test("an export's causes name no tool, program or file", () => {
  const repo = new Conversation(new Repo(), "one").read("secret.go", "x".repeat(2400)).idle(3).save();
  const { out } = repo.run("report --export");
  expect(out).toContain("tool_results");
  expect(out).not.toMatch(/secret|Read/);
});

test.each([
  ["--by year", "--by must be one of"],
  ["--until 2026-02-30", "--until must be a day"],
  ["--since 2026-03-02 --until 2026-03-01", "is before"],
  ["--csv --json", "cannot both"],
  ["--label Ana", "--label names an export"],
  ["--merge a.json --by project", "cannot be divided by project"],
])("report %s is refused", (flags, cause) => {
  expect(new Repo().run(`report ${flags}`)).toMatchObject({ code: 2, err: expect.stringContaining(cause) });
});

test("every view of a partial total says what was skipped", () => {
  const repo = usedOn({ "2026-03-01": 1 });
  const [log] = new Bun.Glob("**/*.jsonl").scanSync({ cwd: repo.home, dot: true, absolute: true });
  appendFileSync(log, '{"type":"assistant","message":{"usage":,}}\n');
  const note = "1 half-written or broken row";
  expect(repo.run("report --by model").out).toContain(note);
  for (const flags of ["--csv", "--export"]) {
    const { out, err } = repo.run(`report ${flags}`);
    expect([out.includes(note), err.includes(note)]).toEqual([false, true]);
  }
});

test("a price that is put where the report says holds for every project", () => {
  const repo = usedOn({ "2026-03-01": 1 }, "acme");
  const report = () => repo.run("report --all-projects", { cwd: repo.folder }).out;
  const [, config] = report()
    .replace(/\s+/g, " ")
    .match(/put this in (.+?),/);
  mkdirSync(dirname(config), { recursive: true });
  writeFileSync(config, "prices: { acme: { input: 1, output: 1, cache_read: 1, cache_write: 1 } }");
  expect(report()).toMatch(/Cost +\$/);
});
