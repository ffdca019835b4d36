import { expect, test } from "bun:test";
import { CLIENTS } from "../../src/clients/table.ts";
import { loadCacheTtlAdvisor } from "../../src/levers/cache-ttl/advisor.ts";
import { conversationOf, savingOf, situationOf, threadAt } from "../support/pauses.ts";
import { Repo } from "../support/repo.ts";

const advisor = await loadCacheTtlAdvisor(CLIENTS);
const save = (ledger, values, outlook = "high", env = undefined) =>
  savingOf(ledger, advisor.simulate(ledger, situationOf(values, env), outlook));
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
  expect(advisor.propose(ledger, situationOf()).map(({ values }) => values)).toEqual([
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
  expect(savingOf(ledger, advisor.modernise(ledger, situationOf({}, withSettings(settings))))).toBeCloseTo(given, 6);
});

test("the user's own value is an obstacle, ours is none, and a project's is left alone", () => {
  const ledger = [conversationOf(threadAt(SLOW))];
  const env = withSettings({ promptCacheTtl: "5m" });
  expect(advisor.propose(ledger, situationOf({}, env))[0].obstacle).toContain("promptCacheTtl in ");
  expect(advisor.propose(ledger, situationOf({ cache_ttl: "5m" }, env))[0].obstacle).toBeUndefined();
  const repo = new Repo({ ".claude/settings.json": '{"promptCacheTtl":"5m"}' });
  expect(save([conversationOf(threadAt(SLOW), {}, { cwd: repo.root })], { cache_ttl: "1h" }, "high", repo.env)).toBe(0);
});

test("with a holdout, the mod sets the lifetime for the other conversations, unless the user has one", () => {
  const open = (settings) => {
    const config = "cache_ttl: 1h\nholdout_percent: 1\n";
    const repo = new Repo({ "~/.config/token-optimizer/config.yaml": config, "~/.claude/settings.json": settings });
    repo.run("setup --scope user --client claude");
    const facts = { kind: "open", interactive: false, state: { limits: [] } };
    return repo.reply({ hook_event_name: "Mod", protocol: 1, session_id: "session", cwd: repo.root, facts })?.effects;
  };
  expect(open("{}")).toEqual([{ kind: "set_variables", values: { CLAUDE_CODE_PROMPT_CACHE_TTL: "1h" } }]);
  expect(open('{"promptCacheTtl":"5m"}')).toBeUndefined();
});

test("the realised saving comes from the hits after pauses, and can be a loss", () => {
  const realise = (minutes) =>
    advisor.realise(
      { before: [], after: [conversationOf(threadAt(minutes, { lifetime: "1h" }), { billing: "key" })] },
      situationOf({ cache_ttl: "1h" }),
    );
  expect(realise(SLOW)).toEqual({
    usd: expect.closeTo(1.14, 6),
    evidence: expect.stringContaining("3 of 3"),
    without: expect.any(Array),
  });
  expect(realise([0, 1]).usd).toBeCloseTo(-0.3, 6);
});
