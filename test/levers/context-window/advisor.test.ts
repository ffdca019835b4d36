/** Made-up conversations on claude-opus-5-6: a million tokens cost $0.20 to read, $5 to write and $20 as output. */
import { describe, expect, test } from "bun:test";
import { claude } from "../../../src/clients/claude/client.ts";
import { codex } from "../../../src/clients/codex/client.ts";
import { copilot } from "../../../src/clients/copilot/client.ts";
import { priceSavings } from "../../../src/core/cost.ts";
import { promptSize } from "../../../src/core/prices.ts";
import { loadWindowAdvisor } from "../../../src/levers/context-window/advisor.ts";
import { replayBaseline, replayProposal } from "../../support/replay.ts";
import { Repo } from "../../support/repo.ts";

const advisor = await loadWindowAdvisor();
const WINDOW = { context_window_claude: 250_000 };
const item = (cause, tokens) => ({ cause, part: "any", characters: 0, tokens });
const repeat = (count, size) => Array(count).fill(size);

/**
 * One step a minute, with a prefix of 30,000 tokens and no output. A step is its prompt's size, or has that as `size`,
 * with `pause` minutes before it, or with the trigger of the compaction that it follows as `after`.
 */
function converse(sizes, { model = "claude-opus-5-6", actor = "parent", summaryOutput = 4000, ...more } = {}) {
  const asides = [];
  let [time, held] = [0, 0];
  const steps = sizes.map((given, index) => {
    const { size, pause = 1, after } = typeof given === "number" ? { size: given } : given;
    time += pause * 60_000;
    const request = (cacheRead, cacheWrite, output) => {
      return {
        id: `${index}`,
        time,
        model,
        actor,
        tokens: { input: 0, cacheRead, cacheWrite, cacheWrite1h: 0, output },
      };
    };
    if (after) asides.push({ ...request(held, 0, summaryOutput), time: time - 1, purpose: "compaction" });
    const opens = index === 0 || after;
    const read = opens || pause > 5 ? 0 : held;
    held = size;
    return {
      ...request(read, size - read, 0),
      added: [],
      opening: opens ? [item("prefix", 30_000), item(after ? "compaction" : "prompts", size - 30_000)] : undefined,
      compaction: after && { trigger: after },
    };
  });
  return { id: "one", setup: {}, logsUsage: true, threads: [{ actor, steps, asides, earlier: [] }], ...more };
}

const makeInput = (config = {}, { client = claude, files = {}, env = {} } = {}) => ({
  client,
  config: { enabled: true, holdout_percent: 0, ...config },
  env: { ...new Repo(files).env, ...env },
});
const sizesOf = ([{ threads }]) => threads[0].steps.map(({ tokens }) => promptSize(tokens));
const simulate = (ledger, scenario = "expected", input = makeInput(WINDOW)) =>
  replayProposal(advisor, ledger, input, scenario);
const save = (ledger, ...rest) => priceSavings(ledger, simulate(ledger, ...rest))[0];

describe("an added compaction", () => {
  const LONG = [210_000, ...repeat(101, 220_000)];

  test("is charged all that it adds", () => {
    // The prefix, the summary, the last round, the carry-over and the re-reading.
    const fresh = 30_000 + 12_000 + 10_000 + 4000 + 15_000;
    expect(sizesOf(simulate([converse(LONG)]))).toEqual([210_000, ...repeat(101, fresh)]);
    const [instruction, output, rewrite, recovery] = [1500 * 5, 4000 * 20, fresh * 5, 4 * (fresh * 0.2 + 150 * 20)];
    const saved = 100 * (220_000 - fresh) * 0.2;
    expect(save([converse(LONG)])).toBeCloseTo((saved - instruction - output - rewrite - recovery) / 1e6, 9);
  });

  test("saves less in the low case, and more in the high one", () => {
    const [low, expected, high] = ["low", "expected", "high"].map((scenario) => save([converse(LONG)], scenario));
    expect(low).toBeCloseTo((100 * 124_000 * 0.2 - 7500 - 80_000 - 96_000 * 5 - 12 * (19_200 + 3000)) / 1e6, 9);
    expect(high).toBeGreaterThan(expected);
  });

  test("loses money just before a conversation ends", () => {
    expect(save([converse([210_000, 220_000, 220_000])])).toBeCloseTo(0.0298 - 0.5113, 9);
  });

  test("finds a cold cache after a pause, and spares a later pause most of its rewrite", () => {
    const ledger = [converse([210_000, { size: 220_000, pause: 30 }, { size: 220_000, pause: 30 }])];
    expect(simulate(ledger)[0].threads[0].asides[0].tokens).toMatchObject({ cacheRead: 0, cacheWrite: 221_500 });
    expect(save(ledger)).toBeCloseTo((149_000 * 5) / 1e6 - 0.5113, 9);
  });

  test("happens in a subagent too, which gets no carry-over", () => {
    expect(sizesOf(simulate([converse(LONG, { actor: "worker" })]))[1]).toBe(67_000);
  });

  test("takes the place of a real automatic one, and not of one that the user asked for", () => {
    const replay = (after) => simulate([converse([210_000, 220_000, 300_000, { size: 50_000, after }, 60_000])]);
    expect(sizesOf(replay("auto"))).toEqual([210_000, 71_000, 151_000, 151_000, 161_000]);
    expect(replay("auto")[0].threads[0].asides.map(({ id }) => id)).toEqual(["1:0:summary", "1:1:recovery"]);
    expect(sizesOf(replay("manual"))).toEqual([210_000, 71_000, 151_000, 54_000, 64_000]);
    expect(replay("manual")[0].threads[0].asides[2].tokens.cacheRead).toBe(151_000);
  });

  test("costs what the user's own did, once there are five", () => {
    const own = converse([150_000, { size: 70_000, after: "manual" }], { summaryOutput: 9000 });
    const [few, enough] = [4, 5].map((count) => simulate([converse(LONG), ...repeat(count, own)]));
    expect([sizesOf(few)[1], sizesOf(enough)[1]]).toEqual([71_000, 99_000]);
    expect(enough[0].threads[0].asides[0].tokens.output).toBe(9000);
  });

  test("does not happen where a project has its own window, or where no context is large", () => {
    const { root } = new Repo({ ".claude/settings.json": '{"autoCompactWindow":600000}' });
    const ledger = [converse(LONG, { cwd: root }), converse([100_000, 200_000])];
    expect(simulate(ledger)).toEqual(ledger);
  });
});

describe("old logs", () => {
  const OLD = [converse([200_000, 210_000, 220_000, 360_000, 370_000, 500_000])];

  test("are replayed against today's default, whose compaction a window then replaces", () => {
    const modern = replayBaseline(advisor, OLD, makeInput());
    expect(sizesOf(modern)).toEqual([200_000, 210_000, 220_000, 360_000, 67_000, 197_000]);
    const { asides } = simulate(modern)[0].threads[0];
    expect(asides.map(({ id }) => id)).not.toContain("4:summary");
    expect(sizesOf(simulate(modern)).slice(0, 5)).toEqual([200_000, 210_000, 71_000, 211_000, 211_000]);
  });

  test("are charged an automatic compaction's request where they leave it out, unless their totals hold it", () => {
    const findAdded = (setup) => {
      const logged = converse([160_000, { size: 50_000, after: "auto" }], { setup });
      logged.threads[0].asides = [];
      return priceSavings(replayBaseline(advisor, [logged], makeInput()), [logged])[0];
    };
    expect(findAdded({})).toBeCloseTo((160_000 * 0.2 + 1500 * 5 + 4000 * 20) / 1e6, 9);
    expect(findAdded({ hasTotals: true })).toBe(0);
  });

  test("are replayed against the user's own setting", () => {
    const simulateBaseline = (settings) =>
      replayBaseline(advisor, OLD, makeInput({}, { files: { "~/.claude/settings.json": settings } }));
    expect(simulateBaseline('{"autoCompactWindow":1000000}')).toEqual(OLD);
    expect(simulateBaseline('{"autoCompactEnabled":false}')).toEqual(OLD);
    expect(sizesOf(simulateBaseline('{"autoCompactWindow":250000}'))[2]).toBe(67_000);
  });

  test("of a model that the user runs with [1m] keep their long context", () => {
    const ledger = [converse([200_000, 360_000, 370_000, 500_000], { model: "claude-sonnet-4-6" })];
    const files = { "~/.claude/settings.json": '{"model":"claude-sonnet-4-6[1m]"}' };
    expect(replayBaseline(advisor, ledger, makeInput({}, { files }))).toEqual(ledger);
    expect(replayBaseline(advisor, ledger, makeInput(WINDOW, { files }))).toEqual(ledger);
    expect(sizesOf(replayBaseline(advisor, ledger, makeInput()))[2]).toBe(67_000);
  });

  test("meet Codex's limit later where it counts only what follows the prefix", () => {
    const ledger = [converse([40_000, 130_000, 160_000], { model: "gpt-6.2-sol" })];
    const findFirstCut = (scope) => {
      const config = `model_auto_compact_token_limit = 100000\nmodel_auto_compact_token_limit_scope = "${scope}"\n`;
      const input = makeInput({}, { client: codex, files: { "~/.codex/config.toml": config } });
      return replayBaseline(advisor, ledger, input)[0].threads[0].steps.findIndex(({ compaction }) => compaction);
    };
    expect(["total", "body_after_prefix"].map(findFirstCut)).toEqual([1, 2]);
  });

  test("stay as they are if they obeyed the default", () => {
    const ledger = [converse([300_000, 368_000, { size: 50_000, after: "auto" }])];
    expect(replayBaseline(advisor, ledger, makeInput())).toEqual(ledger);
  });
});

describe("proposals", () => {
  const sizes = [200_000, 210_000, 220_000, 290_000, 360_000];
  const listValues = (...args) => advisor.propose(...args).flatMap(({ values }) => Object.values(values));

  test("go no lower than 250,000 on Claude Code, unless the user's config does", () => {
    expect(listValues([converse(sizes)], makeInput())).toEqual([250_000, 300_000, 350_000]);
    expect(listValues([converse(sizes)], makeInput({ context_window_claude: 150_000 }))).toEqual([150_000]);
    expect(listValues([converse([100_000, 200_000])], makeInput())).toEqual([]);
  });

  test.each([
    [{ files: { "~/.claude/settings.json": '{"autoCompactWindow":1000000}' } }, "autoCompactWindow in"],
    [{ files: { "~/.claude/settings.json": '{"autoCompactEnabled":false}' } }, "autoCompactEnabled in"],
    [{ env: { CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: "50" } }, "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE in the shell"],
  ])("respect what the user chose: %j", (options, source) => {
    expect(advisor.propose([converse(sizes)], makeInput({}, options))[0].obstacle).toContain(source);
  });

  test.each([
    [claude, "~/.claude/settings.json", '{"model":"claude-sonnet-4-6[1m]"}', true],
    [claude, "~/.claude/settings.json", '{"autoCompactWindow":600000}', true],
    [claude, "~/.claude/remote-settings.json", '{"autoCompactWindow":600000}', false],
    [codex, "~/.codex/config.toml", 'model_auto_compact_token_limit_scope = "body_after_prefix"', false],
  ])("overrule only a choice of the user's own, and only with consent: %#", (client, file, text, mayOverrule) => {
    const ledger = [converse(sizes, { model: client === codex ? "gpt-6.2-sol" : "claude-sonnet-4-6" })];
    const [{ obstacle, isReplaceable }] = advisor.propose(ledger, makeInput({}, { client, files: { [file]: text } }));
    expect(obstacle).toContain(file.slice(1));
    expect(isReplaceable).toBe(mayOverrule);
  });

  test("ignore [1m] on a model for which the client does", () => {
    const files = { "~/.claude/settings.json": '{"model":"opus[1m]"}' };
    expect(advisor.propose([converse(sizes)], makeInput({}, { files }))[0].obstacle).toBeUndefined();
  });

  test("refuse a window that the context would refill at once", () => {
    const ledger = [converse([60_000, 80_000, 100_000, 120_000, 140_000, 160_000])];
    expect(advisor.propose(ledger, makeInput({ context_window_claude: 100_000 }))[0].obstacle).toContain("abort");
  });

  test("only bring Codex's long models under their price step", () => {
    const input = makeInput({}, { client: codex });
    expect(listValues([converse(sizes, { model: "gpt-6.2-sol" })], input)).toEqual([245_000]);
    expect(listValues([converse([200_000, 250_000], { model: "gpt-6.2-astra" })], input)).toEqual([]);
  });

  test("give Copilot CLI's variable for the model whose limit it fits, and price its compaction cold", () => {
    const ledger = [converse(sizes, { model: "claude-sonnet-5.5", setup: { contextWindow: 872_000 } })];
    const [{ manualStep, values }] = advisor.propose(ledger, makeInput({}, { client: copilot }));
    expect(manualStep).toBe("COPILOT_BACKGROUND_COMPACTION_THRESHOLD=0.29 copilot --model claude-sonnet-5.5");
    const [{ threads }] = simulate(ledger, "expected", makeInput(values, { client: copilot }));
    expect(threads[0].asides[0].tokens.cacheRead).toBe(0);
  });
});

describe("the realised saving", () => {
  const estimateSaving = (sizes) => advisor.estimateSaving({ after: [converse(sizes)] }, makeInput(WINDOW));

  test("is the longer context's cost, less all that the compaction cost", () => {
    const { usd, evidence } = estimateSaving([216_000, { size: 56_000, after: "auto" }, ...repeat(100, 56_000)]);
    const [request, rewrite] = [216_000 * 0.2 + 4000 * 20, 56_000 * 5 - 216_000 * 0.2];
    // The request that would first send the re-read text writes nothing to the cache, so it pays the $4 of input.
    const [reread, recovery] = [15_000 * (4 + 99 * 0.2), 4 * (216_000 * 0.2 + 3000)];
    expect(usd).toBeCloseTo((100 * 160_000 * 0.2 - request - rewrite - reread - recovery) / 1e6, 9);
    expect(evidence).toStartWith("1 compaction near 217,000 tokens");
  });

  test("is a loss where the conversation ended soon after", () => {
    expect(estimateSaving([216_000, { size: 56_000, after: "auto" }, 56_000]).usd).toBeLessThan(0);
  });

  test("takes no credit for other compactions", () => {
    expect(estimateSaving([216_000, { size: 56_000, after: "manual" }, 56_000])).toBeUndefined();
    expect(estimateSaving([150_000, { size: 56_000, after: "auto" }, 56_000])).toBeUndefined();
    expect(estimateSaving([366_000, { size: 56_000, after: "auto" }, 56_000])).toBeUndefined();
  });
});
