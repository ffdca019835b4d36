import { describe, expect, test } from "bun:test";
import { claudeMainThread } from "../../../src/clients/claude/main-thread.ts";
import { CLIENTS } from "../../../src/clients/table.ts";
import { loadRouterAdvisor } from "../../../src/levers/router/advisor.ts";
import { chooseSteering } from "../../../src/levers/router/main-thread/choose.ts";
import { defaultConfig } from "../../../src/project/repository.ts";
import { USER_CONFIG } from "../../support/folders.ts";
import { conversation, countSaved, inputOf, item, step } from "../../support/made-up-history.ts";
import { Repo } from "../../support/repo.ts";
import { withClaudeHistory } from "../../support/team.ts";
import { answer, claudeLog, OPUS, TIME, usage } from "../../support/transcripts.ts";

const LOOK_UP = { basis: "route", work: "read_only", model: "haiku", effort: "low" };
const BUILD = { basis: "route", work: "implementation", model: "sonnet", effort: "medium" };
const DEEP = { basis: "route", work: "analysis", model: "opus", effort: "high" };
const FLOOR = { ...DEEP, basis: "floor" };
const SONNET = { model: "claude-sonnet-5-6", effort: "medium" };
const home = new Repo();

function choose(demand, { env, tokens = 20_000, isCold = true, ...facts } = {}) {
  const { model = "own", effort = "own" } = chooseSteering({
    level: "model",
    demand,
    own: { model: OPUS, effort: "medium" },
    fixed: { model: false, effort: false },
    context: { tokens, isCold, caching: "5m" },
    terms: claudeMainThread.readTerms(undefined, { ...home.env, ...env }),
    ...facts,
  });
  return `${model}/${effort}`;
}

test.each([
  ["a cold look-up", LOOK_UP, {}, "haiku/low"],
  ["the level effort", LOOK_UP, { level: "effort" }, "own/low"],
  ["a warm cache", LOOK_UP, { isCold: false }, "own/low"],
  ["a warm cache on a model that is enough", LOOK_UP, { isCold: false, steeredTo: "sonnet" }, "sonnet/low"],
  ["a warm cache on one that is not", BUILD, { isCold: false, steeredTo: "haiku" }, "own/own"],
  ["a context that may not fit", LOOK_UP, { tokens: 150_001 }, "own/low"],
  ["a saving that going back would undo", { ...LOOK_UP, model: "sonnet" }, { tokens: 100_000 }, "own/low"],
  ["deep work with no floor", DEEP, { own: SONNET }, "own/own"],
  ["a floor", FLOOR, { own: SONNET }, "opus/high"],
  ["a floor on a warm cache", FLOOR, { own: SONNET, isCold: false }, "own/high"],
  ["a floor under the user's own", FLOOR, { own: { model: "claude-fable-5-2", effort: "max" } }, "own/own"],
  ["a floor after /effort", FLOOR, { fixed: { effort: true } }, "own/own"],
  ["a choice after /effort", { basis: "choice", effort: "max" }, { fixed: { effort: true } }, "own/max"],
  ["a cap", { ...FLOOR, effort: "max" }, { env: { CLAUDE_CODE_EFFORT_LEVEL: "high" } }, "own/high"],
  ["repeated failures", LOOK_UP, { goesBadly: true }, "own/own"],
  ["an effort that could not be raised again", LOOK_UP, { cannotNudge: true }, "haiku/own"],
  ["a pin on the user's long window", { ...DEEP, basis: "pin" }, { own: { model: `${OPUS}[1m]` } }, "own/high"],
  ["another provider", LOOK_UP, { env: { CLAUDE_CODE_USE_BEDROCK: "1" } }, "own/own"],
  ["no betas", LOOK_UP, { level: "effort", env: { CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS: "1" } }, "own/own"],
])("%s", (_name, demand, facts, expected) => {
  expect(choose(demand, facts)).toBe(expected);
});

const advisor = await loadRouterAdvisor(CLIENTS);

describe("the forecast", () => {
  const prompt = (router, more) => [item("prompts", "prompt", undefined, 100, { notes: { router }, ...more })];
  const tokens = { input: 0, cacheRead: 0, cacheWrite: 10_000, cacheWrite1h: 0, output: 1000 };
  const talk = (opening, added = []) => [
    conversation([step(0, 0, { opening, added, tokens, effort: "medium" }), step(10_000, 1000, { effort: "medium" })]),
  ];
  const input = (values, client = "claude") => inputOf(home, client, { ...defaultConfig(), ...values });
  const save = (ledger, main_thread, scenario) =>
    countSaved(ledger, advisor.simulate(ledger, input({ routing_mode: "on", main_thread }), scenario));

  test("a look-up writes a quarter less, or else only pays for the skill's line", () => {
    expect(save(talk(prompt(LOOK_UP)), "effort", "expected")).toBe(250 * 50 + (250 - 50) * 12);
    expect(save(talk(prompt(LOOK_UP)), "effort", "low")).toBe(-50 * 12);
  });

  test("a floor costs more for each level that it rises", () => {
    const more = 1000 * 1.25 ** 3 - 1000;
    const ledger = talk(prompt({ basis: "floor", work: "recurring_failure" }));
    expect(save(ledger, "effort", "expected")).toBe(Math.round(-more * 50 - (more + 50) * 12));
  });

  test("a cheaper model pays for its extra work, and for the cache that going back loses", () => {
    const [before, haiku] = [10_000 * 12 + 1000 * 50 + 10_000 + 1000 * 12, 10_000 * 0.125 + 1000 * 0.5];
    const ledger = talk(prompt(LOOK_UP), prompt({ basis: "own" }));
    expect(save(ledger, "model", "low")).toBe(before - 1.5 * haiku - 11_050 * 12);
  });

  test("a long prompt pays for the classifier and its advice", () => {
    const ledger = talk(prompt({ basis: "own", uncertain: true }, { characters: 300 }));
    expect(save(ledger, "effort", "high")).toBe(-(1100 * 0.1 + 300 * 0.5) - 200 * 12);
  });

  test("nothing is proposed with no placed prompt, on Codex, or once it is on", () => {
    const ledger = talk(prompt(LOOK_UP));
    expect(advisor.propose(ledger, input()).map(({ values }) => values.main_thread)).toEqual(["effort", "model"]);
    expect(advisor.propose(talk(prompt({ basis: "own" })), input())).toEqual([]);
    expect(advisor.propose(ledger, input({}, "codex"))).toEqual([]);
    expect(advisor.propose(ledger, input({ routing_mode: "on", main_thread: "effort" }))).toEqual([]);
  });
});

test("report shows cost by route on request or with routing on, two exports of it count once, and no prompt is stored", () => {
  const repo = new Repo();
  const prompts = [
    "Where is the zebrafish config read?",
    "yes, go ahead",
    "The build keeps failing",
    "x".repeat(80),
    "<command-message>xxxx</command-message>",
  ];
  const turns = prompts.flatMap((content, index) => [
    { type: "user", timestamp: TIME, message: { role: "user", content } },
    answer(`turn-${index}`, usage(1e6)),
  ]);
  claudeLog(repo, "a", [answer("first", usage(1e6)), ...turns]);
  const row = (count, cost_usd) => ({ prompts: count, cost_usd, unpriced_requests: 0 });
  expect(repo.runJson("report").cost_by_route).toBeNull();
  const asked = repo.runJson("report --by route");
  expect(asked.breakdown.rows[0]).toMatchObject({ route: "economy", requests: 2, cost_usd: 8 });
  expect(asked.cost_by_route).toEqual({
    unavailable: row(0, 4),
    economy: row(2, 8),
    deep: row(1, 4),
    uncertain: row(1, 4),
    passthrough: row(1, 4),
  });
  repo.write({ ".token-optimizer.yaml": "routing_mode: shadow\n" });
  expect(repo.run("report").out).toMatch(/Cost by route[\s\S]*economy +2 +\$8/);
  const holders = Object.entries(repo.snapshot()).filter(([, content]) => content.includes("zebrafish"));
  expect(holders.map(([path]) => path)).toEqual(["/home/.claude/projects/-repo/a.jsonl"]);

  for (const name of ["a", "b"]) repo.run(`report --export ${name}.json --label ${name}`);
  expect(repo.runJson("report --merge a.json --merge b.json").cost_by_route.economy).toEqual(row(2, 8));
  expect(repo.run("report --merge a.json").out).not.toContain("hold no routes");
  const other = withClaudeHistory(new Repo(), { pause: 1 });
  const { rows } = other.runJson(`report --all-projects --export ${repo.path("c.json")}`).usage;
  const usd = rows.reduce((total, one) => total + one.cost_usd, 0);
  expect(repo.run("report --merge a.json c.json").out).toContain(`leaves out $${usd.toFixed(2)} from exports`);
});

describe("setup --main-thread", () => {
  const MOD = "../home/.claude/skills/token-optimizer-mod";

  test("in a repository it switches routing on, and adds only the key and the mod to the home", () => {
    const repo = new Repo();
    repo.run("setup --client claude --main-thread effort --dry-run");
    expect(repo.has(MOD)).toBe(false);
    expect(repo.runJson("setup --client claude --main-thread effort")).toMatchObject({
      routing: "on",
      main_thread: "effort",
    });
    expect(repo.read(USER_CONFIG)).toEndWith("version: 1\nmain_thread: effort\n");
    expect([repo.has(MOD), repo.has("../home/.claude/settings.json")]).toEqual([true, false]);
    expect(repo.run("setup --main-thread effort").out).toContain("Nothing to change");

    repo.run("optimize --undo --only router --yes");
    expect([repo.has(MOD), repo.has(USER_CONFIG)]).toEqual([false, false]);
    expect(repo.run("doctor").out).toContain("setup --client claude --main-thread effort");
  });

  test("a repository's lower value leaves the user's as it is", () => {
    const repo = new Repo();
    repo.run("setup --scope user --client claude --main-thread model");
    repo.run("setup --client claude --main-thread effort");
    expect(repo.read(USER_CONFIG)).toContain("main_thread: model");
  });

  test("Codex is told what its hooks cannot do, and Copilot is refused", () => {
    const repo = new Repo();
    expect(repo.run("setup --client copilot-cli --main-thread effort").err).toContain("--main-thread is for");
    expect(repo.run("setup --client codex --main-thread effort").out).toContain("hooks cannot set the main thread's");
    expect(repo.has(USER_CONFIG)).toBe(false);
  });
});
