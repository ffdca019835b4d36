/** On claude-opus-5-6, 100,000 tokens cost $0.40 as input, $0.02 to read, $0.50 to write, or $0.80 for an hour. */
import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import { priceConversation } from "../../src/core/cost.ts";
import { fitAssumptions } from "../../src/ledger/replay/assumptions.ts";
import { Replayer } from "../../src/ledger/replay/replayer.ts";
import { rewriteThread } from "../../src/ledger/replay/rewrite.ts";
import { at, conversationOf, threadAt } from "../support/pauses.ts";

const MINUTE = 60_000;
const TOOL_RESULT = { cause: "tool_results", tokens: 0 };
const PROMPT = { cause: "prompts", tokens: 0 };
const replay = (thread, rules) => rewriteThread(thread, rules, fitAssumptions([], "high")).thread;
const run = (threads, rules, scenario = "high") => new Replayer([conversationOf(threads)]).run([() => rules], scenario);
const readsOf = ({ steps }) => steps.map(({ tokens }) => tokens.cacheRead / 1000);
const pingAt = (minute, { steps: [step] }, more) => ({ ...step, time: at(minute), purpose: "ping", ...more });
const pingUpTo = (most) => (pause) => (pause.pings < most ? pause.expiresAt - 30_000 : undefined);

describe("the cache", () => {
  test("with nothing changed it is the same thread, even where the log has a hit past the lifetime", () => {
    const thread = threadAt([0, 1, 30, 200]);
    thread.steps[1].time = at(7);
    expect(replay(thread, {})).toBe(thread);
    expect(replay(thread, { lifetime: "5m" })).toBe(thread);
  });

  test("a lifetime decides which pauses lose it, and a shared prefix outlasts them all", () => {
    const [short, long] = ["5m", "1h"].map((lifetime) => threadAt([0, 1, 30, 200], { lifetime, shared: 20_000 }));
    const tokensOf = ({ steps }) => steps.map(({ tokens }) => tokens);
    expect(readsOf(long)).toEqual([20, 100, 100, 20]);
    expect(tokensOf(replay(short, { lifetime: "1h" }))).toEqual(tokensOf(long));
    expect(tokensOf(replay(long, { lifetime: "5m" }))).toEqual(tokensOf(short));
  });

  test("a lifetime runs from a request's start, so a slow answer uses it up", () => {
    const [quick, slow] = [0, 1].map(() => threadAt([3, 7], { lifetime: "1h" }));
    slow.steps[0].sent = at(0);
    expect([quick, slow].map((thread) => readsOf(replay(thread, { lifetime: "5m" }))[1])).toEqual([100, 0]);
  });

  test("a miss that the pause does not explain stays, also through two replays", () => {
    const thread = threadAt([0, 10, 20, 30]);
    thread.steps[1].missReason = "prefix_changed";
    thread.steps[3].model = "claude-sonnet-5-6";
    expect(readsOf(replay(thread, { lifetime: "1h" }))).toEqual([0, 0, 100, 0]);

    const unexplained = threadAt([0, 100], { lifetime: "1h" });
    unexplained.steps[1].time = at(10);
    expect(readsOf(replay(replay(unexplained, { lifetime: "5m" }), { lifetime: "1h" }))).toEqual([0, 0]);
  });

  test("a logged ping or side request extends it, unless it is late, small or on another model", () => {
    const thread = threadAt([0, 12], { lifetime: "1h" });
    const readWith = (...asides) => readsOf(replay({ ...thread, asides }, { lifetime: "5m" }))[1];
    const second = pingAt(9, thread);
    expect(readWith(pingAt(4, thread, { purpose: "side" }), second)).toBe(100);
    const small = { tokens: { ...second.tokens, cacheWrite: 1000 } };
    for (const first of [pingAt(6, thread), pingAt(4, thread, small), pingAt(4, thread, { model: "other" })]) {
      expect(readWith(first, second)).toBe(0);
    }
  });

  test("five minutes loses alone and pings lose alone, but the two pay together", () => {
    // Each of ten steps adds 10,000 tokens, and one pause lasts eight minutes.
    const thread = threadAt([0, 1, 2, 3, 4, 12, 13, 14, 15, 16], { lifetime: "1h" });
    for (const [index, { tokens }] of thread.steps.entries()) {
      if (index > 0)
        Object.assign(tokens, { cacheRead: 90_000 + index * 10_000, cacheWrite: 10_000, cacheWrite1h: 10_000 });
    }
    const [bill] = run(thread, {}).amounts.usd;
    const save = (rules) => bill - run(thread, rules).amounts.usd[0];
    const [cheaperWrites, rewrite] = [190_000 * 3e-6, 140_000 * 4.8e-6];
    const [ping, lastPing] = [140_000, 190_000].map((size) => size * 0.2e-6 + 50 * 4e-6 + 10 * 20e-6);
    expect(save({ lifetime: "5m" })).toBeCloseTo(cheaperWrites - rewrite, 9);
    expect(save({ planPing: pingUpTo(1) })).toBeCloseTo(-lastPing, 9);
    expect(save({ lifetime: "5m", planPing: pingUpTo(1) })).toBeCloseTo(cheaperWrites - ping - lastPing, 9);
  });

  test("pings that cut a pause into short waits spare it a long pause's loss, except in the low case", () => {
    const findReturn = (thread, scenario) =>
      readsOf(rewriteThread(thread, { planPing: pingUpTo(2) }, fitAssumptions([], scenario)).thread)[1];
    expect(findReturn(threadAt([0, 12]), "expected")).toBe(100);
    expect(findReturn(threadAt([0, 12]), "low")).toBe(85);
    // This return is soon after a ping, but that ping came nearly an hour after the last step.
    expect(findReturn(threadAt([0, 61], { lifetime: "1h" }), "expected")).toBe(95);
  });

  test("the share that a live cache loses anyway comes from the user's own pauses", () => {
    const minutes = Array.from({ length: 91 }, (_, index) => index * 20);
    const kept = threadAt(minutes, { lifetime: "1h" });
    const lost = { ...kept, steps: kept.steps.map((step) => ({ ...step, tokens: kept.steps[0].tokens })) };
    const findShare = (...threads) => fitAssumptions([conversationOf(threads)], "expected").lostShare;
    // The usual 5% counts as ten pauses beside these ninety.
    expect(findShare()).toBeCloseTo(0.05, 9);
    expect(findShare(kept)).toBeCloseTo(0.005, 9);
    expect(findShare(lost)).toBeCloseTo(0.905, 9);

    const replayer = new Replayer([conversationOf(threadAt([0, 20]))], [conversationOf(lost)]);
    expect(replayer.run([() => ({ lifetime: "1h" })]).amounts.usd[0]).toBeCloseTo(0.8 + 0.905 * 0.8 + 0.095 * 0.02, 9);
  });
});

describe("the meters", () => {
  test("where reads are free, a write weighs as input whatever its lifetime", () => {
    const { usd, reads_free } = run(threadAt([0, 20, 40], { lifetime: "1h" }), {}).amounts;
    expect(usd[0]).toBeCloseTo(0.84, 9);
    expect(reads_free[0]).toBeCloseTo(0.4, 9);
    expect(run(threadAt([0, 20, 40], { lifetime: "1h" }), { lifetime: "5m" }).amounts.reads_free[0]).toBeCloseTo(
      1.2,
      9,
    );
  });

  test("a model with no price counts for nothing, and the other threads are priced", () => {
    const threads = [threadAt([0, 20]), threadAt([0, 20], { actor: "worker", model: "no-such-model" })];
    expect(run(threads, { lifetime: "1h" }).amounts.usd[0]).toBeCloseTo(0.82, 9);
  });

  test("an amount that the client stated changes as the list price does", () => {
    const thread = threadAt([0, 20]);
    for (const step of thread.steps) step.billedUsd = 1;
    expect(run(thread, { lifetime: "1h" }).amounts.usd[0]).toBeCloseTo(2 * 0.82, 9);
  });

  test("an observer gets each request's amounts, in the order of their times", () => {
    const seen = [];
    const onRequest = ({ kind, time, amounts }) => seen.push([kind, (time - at(0)) / MINUTE, +amounts.usd.toFixed(4)]);
    new Replayer([conversationOf(threadAt([0, 8]))]).run([() => ({ planPing: pingUpTo(1) })], "high", { onRequest });
    expect(seen).toEqual([
      ["step", 0, 0.5],
      ["ping", 4.5, 0.0204],
      ["step", 8, 0.02],
      ["ping", 12.5, 0.0204],
    ]);
  });
});

describe("the client's idle compaction", () => {
  const IDLE = { lifetime: "1h", tokens: 200_000, afterMilliseconds: 54 * MINUTE, isLogged: false };
  const overnight = (lifetime) => {
    const thread = threadAt([0, 600], { lifetime, size: 250_000 });
    thread.steps[0].opening[0].tokens = 30_000;
    thread.steps[0].added = [PROMPT];
    return thread;
  };

  test("reads the warm cache, and spares the next morning most of its rewrite", () => {
    const { amounts, compactions, midTurn } = run(overnight("1h"), { idleCompaction: IDLE });
    const summary = 250_000 * 0.2 + 1500 * 5 + 4000 * 20;
    const fresh = 30_000 + 12_000 + 8000;
    expect(amounts.usd[0] * 1e6).toBeCloseTo(250_000 * 8 + summary + fresh * 8 + 2 * (fresh * 0.2 + 150 * 20), 3);
    expect([compactions[0], midTurn[0]]).toEqual([1, 0]);
  });

  test("comes with the hour, and is not added to a log that would have shown it", () => {
    const count = (logged, rules) => run(overnight(logged), { idleCompaction: IDLE, ...rules }).compactions[0];
    const idleCompaction = { ...IDLE, isLogged: true };
    expect([count("5m"), count("5m", { lifetime: "1h" }), count("1h", { lifetime: "5m" })]).toEqual([0, 1, 0]);
    expect([count("1h", { idleCompaction }), count("5m", { idleCompaction, lifetime: "1h" })]).toEqual([0, 1]);
  });
});

describe("on any thread", () => {
  const steps = fc.array(
    fc.record({
      seconds: fc.constantFrom(5, 5, 5, 5, 100, 400, 4000),
      growth: fc.integer({ min: 0, max: 30_000 }),
      event: fc.constantFrom("tool", "tool", "tool", "tool", "tool", "turn", "turn", "lost", "auto", "manual"),
    }),
    { minLength: 1, maxLength: 60, size: "max" },
  );
  // The second model's prices step up above 272,000 tokens.
  const threads = fc.tuple(steps, fc.constantFrom("claude-opus-5-6", "gpt-6.2-sol")).map(([given, model]) => {
    let [time, held] = [at(0), 0];
    const made = given.map(({ seconds, growth, event }, index) => {
      const isCompacted = index > 0 && (event === "auto" || event === "manual") && held > 150_000;
      const opens = index === 0 || isCompacted;
      const size = (opens ? 60_000 : held) + growth;
      const cacheRead = opens || event === "lost" || seconds > 300 ? 10_000 : held;
      [time, held] = [time + seconds * 1000, size];
      return {
        id: `${index}`,
        time,
        model,
        actor: "parent",
        tokens: { input: 3, cacheRead, cacheWrite: size - cacheRead, cacheWrite1h: 0, output: 200 },
        opening: opens ? [{ cause: "prefix", tokens: 30_000 }] : undefined,
        compaction: isCompacted ? { trigger: event } : undefined,
        added: [event === "turn" ? PROMPT : TOOL_RESULT],
      };
    });
    return { actor: "parent", steps: made, asides: [], earlier: [] };
  });
  const options = { seed: Number(Bun.env.SEED ?? 1), numRuns: Number(Bun.env.RUNS ?? 100) };

  test("a replay with no policy is the bill", () => {
    const property = fc.property(threads, (thread) => {
      const conversation = conversationOf(thread);
      expect(new Replayer([conversation]).run([]).amounts.usd[0]).toBeCloseTo(priceConversation(conversation), 9);
    });
    fc.assert(property, options);
  });

  test("skipping calm stretches and recalling earlier walks give what billing each request does", () => {
    const policies = [
      [{}, { lifetime: "1h" }, { planPing: pingUpTo(2) }],
      [{ point: 400_000 }, { point: 130_000 }, { point: 290_000 }, {}],
      [{}, { carryOver: 4000, planCompaction: (pause) => (pause.contextTokens > 130_000 ? pause.now : undefined) }],
    ].map((choices) => choices.map((rules) => () => rules));
    const combinations = policies[0].flatMap((a) => policies[1].flatMap((b) => policies[2].map((c) => [a, b, c])));
    const property = fc.property(threads, (thread) => {
      const replayer = new Replayer([conversationOf(thread)]);
      for (const combination of combinations) {
        let total = 0;
        const slow = replayer.run(combination, "expected", { onRequest: ({ amounts }) => (total += amounts.usd) });
        const quick = replayer.run(combination);
        expect(quick.amounts.usd[0]).toBeCloseTo(total, 9);
        expect(quick.amounts.reads_free[0]).toBeCloseTo(slow.amounts.reads_free[0], 9);
        expect([quick.compactions, quick.midTurn, quick.pings]).toEqual([slow.compactions, slow.midTurn, slow.pings]);
      }
    });
    fc.assert(property, options);
  });
});
