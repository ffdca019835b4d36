import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { buildReport } from "../../src/analysis/report/report.ts";
import { buildStatementDocument } from "../../src/analysis/statement/page.ts";
import { addStatement, buildStatement } from "../../src/analysis/statement/statement.ts";
import { readRoster } from "../../src/analysis/statement/teams.ts";
import { startSpend } from "../../src/ledger/spend.ts";
import { renderHtml } from "../../src/view/html.ts";
import { Repo } from "../support/repo.ts";

const MARCH = { from: "2026-03-01", to: "2026-03-31" };
const TEAMS = "person,team\nAna,Web\nBen,Web\nCy,<b>Data</b>\nEve,Web\n";

const spendOn = (costs) =>
  Object.entries(costs).map(([day, cost_usd]) => ({
    ...startSpend(),
    day: `2026-${day}`,
    client: "claude",
    model: "claude-opus-4-5",
    actor: "parent",
    requests: 1,
    cost_usd,
  }));
const person = (name, costs, more = {}) => ({ name, ids: [], spend: spendOn(costs), levers: [], ...more });
const use = (lever, more) => ({ lever, client: "claude", is_on: true, ...more });
const readTeams = () => readRoster(join(new Repo({ "teams.csv": TEAMS }).root, "teams.csv"));

const PEOPLE = [
  person(
    "Ana",
    { "01-30": 999, "02-10": 100, "03-31": 80, "04-01": 999 },
    { levers: [use("cache_ttl", { by_policy: true, predicted_usd: 12, realised_usd: 10 })] },
  ),
  person(
    "Ben",
    { "02-02": 60, "03-05": 20 },
    { levers: [use("cache_ttl", { predicted_usd: 3 }), use("prefix", { is_on: false, realised_usd: -2 })] },
  ),
  person("Cy", { "03-02": 100 }, { reportedThrough: "2026-03-30" }),
  person("Dee", {}, { reportedThrough: "2026-04-02" }),
];

function readPage(people, summary = {}) {
  const spend = people.flatMap((one) => one.spend).filter(({ day }) => day.startsWith("2026-03"));
  const groups = { gated: [], holdout: [] };
  const report = buildReport(
    { prices_dates: ["2026-01-01"], decisions: {}, spend, groups, ...summary },
    {},
    { scope: "" },
  );
  const page = renderHtml(buildStatementDocument(addStatement({ ...report, period: MARCH }, people, readTeams()), {}));
  return page.replace(/<style>.*<\/style>/s, "").replace(/(<[^>]*>|\s)+/g, " ");
}

test("a month is compared with the whole month before, and only active engineers are counted", () => {
  expect(buildStatement(PEOPLE, MARCH)).toMatchObject({
    previous_period: { from: "2026-02-01", to: "2026-02-28" },
    spend_usd: 200,
    previous_spend_usd: 160,
    change: 0.25,
    active_engineers: 3,
    per_engineer_usd: 200 / 3,
    median_per_engineer_usd: 80,
    like_for_like: { engineers: 1, change: expect.closeTo(-0.2) },
  });
});

test.each([
  ["2026-01-01", "2026-03-31", "2025-10-01", "2025-12-31"],
  ["2026-03-01", "2026-03-10", "2026-02-19", "2026-02-28"],
])("the period before %s to %s is %s to %s", (from, to, ...before) => {
  expect(Object.values(buildStatement([], { from, to }).previous_period)).toEqual(before);
});

test("no change is claimed against a period of which the records hold only the end", () => {
  const people = [person("Ana", { "02-25": 10, "03-30": 100 })];
  expect(buildStatement(people, MARCH)).toMatchObject({ change: undefined, like_for_like: undefined });
  expect(readPage(people)).toContain("Change unavailable the records show $10.00 in February 2026, and may not");
  expect(buildStatement([...people, person("Ben", { "02-01": 4, "03-30": 5 })], MARCH)).toMatchObject({
    change: undefined,
    like_for_like: { engineers: 1, change: 0.25 },
  });
});

test("teams add up to the spend, and those who stopped or never reported are named", () => {
  const { teams, stopped, never_reported } = buildStatement(PEOPLE, MARCH, readTeams());
  expect(teams.map((one) => [one.team, one.spend_usd, one.active_engineers, one.change])).toEqual([
    ["<b>Data</b>", 100, 1, undefined],
    ["Web", 100, 2, -0.375],
    ["(no team)", 0, 0, undefined],
  ]);
  expect(stopped).toEqual([{ person: "Ben", team: "Web", reported_through: "2026-03-05" }]);
  expect(never_reported).toEqual([{ person: "Eve", team: "Web" }]);
});

test("savings count losses and undone levers, and every share is of the period's spend", () => {
  const page = readPage(PEOPLE);
  expect(page).toContain("Coding agent spend, March 2026");
  expect(page).toContain("Change up 25.0% from $160.00 in February 2026");
  expect(page).toContain("Realised saving ~$8.00 an estimate, ~4.0% of spend; ~$15.00 predicted");
  expect(page).toContain("cache_ttl on Claude Code ~$10.00 ~5.0% ~$15.00 2 of 4, 1 by policy");
  expect(page).toContain("prefix on Claude Code ~ -$2.00 ~ -1.0% – 0 of 4");
  expect(page).toContain("Ana $80.00 40.0% down 20.0% Web cache_ttl* Ben $20.00 10.0% down 66.7% Web cache_ttl Dee");
  expect(page).toContain("&lt;b&gt;Data&lt;/b&gt; $100.00 50.0%");
});

test("the holdout's saving is stated in dollars, on the same base", () => {
  const costs = (usd) => Array.from({ length: 40 }, (_, index) => usd * (1 + (index % 2) / 10 - 0.05));
  const page = readPage(PEOPLE, { groups: { gated: costs(2), holdout: costs(3) } });
  expect(page).toContain("Conversations with the levers cost less");
  expect(page).toContain("the levers saved ~$40.00 (~20.0% of spend)");
});

test("report --merge states spend by team, with no home path, YAML or flag on the page", () => {
  const older = JSON.parse(readFileSync(join(import.meta.dir, "../fixtures/export-v1.json"), "utf8"));
  const unpriced = { ...spendOn({ "03-03": null })[0], model: "mystery", unpriced_requests: 1 };
  const exportOf = (label, spend) => JSON.stringify({ ...older, label, spend });
  const lead = new Repo({
    "exports/a.json": exportOf("Ana", [...spendOn({ "03-01": 30 }), unpriced]),
    "exports/b.json": exportOf("Ben", spendOn({ "03-02": 20 })),
    "exports/c.json": exportOf("Cy", spendOn({ "02-02": 5, "03-02": 10 })),
    "exports/half-copied.json": "{",
    "teams.csv": TEAMS,
  });
  const merge = `report --merge ${join(lead.root, "exports")} --since 2026-03-01 --until 2026-03-31`;
  expect(lead.run(`${merge} --teams teams.csv --by team --csv`).out.trim().split("\n").slice(1)).toEqual([
    "Web,3,0,0,0,0,50,1",
    "<b>Data</b>,1,0,0,0,0,10,0",
  ]);
  expect(lead.run(`${merge} --teams teams.csv --by team`).out).toMatch(/Web +\$50\.00\+ +83\.3% +2 +\$25\.00\+/);
  lead.run(`${merge} --teams teams.csv --html page.html`);
  const page = lead.read("page.html").replace(/<style>.*<\/style>/s, "");
  expect(page).toContain("Unpriced, and left out of every cost: mystery");
  expect(page).not.toMatch(/--\w|\.ya?ml|prices:|token-optimizer \w/);
  expect(page).toContain("1 file could not be read as an export");
  expect(page).toContain("$5.00 in February 2026");
  for (const path of [lead.home, lead.root]) expect(page).not.toContain(path);
  for (const command of [`${merge} --by team`, "report --teams teams.csv"]) {
    expect(lead.run(command)).toMatchObject({ code: 2, err: expect.stringContaining("--teams teams.csv") });
  }
});
