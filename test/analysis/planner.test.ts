/** The planner's choices, with made-up levers whose savings can be worked out by hand. */
import { expect, test } from "bun:test";
import { planClient } from "../../src/analysis/forecast/client-plan.ts";
import { estimateRange, scaleRange } from "../../src/analysis/forecast/range.ts";
import { drawAll } from "../../src/analysis/forecast/sample.ts";
import { Study } from "../../src/analysis/forecast/study.ts";

const WEEK = 7 * 86_400_000;
const TOKENS = { input: 0, cacheWrite: 0, cacheWrite1h: 0, cacheRead: 0, output: 0 };

/** A conversation of one request, whose output costs `usd`. */
const talk = (id, usd = 100, model = "claude-opus-5-6") => ({
  id,
  setup: {},
  threads: [
    { asides: [], earlier: [], steps: [{ model, time: 0, tokens: { ...TOKENS, output: usd * 5e4 }, added: [] }] },
  ],
});
const history = (count = 8) => Array.from({ length: count }, (_, id) => talk(id));
const costOf = ({ threads }) => threads[0].steps[0].tokens.output / 5e4;

/** `save` gives the dollars that a setting saves on a conversation. */
const lever = (id, save, { settings = [1], risk = "none", proposal = {} } = {}) => ({
  id,
  risk,
  advisor: {
    stage: "content",
    propose: () => settings.map((value) => ({ values: { [id]: value }, change: id, ...proposal })),
    simulate: (ledger, { config }, scenario) =>
      ledger.map((one) =>
        one.isUnpriced ? one : talk(one.id, costOf(one) - save({ ...one, setting: config[id], config, scenario })),
      ),
  },
});

const openStudy = (levers, ledger, input = {}) => {
  const draws = drawAll(ledger.map(({ id, end = 0 }) => ({ id, totals: { end } })));
  const sample = draws.map((draw, place) => ({ ...draw, conversation: ledger[place] }));
  return new Study(sample, levers, { config: {}, client: {}, ...input });
};

/** The savings are in dollars, to the cent. */
function plan(levers, selection = {}, ledger = history(), study = openStudy(levers, ledger)) {
  const made = planClient(study, levers, { settled: {}, ...selection });
  const toUsd = (shares) =>
    shares &&
    Object.fromEntries(
      Object.entries(scaleRange(shares[0], study.baselineUsd)).map(([key, usd]) => [key, +usd.toFixed(2) + 0]),
    );
  const rows = made.assessments.map((one) => ({ ...one, alone: toUsd(one.alone), part: toUsd(one.part) }));
  return {
    baselineUsd: +study.baselineUsd.toFixed(2),
    saving: toUsd(made.saving),
    steps: made.furtherSteps.map(({ lever, part }) => [lever.id, toUsd(part).expected]),
    by: Object.fromEntries(rows.map((one) => [one.lever.id, one])),
    verdicts: rows.map(({ verdict }) => verdict),
  };
}

/**
 * Plans levers of the cache or of compaction with a table in place of the replay. It has what each set of them saves on
 * every conversation: `usd`, `free` where reads are free, `harsh` in the low case, and the summaries in `midTurn`.
 */
function planJointly(stages, table, { billing, meter, ...selection } = {}) {
  const levers = Object.entries(stages).map(([id, stage]) => {
    const made = lever(id, undefined, { risk: stage === "compaction" ? "context" : "none" });
    return { ...made, advisor: { stage, propose: made.advisor.propose, decide: () => () => undefined } };
  });
  const study = openStudy(levers, history(), { billing, meter, client: { subscriptionMeters: ["usd", "reads_free"] } });
  study.simulator.replay = (changes, scenario) => {
    const {
      usd = 0,
      free = usd,
      harsh = usd,
      midTurn = 0,
      thrashes,
    } = table[
      changes
        .map(({ lever }) => lever.id)
        .sort()
        .join(" ")
    ] ?? {};
    const fill = (value) => new Float64Array(8).fill(value);
    const amounts = { usd: fill(100 - (scenario === "low" ? harsh : usd)), reads_free: fill(100 - free) };
    return { amounts, compactions: fill(midTurn), midTurn: fill(midTurn), thrashes };
  };
  return plan(levers, selection, history(), study);
}

test("levers that each take a share save less together than apart, and their parts add up", () => {
  const { by, saving } = plan([lever("a", (one) => costOf(one) / 2), lever("b", (one) => costOf(one) / 10)]);
  expect([by.a.alone.expected, by.b.alone.expected]).toEqual([400, 80]);
  expect([by.a.part.expected, by.b.part.expected, saving.expected]).toEqual([400, 40, 440]);
});

test("a setting that suits only the conversation it was chosen on is quoted nothing", () => {
  const settings = history().map(({ id }) => id);
  const { by } = plan([lever("a", ({ id, setting }) => (id === setting ? 50 : 0), { settings })]);
  expect(by.a).toMatchObject({ verdict: "too_small", alone: { expected: 0 } });
});

const CACHE = { ttl: "lifetime", pings: "pings" };
const COMPACTION = { window: "compaction", turns: "compaction" };

test("pings are taken in place of a longer lifetime that pays alone but makes them pointless", () => {
  const withPings = (usd) => planJointly(CACHE, { ttl: { usd: 10 }, pings: { usd }, "pings ttl": { usd: 10 } });
  expect(withPings(12)).toMatchObject({ verdicts: ["overlaps", "pays"], saving: { expected: 96 } });
  expect(withPings(8)).toMatchObject({ verdicts: ["pays", "overlaps"], saving: { expected: 80 } });
});

test("any pair that pays only together is found, and half of it is never taken", () => {
  const table = { ttl: { usd: -20 }, "pings ttl": { usd: 5 } };
  expect(planJointly(CACHE, table)).toMatchObject({
    verdicts: ["pays", "pays"],
    saving: { expected: 40 },
    by: { ttl: { part: { expected: -160 }, paysWith: ["pings"] }, pings: { part: { expected: 200 } } },
  });
  expect(planJointly(CACHE, table, { only: ["ttl", "pings"] }).saving.expected).toBe(40);
  expect(planJointly(CACHE, table, { without: ["pings"] }).verdicts).toEqual(["loses", "left_out"]);
  const across = { ttl: { usd: -1 }, turns: { usd: -1 }, "ttl turns": { usd: 6 } };
  expect(planJointly({ turns: "compaction", ttl: "lifetime" }, across).saving.expected).toBe(48);
});

test("a subscriber gets only what is no real loss under either reading of the limit", () => {
  const table = { ttl: { usd: -20 }, "pings ttl": { usd: 15, free: -11 } };
  expect(planJointly(CACHE, table, { billing: "key" }).saving.expected).toBe(120);
  expect(planJointly(CACHE, table, { billing: "subscription" }).saving.expected).toBe(0);
  expect(planJointly(CACHE, table, { billing: "subscription", with: ["pings"] }).verdicts).toEqual(["loses", "named"]);
  const window = (free) =>
    planJointly({ window: "compaction" }, { window: { usd: 10, free } }, { billing: "subscription" });
  expect([window(0).verdicts, window(-2).verdicts]).toEqual([["pays"], ["could_lose"]]);
});

test("a meter that has been learned decides alone", () => {
  const plan = (meter, usd, free) =>
    planJointly({ window: "compaction" }, { window: { usd, free } }, { billing: "subscription", meter });
  expect([plan("usd", 10, -11).verdicts, plan("reads_free", 10, -1).verdicts]).toEqual([["pays"], ["loses"]]);
  expect(plan("reads_free", -5, 6).verdicts).toEqual(["pays"]);
});

test("where savings are close, the plan with fewer summaries in mid-turn wins", () => {
  const withBoth = (usd) =>
    planJointly(COMPACTION, {
      window: { usd: 10, midTurn: 3 },
      turns: { usd: 2 },
      "turns window": { usd, midTurn: 1 },
    });
  expect(withBoth(9.5)).toMatchObject({ verdicts: ["pays", "pays"], saving: { expected: 76 } });
  expect(withBoth(8)).toMatchObject({ verdicts: ["pays", "overlaps"], saving: { expected: 80 } });
});

test("a sure saving does not carry a gamble, or a window that would abort a run, into the plan", () => {
  for (const flaw of [{ harsh: -5 }, { thrashes: true }]) {
    const both = { usd: 30, harsh: 20 + (flaw.harsh ?? 10), thrashes: flaw.thrashes };
    const table = { ttl: { usd: 20 }, window: { usd: 10, ...flaw }, "ttl window": both };
    expect(planJointly({ window: "compaction", ttl: "lifetime" }, table).saving.expected).toBe(160);
  }
});

test("a conversation counts half for every six weeks of age, in the choice and in the saving", () => {
  const ledger = history().map((one) => ({ ...one, end: one.id < 3 ? 12 * WEEK : 0 }));
  const save = ({ id, setting }) => ((setting === "new") === id < 3 ? 17 : 0);
  const { by, saving } = plan([lever("a", save, { settings: ["old", "new"] })], {}, ledger);
  // Three recent conversations weigh 3, and five old ones 1.25.
  expect([by.a.proposal.values, saving.expected]).toEqual([{ a: "new" }, (800 * 0.17 * 3) / 4.25]);
});

test("further steps are priced on top of the plan and of each other, the mildest first", () => {
  const halve = (id, proposal) => lever(id, (one) => costOf(one) / 2, { risk: "quality", proposal });
  const levers = [
    lever("a", () => 20),
    halve("model"),
    halve("effort"),
    halve("subagent_model", { obstacle: "managed" }),
  ];
  expect(plan(levers)).toMatchObject({
    saving: { expected: 160 },
    steps: [
      ["effort", 320],
      ["model", 160],
    ],
  });
  expect(plan(levers, { with: ["effort"] })).toMatchObject({ saving: { expected: 480 }, steps: [["model", 160]] });
});

test("a lever is refused if it loses, saves too little or could really lose", () => {
  const risky = ({ scenario }) => (scenario === "low" ? -5 : 10);
  const { verdicts, saving } = plan([lever("a", () => -1), lever("b", () => 0.1), lever("c", risky)]);
  expect([verdicts, saving.expected]).toEqual([["loses", "too_small", "could_lose"], 0]);
});

test("a safe setting is preferred to a better one that could lose", () => {
  const save = ({ setting, scenario }) => (setting === "safe" ? 5 : scenario === "low" ? -5 : 10);
  expect(plan([lever("a", save, { settings: ["bold", "safe"] })]).by.a.proposal.values).toEqual({ a: "safe" });
});

test("a quality lever is taken only when it is named", () => {
  const levers = [lever("a", () => 10), lever("weak", () => 50, { risk: "quality" })];
  expect(plan(levers)).toMatchObject({ verdicts: ["pays", "what_if"], saving: { expected: 80 } });
  expect(plan(levers, { with: ["weak"] })).toMatchObject({ verdicts: ["pays", "named"], saving: { expected: 480 } });
  expect(plan(levers, { only: ["weak"] }).verdicts).toEqual(["left_out", "named"]);
  expect(plan(levers, { without: ["a"] }).verdicts).toEqual(["left_out", "what_if"]);
});

test("only --with takes a lever that loses money", () => {
  const levers = [lever("a", () => -1)];
  expect(plan(levers, { only: ["a"] }).verdicts).toEqual(["loses"]);
  expect(plan(levers, { with: ["a"] })).toMatchObject({ verdicts: ["named"], saving: { expected: -8 } });
});

test("what we cannot apply has its worth, and stays out of the plan", () => {
  const { by, saving } = plan([
    lever("a", () => 10, { proposal: { manualStep: "--flag" } }),
    lever("b", () => 10, { proposal: { obstacle: "managed" } }),
  ]);
  expect([by.a.verdict, by.a.alone.expected, by.b.verdict, saving.expected]).toEqual(["manual", 80, "blocked", 0]);
});

test("a key that another client's plan has settled keeps its value", () => {
  const levers = [lever("a", ({ setting }) => setting, { settings: [5, 10] })];
  expect(plan(levers, { settled: { a: 5 } }).saving.expected).toBe(40);
});

test("savings count from the simulated baseline", () => {
  const upgraded = lever("a", (one) => costOf(one) / 10);
  upgraded.advisor.simulateBaseline = (ledger) => ledger.map((one) => talk(one.id, 50));
  expect(plan([upgraded])).toMatchObject({ baselineUsd: 400, saving: { expected: 40 } });
});

test("one priced conversation supports no recommendation, and unpriced ones take nothing from the others", () => {
  const levers = [lever("a", () => 10)];
  expect(plan(levers, {}, history(1)).by.a).toMatchObject({ verdict: "little_history", alone: { low: 0, high: 20 } });
  const unpriced = [8, 9, 10].map((id) => ({ ...talk(id, 100, "mystery-1"), isUnpriced: true }));
  const planWith = (priced) => plan(levers, { hasUnpriced: true }, [...history(priced), ...unpriced]);
  expect(planWith(8)).toMatchObject({ verdicts: ["pays"], saving: { expected: 80 } });
  expect(planWith(1).verdicts).toEqual(["unpriced"]);
});

test("a lever that only one conversation calls for shows what it would have saved, and is taken only if named", () => {
  const rare = lever("a", ({ id }) => (id === 0 ? 50 : 0));
  const { propose } = rare.advisor;
  rare.advisor.propose = (part) => (part.some(({ id }) => id === 0) ? propose() : []);
  expect(plan([rare]).by.a).toMatchObject({ verdict: "little_history", alone: { low: 0, expected: 50 } });
  expect(plan([rare]).saving.expected).toBe(0);
  expect(plan([rare], { only: ["a"] }).saving.expected).toBe(50);
});

test("the range narrows as the history grows", () => {
  const width = (count) => {
    const each = Array.from({ length: count }, (_, index) => (index % 2 ? 15 : 5));
    const { low, high } = estimateRange(
      { low: each, expected: each, high: each },
      each.map(() => 100),
    );
    return (high - low) / count;
  };
  // Twice 1.29 standard errors of 5 / 10.
  expect(width(100)).toBeCloseTo(1.3, 1);
  expect(width(4)).toBeGreaterThan(9);
});
