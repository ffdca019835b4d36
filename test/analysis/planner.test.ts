/** The planner's choices, with made-up levers whose savings can be worked out by hand. */
import { expect, test } from "bun:test";
import { planClient } from "../../src/analysis/forecast/client-plan.ts";
import { estimateRange } from "../../src/analysis/forecast/range.ts";

const TOKENS = { input: 0, cacheWrite: 0, cacheWrite1h: 0, cacheRead: 0, output: 0 };

/** A conversation of one request, which costs `usd`. */
const talk = (id, usd = 100, more = {}) => ({
  id,
  setup: {},
  threads: [{ asides: [], earlier: [], steps: [{ model: "m", tokens: TOKENS, billedUsd: usd, added: [] }] }],
  ...more,
});
const history = (count = 8) => Array.from({ length: count }, (_, id) => talk(id));
const costOf = ({ threads }) => threads[0].steps[0].billedUsd;

/** `save` gives the dollars that a setting saves on a conversation. */
const lever = (id, save, { settings = [1], risk = "none", stage = "content", proposal = {} } = {}) => ({
  id,
  risk,
  advisor: {
    stage,
    propose: () => settings.map((value) => ({ values: { [id]: value }, change: id, ...proposal })),
    simulate: (ledger, { config }, outlook) =>
      ledger.map((one) => talk(one.id, costOf(one) - save({ ...one, setting: config[id], config, outlook }))),
  },
});

function plan(levers, selection = {}, ledger = history()) {
  const made = planClient(ledger, levers, { config: {} }, { settled: {}, ...selection });
  const by = Object.fromEntries(made.assessments.map((one) => [one.lever.id, one]));
  return { ...made, by, verdicts: made.assessments.map(({ verdict }) => verdict) };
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

test("pings are taken in place of a longer lifetime that pays alone but makes them pointless", () => {
  const lifetime = lever("hour", () => 10, { stage: "lifetime" });
  const pings = (alone) => lever("pings", ({ config }) => (config.hour ? 0 : alone), { stage: "pings" });
  expect(plan([lifetime, pings(12)])).toMatchObject({ verdicts: ["overlaps", "pays"], saving: { expected: 96 } });
  expect(plan([lifetime, pings(8)])).toMatchObject({ verdicts: ["pays", "overlaps"], saving: { expected: 80 } });
});

test("a lever is refused if it loses, saves too little or could really lose", () => {
  const risky = ({ outlook }) => (outlook === "low" ? -5 : 10);
  const { verdicts, saving } = plan([lever("a", () => -1), lever("b", () => 0.1), lever("c", risky)]);
  expect([verdicts, saving.expected]).toEqual([["loses", "too_small", "could_lose"], 0]);
});

test("a safe setting is preferred to a better one that could lose", () => {
  const save = ({ setting, outlook }) => (setting === "safe" ? 5 : outlook === "low" ? -5 : 10);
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

test("savings count from the modernised past", () => {
  const upgraded = lever("a", (one) => costOf(one) / 10);
  upgraded.advisor.modernise = (ledger) => ledger.map((one) => talk(one.id, 50));
  expect(plan([upgraded])).toMatchObject({ baselineUsd: 400, saving: { expected: 40 } });
});

test("one conversation, or many unpriced requests, support no recommendation", () => {
  const levers = [lever("a", () => 10)];
  expect(plan(levers, {}, history(1)).by.a).toMatchObject({ verdict: "little_history", alone: { low: 0, high: 20 } });
  const unpriced = talk(8);
  unpriced.threads[0].steps[0].billedUsd = undefined;
  expect(plan([lever("a", () => 0)], {}, [...history(), unpriced]).verdicts).toEqual(["unpriced"]);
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

test("a very long history is simulated on a sample, and proposed for in full", () => {
  const free = Array(99).fill({ model: "m", tokens: TOKENS, billedUsd: 0, added: [] });
  const ledger = history(1000);
  for (const { threads } of ledger) threads[0].steps.push(...free);
  const [simulated, shown] = [new Set(), []];
  const tenth = lever("a", ({ id }) => simulated.add(id) && 10);
  const { propose } = tenth.advisor;
  tenth.advisor.propose = (seen) => shown.push(seen.length) && propose();
  expect(plan([tenth], {}, ledger)).toMatchObject({ baselineUsd: 100_000, saving: { expected: 10_000 } });
  expect([simulated.size, shown[0]]).toEqual([250, 1000]);
});
