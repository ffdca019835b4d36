import { describe, expect, test } from "bun:test";
import { codexCompaction } from "../../src/clients/codex/compaction.ts";
import { endsInQuestion } from "../../src/core/compaction.ts";
import { planCompaction } from "../../src/levers/turn-compaction/decide.ts";
import {
  listModValues,
  listSettingValues,
  readModPolicy,
  readSettingPolicy,
} from "../../src/levers/turn-compaction/policy.ts";
import { USER_CONFIG } from "../support/folders.ts";
import { Repo } from "../support/repo.ts";

const ON = "cold_notice: off\nturn_compaction_claude: 160000\nturn_compaction_idle_claude: 130000\n";

describe("the decision", () => {
  const policy = readModPolicy({ turn_compaction_claude: 160_000, turn_compaction_idle_claude: 130_000 });
  const EXPIRY = 300_000;

  test.each([
    ["a large context at a turn's end", 160_000, 0, true, 1000, 1000],
    ["the same later in the pause", 160_000, 0, false, 60_000, 280_000],
    ["a smaller one", 130_000, 0, true, 1000, 280_000],
    ["a small one", 129_999, 0, true, 1000, Infinity],
    ["one that has hardly grown since it was compacted", 160_000, 110_001, true, 1000, Infinity],
    ["one whose timer came late", 130_000, 0, false, 290_000, 290_000],
    ["one whose cache is all but gone", 160_000, 0, true, 296_000, Infinity],
  ])("on %s", (_name, context, compacted, isTurnEnd, now, due) => {
    expect(planCompaction(policy, context, compacted, isTurnEnd, now, EXPIRY)).toBe(due);
  });

  test("a client's own setting heeds neither the cache nor the last compaction, and has no timer", () => {
    const own = readSettingPolicy({ turn_compaction_percent_codex: 50 }, 258_400);
    expect(planCompaction(own, 129_200, 129_000, true, 400_000, EXPIRY)).toBe(400_000);
    expect(planCompaction(own, 200_000, 0, false, 1000, EXPIRY)).toBe(Infinity);
  });

  test("no recommended value compacts under 130,000 tokens, on any model that the user runs", () => {
    expect(Math.min(...listModValues().map((values) => readModPolicy(values).idleTokens))).toBe(130_000);
    const findLeastPercent = (...model) =>
      listSettingValues(codexCompaction.turnSetting.findFullTokens(...model))[0]?.turn_compaction_percent_codex;
    expect(findLeastPercent("gpt-6.2-sol", 475_000)).toBe(28);
    // The conversation logged the size of another model that it ran.
    expect(findLeastPercent("gpt-6.3-astra", 475_000)).toBe(51);
    expect(findLeastPercent("gpt-6.2-sol", 121_600)).toBeUndefined();
  });
});

test.each([
  ["Done.\n\nShall I push it?", true],
  ["**Want me to go on?** It takes a minute.", true],
  ["Which one?\r\n\r\n1. Postgres\r\n\r\n2. SQLite", true],
  ["続けますか？", true],
  ["Why did it fail? The key was missing.\n\nIt is fixed.", false],
  ["It now reads `user?.name` from /find?id=1.", false],
  ["", false],
])("whether %j ends in a question", (reply, expected) => {
  expect(endsInQuestion(reply)).toBe(expected);
});

describe("the hook", () => {
  // At 50%, the conversation with the id "s" is in the holdout.
  function send(repo, { left = 290, tokens = 170_000, ...facts } = {}) {
    const now = Date.now();
    const cache = { lifetime: "5m", expiresAt: now + left * 1000 };
    const state = { model: "claude-opus-5-6", contextTokens: tokens, cache, limits: [] };
    const since = now - (290 - left) * 1000;
    const all = {
      kind: "idle",
      after: "wake",
      interactive: true,
      pending: "nothing",
      since,
      pings: 0,
      state,
      ...facts,
    };
    const reply = repo.reply({ hook_event_name: "Mod", protocol: 1, session_id: "s", cwd: repo.root, facts: all });
    return reply?.effects.map(({ kind }) => kind).join();
  }

  test.each([
    ["at a turn's end", {}, "compact"],
    ["before the mod has looked at what is pending", { after: "turn", pending: undefined }, "wake"],
    ["while the user types", { pending: "typing" }, "wake"],
    ["while they still type at the last moment", { pending: "typing", left: 15 }, undefined],
    ["for a mod that does not say what is pending", { pending: undefined, left: 15 }, undefined],
    ["on a smaller context", { tokens: 140_000 }, "wake"],
    ["on that, just before the lapse", { tokens: 140_000, left: 15 }, "compact"],
    ["after the computer has slept", { left: -600 }, undefined],
    ["after a change of model", { isSwitched: true }, undefined],
    ["inside a turn", { inTurn: true }, undefined],
    ["in an app", { interactive: false, inApp: true }, undefined],
    ["after one that failed", { after: "compaction", compaction: { isDone: false } }, undefined],
  ])("%s", (_name, facts, effects) => {
    expect(send(new Repo({ [USER_CONFIG]: ON }), facts)).toBe(effects);
  });

  test.each([
    ["by default", {}, "follow"],
    ["in the holdout", { [USER_CONFIG]: `${ON}holdout_percent: 50\n` }, undefined],
    ["where only Codex has it", { [USER_CONFIG]: "cold_notice: off\nturn_compaction_percent_codex: 51\n" }, undefined],
    ["with idleCompaction off", { "~/.claude/settings.json": '{"idleCompaction":false}' }, undefined],
    ["with a project's autoCompactEnabled off", { ".claude/settings.json": '{"autoCompactEnabled":false}' }, undefined],
  ])("a conversation that opens %s", (_name, files, effects) => {
    expect(send(new Repo({ [USER_CONFIG]: ON, ...files }), { kind: "open" })).toBe(effects);
  });

  test("a clone cannot switch it on", () => {
    const repo = new Repo({ [USER_CONFIG]: "cold_notice: off\n", ".token-optimizer.yaml": ON });
    expect(send(repo)).toBeUndefined();
  });
});

describe("on Codex", () => {
  function setUp(version, config, percent = 51) {
    const repo = new Repo({
      [USER_CONFIG]: `turn_compaction_percent_codex: ${percent}\n`,
      "~/.codex/config.toml": config,
    });
    repo.fakeClient("codex", `codex-cli ${version}`);
    expect(repo.run("setup --scope user --client codex --mode off").code).toBe(0);
    return {
      repo,
      read: () => repo.read("../home/.codex/config.toml"),
      doctor: repo.run("doctor --scope user --client codex").out,
    };
  }
  const KEY = "model_post_turn_compact_threshold_percent";

  test("the setting goes with disable and remove", () => {
    const { repo, read } = setUp("0.156.0", "# mine\n");
    expect(read()).toContain(`${KEY} = 51`);
    expect(repo.runJson("status").levers).toContainEqual(
      expect.objectContaining({ id: "turn_compaction", logs_actions: false }),
    );
    repo.run("disable --scope user");
    expect(read()).toBe("# mine\n");
    repo.run("enable --scope user");
    expect(read()).toContain(`${KEY} = 51`);
    repo.run("remove --scope user --yes");
    expect(read()).toBe("# mine\n");
  });

  test.each([
    ["an older version", "0.155.1", "", "it needs Codex >=0.156.0"],
    ["the user's own value", "0.177.4", `${KEY} = 70\n`, "decides, and not turn_compaction_percent_codex"],
  ])("%s keeps it out, and doctor says so", (_name, version, config, words) => {
    const { read, doctor } = setUp(version, config);
    expect(read()).toBe(config);
    expect(doctor).toContain(words);
  });

  test("doctor warns of a percentage that comes too early on the user's model", () => {
    expect(setUp("0.177.4", 'model = "gpt-6.2-sol"\n', 28).doctor).not.toContain("can cost more");
    expect(setUp("0.177.4", 'model = "gpt-6-luna"\n', 28).doctor).toContain("above 72,352 tokens");
  });
});
