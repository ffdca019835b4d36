/** Made-up conversations on claude-opus-5-6: a million tokens cost $0.20 to read, $5 to write and $20 as output. */
import { describe, expect, test } from "bun:test";
import { codex } from "../../src/clients/codex/client.ts";
import { copilot } from "../../src/clients/copilot/client.ts";
import { CLIENTS } from "../../src/clients/table.ts";
import { Replayer } from "../../src/ledger/replay/replayer.ts";
import { loadTurnAdvisor } from "../../src/levers/turn-compaction/advisor.ts";
import { at, conversationOf, inputOf } from "../support/pauses.ts";
import { OPUS } from "../support/transcripts.ts";

const advisor = await loadTurnAdvisor(CLIENTS);
const AT_TURN_END = { turn_compaction_claude: 130_000 };
const repeat = (count, step) => Array(count).fill(step);

/** A step is its prompt's size, or has that as `size`. It calls a tool unless it `ends` its turn, as the last one does. */
function converse(given, { setup = {}, actor = "parent", model = OPUS } = {}) {
  let [minute, held] = [0, 0];
  const steps = given.map((one, index) => {
    const { size, pause = 1, ends = index === given.length - 1, after } = typeof one === "number" ? { size: one } : one;
    const opens = index === 0 || after;
    const cacheRead = opens || pause > 5 ? 0 : held;
    [minute, held] = [minute + pause, size];
    return {
      id: `${index}`,
      time: at(minute),
      model,
      actor,
      tokens: { input: 0, cacheRead, cacheWrite: size - cacheRead, cacheWrite1h: 0, output: 0 },
      opening: opens ? [{ cause: "prefix", tokens: 30_000 }] : undefined,
      compaction: after && { trigger: after },
      added: [{ cause: ends ? "prompts" : "tool_results", tokens: 0 }],
    };
  });
  return conversationOf({ actor, steps, asides: [], earlier: [] }, setup);
}

function replay(conversation, values, client = undefined, others = {}) {
  const replayer = new Replayer([conversation]);
  const makeInput = (own) => ({ ...inputOf(own), ...(client && { client }) });
  const [before, after] = [{}, values].map((own) => replayer.run([advisor.decide(makeInput(own)), () => others]));
  const saving = Math.round(1e6 * (before.amounts.usd[0] - after.amounts.usd[0]));
  return { saving, compactions: after.compactions[0], midTurn: after.midTurn[0] };
}

/** The prefix, the summary, the carry-over and the re-reading. The amounts are in millionths of a dollar. */
const FRESH = 30_000 + 12_000 + 4000 + 15_000;
const SUMMARY = 150_000 * 0.2 + 1500 * 5 + 4000 * 20;
const RECOVERY = 4 * (FRESH * 0.2 + 150 * 20);
const TWO_TURNS = [{ size: 150_000, ends: true }, ...repeat(101, 150_000)];

describe("through the mod", () => {
  test("a compaction at a turn's end is charged all that it adds", () => {
    const saved = 101 * 150_000 * 0.2 - (FRESH * 5 + 100 * FRESH * 0.2);
    expect(replay(converse(TWO_TURNS), AT_TURN_END)).toEqual({
      saving: saved - SUMMARY - RECOVERY,
      compactions: 1,
      midTurn: 0,
    });
  });

  test("one after the last turn is wasted, and none falls inside a turn", () => {
    expect(replay(converse(repeat(50, 150_000)), AT_TURN_END)).toEqual({
      saving: -SUMMARY,
      compactions: 1,
      midTurn: 0,
    });
  });

  test("one before the cache lapses spares a rewrite, and waits for the last ping", () => {
    const idle = { turn_compaction_idle_claude: 130_000 };
    const withPause = (pause) =>
      converse([
        { size: 150_000, ends: true },
        { size: 150_000, pause, ends: false },
      ]);
    expect(replay(withPause(4), idle).compactions).toBe(0);
    expect(replay(withPause(8), idle).saving).toBe((150_000 - FRESH) * 5 - SUMMARY - RECOVERY);
    const planPing = ({ pings, expiresAt }) => (pings === 0 ? expiresAt - 30_000 : undefined);
    expect([8, 12].map((pause) => replay(withPause(pause), idle, undefined, { planPing }).compactions)).toEqual([0, 1]);
  });

  test("it takes the place of the client's own compaction in the next turn", () => {
    const logged = converse([{ size: 150_000, ends: true }, 160_000, 166_000, { size: 50_000, after: "auto" }, 52_000]);
    expect(replay(logged, {})).toMatchObject({ compactions: 1, midTurn: 1 });
    expect(replay(logged, AT_TURN_END)).toMatchObject({ compactions: 1, midTurn: 0 });
  });

  test("a context that then outgrows the size at which the client compacted is compacted in mid-turn after all", () => {
    const sizes = [{ size: 150_000, ends: true }, 166_000, { size: 50_000, after: "auto" }, 110_000, 165_000];
    expect(replay(converse(sizes), AT_TURN_END)).toMatchObject({ compactions: 2, midTurn: 1 });
  });

  test("a turn is left alone only if its reply asks a question, however many turns came before", () => {
    const turns = converse([...repeat(4, { size: 100_000, ends: true }), 150_000]);
    expect(replay(turns, AT_TURN_END).compactions).toBe(1);
    turns.threads = structuredClone(turns.threads);
    turns.threads[0].steps[4].added.push({ cause: "agent_text", part: "text", tokens: 0, asks: true });
    expect(replay(turns, AT_TURN_END).compactions).toBe(0);
  });

  test("a logged compaction that came between a call and its result was in mid-turn", () => {
    const logged = converse([166_000, { size: 50_000, after: "auto" }]);
    logged.threads[0].steps[0].added = [{ cause: "agent_text", part: "tool_input", tokens: 0 }];
    expect(replay(logged, {}).midTurn).toBe(1);
  });

  test("a compaction that is moved pays for its re-reading once, as far as the log shows that re-reading", () => {
    const saveWith = (reread) => {
      const later = repeat(10, 50_000 + reread);
      const sizes = [{ size: 166_000, ends: true }, 166_000, { size: 50_000, after: "auto" }, ...later];
      return replay(converse(sizes), AT_TURN_END).saving;
    };
    // The tokens are written once and read nine times, and one request fetched them.
    const spare = (tokens) => tokens * (5 + 9 * 0.2) + FRESH * 0.2 + 150 * 20;
    expect(saveWith(5600) - saveWith(0)).toBe(spare(5600));
    expect(saveWith(40_000) - saveWith(0)).toBe(spare(15_000));
  });

  test("it keeps as much of the prefix in the cache as the user's own compactions did", () => {
    const priceWith = (cacheRead) => {
      const history = repeat(5, [166_000, { size: 42_000, after: "manual" }]).map((sizes) => converse(sizes));
      for (const { threads } of history)
        Object.assign(threads[0].steps[1].tokens, { cacheRead, cacheWrite: 42_000 - cacheRead });
      const replayer = new Replayer([converse(TWO_TURNS)], history);
      return 1e6 * replayer.run([advisor.decide(inputOf(AT_TURN_END))]).amounts.usd[0];
    };
    expect(priceWith(0) - priceWith(20_000)).toBeCloseTo(20_000 * (5 - 0.2), 3);
  });

  test.each([
    ["a subagent", { actor: "worker" }],
    ["a one-shot run", { setup: { interactive: false } }],
    ["an app", { setup: { interactive: true, inApp: true } }],
  ])("it leaves %s alone", (_name, options) => {
    const conversation = converse(TWO_TURNS, options);
    expect(replay(conversation, AT_TURN_END).saving).toBe(0);
    expect(advisor.propose([conversation], inputOf())).toEqual([]);
  });

  test("nothing under 130,000 tokens is proposed, nor a size that no context reached", () => {
    const propose = (size) => advisor.propose([converse([size])], inputOf()).map(({ values }) => values);
    expect(propose(125_000)).toEqual([]);
    expect(propose(150_000)).toEqual([
      { turn_compaction_idle_claude: 130_000 },
      { turn_compaction_idle_claude: 130_000, ...AT_TURN_END },
    ]);
    expect(advisor.propose([converse([300_000])], { ...inputOf(), client: copilot })).toEqual([]);
  });
});

describe("through Codex's setting", () => {
  const input = { ...inputOf(), client: codex };
  const WINDOW = { contextWindow: 258_400 };

  test("a subagent's last turn is compacted too, for nothing", () => {
    const worker = converse([150_000], { actor: "worker", setup: WINDOW });
    expect(replay(worker, { turn_compaction_percent_codex: 51 }, codex).saving).toBe(-SUMMARY);
  });

  test("the percentage is taken of the smallest context in regular use, and a rarer one is named", () => {
    const usual = converse(repeat(20, 150_000), { setup: WINDOW });
    const small = (steps) => converse(repeat(steps, 90_000), { setup: { contextWindow: 121_600 }, model: "small" });
    const [proposal] = advisor.propose([usual, small(1)], input);
    expect(proposal.values).toEqual({ turn_compaction_percent_codex: 51 });
    expect(proposal.caveat).toContain("On small, which you seldom use, that is 62,000 tokens.");
    expect(advisor.propose([usual, small(10)], input)).toEqual([]);
  });
});

describe("the realised saving", () => {
  const COMPACTED = [{ size: 150_000, ends: true }, { size: 50_000, after: "manual" }, ...repeat(100, 50_000)];
  const lineAt = (minute) => ({ time: at(minute), outcome: "compacted", details: { conversation: "conversation" } });
  const estimateSaving = (steps, ...lines) =>
    advisor.estimateSaving({ before: [], after: [converse(steps)], log: { lines } }, inputOf(AT_TURN_END));

  test("counts a compaction that the hook logged, less what it is assumed to have cost", () => {
    const saved = 101 * 150_000 * 0.2 - (50_000 * 5 + 100 * 50_000 * 0.2);
    const summary = 150_000 * 0.2 + 4000 * 20;
    const hidden = summary + 4 * (150_000 * 0.2 + 150 * 20) + 15_000 * (4 + 99 * 0.2);
    const { usd, bestUsd } = estimateSaving(COMPACTED, lineAt(1.5));
    expect(usd * 1e6).toBeCloseTo(saved - hidden, 3);
    expect(bestUsd * 1e6).toBeCloseTo(saved, 3);
  });

  test("claims nothing for the user's own /compact, and charges one that no request followed", () => {
    expect(estimateSaving(COMPACTED)).toBeUndefined();
    expect(estimateSaving([150_000], lineAt(1.5))).toMatchObject({
      usd: expect.closeTo(-0.11, 9),
      evidence: "1 compaction that no request followed cost $0.11",
    });
  });
});
