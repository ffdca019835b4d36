import { describe, expect, test } from "bun:test";
import { CLIENTS } from "../../src/clients/table.ts";
import { loadCacheTtlAdvisor } from "../../src/levers/cache-ttl/advisor.ts";
import { USER_CONFIG } from "../support/folders.ts";
import { conversationOf, inputOf, savingOf, threadAt } from "../support/pauses.ts";
import { replayBaseline, replayProposal } from "../support/replay.ts";
import { Repo } from "../support/repo.ts";
import { OPUS } from "../support/transcripts.ts";

const advisor = await loadCacheTtlAdvisor(CLIENTS);
const save = (ledger, values, scenario = "high", env = undefined) =>
  savingOf(ledger, replayProposal(advisor, ledger, inputOf(values, env), scenario));
const SLOW = [0, 20, 40, 60];
const withSettings = (settings) => new Repo({ "~/.claude/settings.json": JSON.stringify(settings) }).env;

test("an hour saves three rewrites, less its dearer first write", () => {
  const ledger = [conversationOf(threadAt(SLOW))];
  expect(save(ledger, { cache_ttl: "1h" })).toBeCloseTo(3 * 0.48 - 0.3, 6);
  expect(save(ledger, { cache_ttl: "1h" }, "low")).toBeCloseTo(3 * (0.48 - 0.15 * 0.78) - 0.3, 6);
});

test.each([[[0, 1, 2, 3]], [[0, 1, 2, 90]]])("an hour loses with requests at minutes %j", (minutes) => {
  expect(save([conversationOf(threadAt(minutes))], { cache_ttl: "1h" })).toBeCloseTo(minutes[3] > 60 ? -0.6 : -0.3, 6);
});

test("subagents have their own lifetime, which a compaction's writes pay for too", () => {
  const main = threadAt([0, 1]);
  main.asides = [{ ...threadAt([2], { size: 10_000 }).steps[0], purpose: "compaction" }];
  const ledger = [conversationOf([main, threadAt(SLOW, { actor: "worker" })])];
  expect(save(ledger, { subagent_cache_ttl: "1h" })).toBeCloseTo(1.14 - 0.03, 6);
  expect(advisor.propose(ledger, inputOf()).map(({ values }) => values)).toEqual([
    { cache_ttl: "1h" },
    { subagent_cache_ttl: "1h" },
    { cache_ttl: "1h", subagent_cache_ttl: "1h" },
  ]);
});

test.each([
  ["a key", "key", {}, 0],
  ["a subscription", "subscription", {}, 1.14],
  ["a setting", "key", { promptCacheTtl: "1h" }, 1.14],
  ["a setting that is no lifetime", "key", { promptCacheTtl: "2h" }, 0],
  ["a forced lifetime", "subscription", { promptCacheTtl: "1h", env: { FORCE_PROMPT_CACHING_5M: "1" } }, 0],
])("what %s already gives is not claimed", (_name, billing, settings, given) => {
  const ledger = [conversationOf(threadAt(SLOW), { billing })];
  const input = { ...inputOf({}, withSettings(settings)), billing };
  expect(savingOf(ledger, replayBaseline(advisor, ledger, input, "high"))).toBeCloseTo(given, 6);
});

test("the user's own value is an obstacle, ours is none, and a project's is left alone", () => {
  const ledger = [conversationOf(threadAt(SLOW))];
  const env = withSettings({ promptCacheTtl: "5m" });
  expect(advisor.propose(ledger, inputOf({}, env))[0].obstacle).toContain("promptCacheTtl in ");
  expect(advisor.propose(ledger, inputOf({ cache_ttl: "5m" }, env))[0].obstacle).toBeUndefined();
  const repo = new Repo({ ".claude/settings.json": '{"promptCacheTtl":"5m"}' });
  expect(save([conversationOf(threadAt(SLOW), {}, { cwd: repo.root })], { cache_ttl: "1h" }, "high", repo.env)).toBe(0);
});

describe("as a conversation opens, the mod sets the hour", () => {
  const GATEWAY = { ANTHROPIC_BASE_URL: "https://user:secret@gateway.test/v1?key=secret" };
  const BEDROCK = { CLAUDE_CODE_USE_BEDROCK: "1" };
  const inFile = (name, values) => ({ files: { [name]: JSON.stringify(values) } });
  const open = ({ config = "", files = {}, env = {}, model = OPUS, requestModel }) => {
    const repo = new Repo({
      [USER_CONFIG]: `cache_ttl: 1h\nsubagent_cache_ttl: 1h\n${config}`,
    });
    repo.run("setup --scope user --client claude");
    const facts = { kind: "open", interactive: false, requestModel, state: { model, limits: [] } };
    const payload = { hook_event_name: "Mod", protocol: 1, session_id: "session", cwd: repo.root, model, facts };
    const effects = repo.write(files).reply(payload, { env })?.effects ?? [];
    return Object.keys(effects[0]?.values ?? {}).map((name) => (name.includes("SUBAGENT") ? "worker" : "main"));
  };

  test.each([
    [{}],
    [{ env: { ANTHROPIC_BASE_URL: "https://API.anthropic.com/", CLAUDE_CODE_USE_VERTEX: "0" } }],
    [{ env: GATEWAY, config: "cache_hour_providers: [Gateway.test]" }],
    [
      {
        ...inFile("~/.claude/settings.json", { promptCacheTtl: "5m" }),
        config: "overruled_lifetimes: [promptCacheTtl=5m]",
      },
    ],
  ])("with %j", (options) => expect(open(options)).toEqual(["main", "worker"]));

  test.each([
    [{ env: GATEWAY }],
    [{ env: GATEWAY, config: "cache_hour_providers: [other.test]" }],
    [{ env: GATEWAY, files: { ".token-optimizer.yaml": "cache_hour_providers: [gateway.test]" } }],
    [{ env: { ANTHROPIC_BASE_URL: "https://api.anthropic.com.test" } }],
    [{ env: { ANTHROPIC_BASE_URL: "no address" } }],
    [{ env: BEDROCK }],
    [{ env: { CLAUDE_CODE_USE_VERTEX: "true" } }],
    [{ env: { CLAUDE_CODE_USE_FOUNDRY: "1" } }],
    [inFile("~/.claude/settings.json", { env: BEDROCK })],
    [inFile(".claude/settings.json", { env: GATEWAY })],
    [inFile(".claude/settings.local.json", { env: GATEWAY })],
    [inFile("~/.claude/remote-settings.json", { forceLoginMethod: "gateway" })],
    [{ files: { ".token-optimizer.yaml": "enabled: false" } }],
    [{ env: { TOKEN_OPTIMIZER_MODE: "off" } }],
    [{ config: "holdout_percent: 100" }],
  ])("not with %j", (options) => expect(open(options)).toEqual([]));

  test("not over the user's own lifetime", () => {
    expect(open(inFile("~/.claude/settings.json", { promptCacheTtl: "5m" }))).toEqual(["worker"]);
  });

  test("only on the model for which a provider is known to take it", () => {
    const proven = { env: BEDROCK, config: `cache_hour_providers: [bedrock ${OPUS}]` };
    expect(open({ ...proven, model: `us.anthropic.${OPUS}` })).toEqual(["main"]);
    expect(open({ ...proven, model: "us.anthropic.claude-sonnet-4-20250514-v1:0" })).toEqual([]);
    expect(open({ ...proven, requestModel: "haiku" })).toEqual([]);
  });
});

describe("behind a gateway", () => {
  const GATEWAY = { env: { ANTHROPIC_BASE_URL: "https://gateway.test/secret" } };
  const propose = (provider) => {
    const input = inputOf({}, withSettings(GATEWAY));
    const earlier = conversationOf(threadAt(SLOW, { lifetime: "1h" }), { billing: "key", provider }, { id: "earlier" });
    return advisor.propose([earlier, conversationOf(threadAt(SLOW))], input)[0];
  };

  test("the hour is proposed for a model that was billed for it there", () => {
    const { values, obstacle } = propose("customEndpoint");
    expect([values, obstacle]).toEqual([
      { cache_ttl: "1h", cache_hour_providers: [`gateway.test ${OPUS}`] },
      undefined,
    ]);
  });

  test.each(["firstParty", undefined])("an hour on the route %p shows nothing", (provider) => {
    expect(propose(provider).values).toEqual({ cache_ttl: "1h" });
  });

  test("a project's conversations are forecast to save nothing", () => {
    const { root, env } = new Repo({ ".claude/settings.json": JSON.stringify(GATEWAY) });
    expect(save([conversationOf(threadAt(SLOW), {}, { cwd: root })], { cache_ttl: "1h" }, "high", env)).toBe(0);
  });
});

test("the realised saving comes from the hits after pauses, and can be a loss", () => {
  const estimateSaving = (minutes) =>
    advisor.estimateSaving(
      { before: [], after: [conversationOf(threadAt(minutes, { lifetime: "1h" }), { billing: "key" })] },
      inputOf({ cache_ttl: "1h" }),
    );
  expect(estimateSaving(SLOW)).toEqual({
    usd: expect.closeTo(1.14, 6),
    evidence: expect.stringContaining("3 of 3"),
    without: expect.any(Array),
  });
  expect(estimateSaving([0, 1]).usd).toBeCloseTo(-0.3, 6);
});

test("the hour owns up to the client's idle compaction, where that is on", () => {
  const propose = (size, input) => advisor.propose([conversationOf(threadAt(SLOW, { size }))], input)[0];
  const caveat = expect.stringContaining("compacts a conversation of over 200,000 tokens");
  expect(propose(250_000, inputOf())).toMatchObject({ caveat, risk: "context" });
  expect(propose(100_000, inputOf())).toMatchObject({ caveat, risk: undefined });
  const without = [inputOf({}, withSettings({ idleCompaction: false })), { ...inputOf(), version: "2.1.200" }];
  for (const input of without) expect(propose(250_000, input).caveat).toBeUndefined();
});
