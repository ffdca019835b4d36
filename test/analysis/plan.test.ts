/** The plan, the what-ifs and a team's ranking, through the command. */
import { expect, test } from "bun:test";
import { lines, Repo } from "../support/repo.ts";
import { answer, Conversation, claudeLog, TIME, usage } from "../support/transcripts.ts";

const rowOf = ({ levers }, id) => levers.find((row) => row.id === id);

/** Two conversations of one request, each with $4 of input and $2 of output. */
function withTwoRequests(row = {}) {
  const repo = new Repo();
  for (const name of ["a", "b"]) claudeLog(repo, name, [answer(name, usage(1e6, 0, 0, 1e5), row)]);
  return repo;
}

function withLargeReads(count) {
  const repo = new Repo();
  for (let index = 0; index < count; index++)
    new Conversation(repo, `s${index}`).read("a.go", lines(1500)).idle(60).save();
  return repo;
}

test("the what-ifs are priced with their assumptions, and never recommended", () => {
  const repo = withTwoRequests();
  const forecast = repo.runJson("forecast");
  expect([forecast.replayed_usd, forecast.plan.baseline_usd]).toEqual([expect.closeTo(12), expect.closeTo(12)]);
  expect(forecast.plan).toMatchObject({ verdict: "nothing worth changing", levers: [], saving_usd: { expected: 0 } });
  // Half the price, for 50%, 15% or no more work.
  expect(rowOf(forecast, "model")).toMatchObject({
    risk: "quality",
    recommended: false,
    values: { model_claude: "sonnet" },
    saving_usd: { low: expect.closeTo(3), expected: expect.closeTo(5.1), high: expect.closeTo(6) },
    monthly_saving_usd: { expected: expect.closeTo((5.1 * 30) / 7) },
  });
  expect(rowOf(forecast, "effort").saving_usd).toEqual({
    low: 0,
    expected: expect.closeTo(1),
    high: expect.closeTo(2),
  });
  expect(rowOf(forecast, "subagent_model").verdict).toBe("nothing_to_change");
  expect(repo.run("forecast").out).toMatch(/Nothing worth changing[\s\S]*Assumed: It needs 15% more/);
});

test("a what-if is not offered below the lowest setting, and does not replace the user's choice", () => {
  const modest = withTwoRequests({ model: "claude-sonnet-5-6", effort: "low" }).runJson("forecast");
  expect(["model", "effort"].map((id) => rowOf(modest, id).verdict)).toEqual(Array(2).fill("nothing_to_change"));
  const repo = withTwoRequests().write({ "~/.claude/settings.json": '{"model": "opus"}' });
  expect(rowOf(repo.runJson("forecast"), "model").obstacle).toContain("sets it to opus");
});

test("the gate is a row of the plan, and brings no weaker model with it", () => {
  const repo = withLargeReads(3);
  expect(rowOf(repo.runJson("forecast"), "read_gate")).toMatchObject({
    recommended: true,
    risk: "context",
    values: { route_explore: false },
  });
  expect(repo.run("forecast").out).toMatch(/The plan\n.* a month[\s\S]*token-optimizer optimize[\s\S]*What was spent/);
});

test("--merge ranks the people in a team's exports, and names an export that has no plan", () => {
  const exportOf = (repo, label) => JSON.parse(repo.run(`report --export --label ${label}`).out);
  const [ana, bo] = [exportOf(withLargeReads(2), "Ana"), exportOf(withLargeReads(4), "Bo")];
  expect(JSON.stringify(bo.plans)).not.toMatch(/a\.go|values|change/);
  const repo = new Repo().write({
    "ana.json": JSON.stringify(ana),
    "bo.json": JSON.stringify(bo),
    "old.json": JSON.stringify({ ...ana, plans: undefined }),
  });
  const team = repo.runJson("forecast --merge ana.json bo.json old.json bo.json");
  expect([team.people.map(({ label }) => label), team.without_plan]).toEqual([["Bo", "Ana"], ["old.json"]]);
  expect(team.plan.saving_usd.expected).toBeCloseTo(ana.plans[0].saving_usd.expected + bo.plans[0].saving_usd.expected);
  expect(team.levers[0]).toMatchObject({ id: "read_gate", people: 2, recommended: true });

  repo.run("report --merge ana.json bo.json --export team.json");
  expect(repo.runJson("forecast --merge team.json").people).toEqual(team.people);
  expect(repo.run("forecast --merge old.json")).toMatchObject({ code: 0, out: expect.stringContaining("No verdict") });
  expect(repo.run("forecast --merge").code).toBe(2);
});

test("the modelled bill predicts each cache hit from the pause, so it shows a miss that nothing explains", () => {
  const price = (minute, used) => {
    const later = new Date(Date.parse(TIME) + minute * 60_000).toISOString();
    const rows = [answer("a", usage(0, 100_000)), answer("b", used, { timestamp: later })];
    const { bill, modelled_usd } = claudeLog(new Repo(), "talk", rows).runJson("forecast");
    return [bill.cost_usd, modelled_usd].map((usd) => +usd.toFixed(2));
  };
  expect(price(1, usage(0, 0, 100_000))).toEqual([0.52, 0.52]);
  expect(price(6, usage(0, 100_000))).toEqual([1, 1]);
  expect(price(1, usage(0, 100_000))).toEqual([1, 0.52]);
});
