import { describe, expect, test } from "bun:test";
import { CLIENTS } from "../../src/clients/table.ts";
import { loadKeepWarmAdvisor } from "../../src/levers/keep-warm/advisor.ts";
import { USER_CONFIG, USER_LOG } from "../support/folders.ts";
import { conversationOf, inputOf, savingOf, threadAt } from "../support/pauses.ts";
import { replayProposal } from "../support/replay.ts";
import { CONFIG, Repo } from "../support/repo.ts";
import { answer, claudeLog, OPUS, usage } from "../support/transcripts.ts";

describe("the plan", async () => {
  const advisor = await loadKeepWarmAdvisor(CLIENTS);
  const history = (minutes, options, setup) =>
    Array.from({ length: 10 }, () => conversationOf(threadAt(minutes, options), setup));
  const BREAKS = [0, 8, 16, 24];
  const [{ values, caveat }] = advisor.propose(history(BREAKS), inputOf());
  const simulate = (ledger, own = values) => replayProposal(advisor, ledger, inputOf(own), "high");
  const PING_USD = 0.02 + 50 * 4e-6 + 10 * 20e-6;

  test("three pings save three rewrites, and two more are spent after the user has left", () => {
    expect(values).toEqual({
      keep_warm_pings: 3,
      keep_warm_subscription: false,
      keep_warm_returns: Array(6).fill(75),
      keep_warm_tool_returns: [],
      keep_warm_shared_tokens: 0,
    });
    expect(caveat).toContain("billed requests");
    const ledger = history(BREAKS).slice(0, 1);
    const after = simulate(ledger);
    expect(savingOf(ledger, after)).toBeCloseTo(3 * 0.48 - 5 * PING_USD, 6);
    expect(savingOf(after, simulate(after))).toBeCloseTo(0, 9);
    expect(advisor.estimateSaving({ after }, inputOf(values))).toEqual({
      usd: expect.closeTo(3 * 0.48 - 5 * PING_USD, 6),
      evidence: "5 pings; 3 of 3 requests that followed one found the cache",
      without: expect.any(Array),
    });
    expect(savingOf(ledger, simulate(ledger, { ...values, keep_warm_pings: 1 }))).toBeCloseTo(1.44 - 4 * PING_USD, 6);
  });

  test("waits for a tool are measured apart, and get no ping after the turn", () => {
    const ledger = history(BREAKS);
    for (const { threads } of ledger) {
      for (const step of threads[0].steps.slice(0, -1)) step.added = [{ cause: "tool_results", tokens: 0 }];
    }
    const [{ values: own }] = advisor.propose(ledger, inputOf());
    expect([own.keep_warm_returns[0], own.keep_warm_tool_returns[0]]).toEqual([0, 100]);
    expect(savingOf(ledger, simulate(ledger, own))).toBeCloseTo(30 * (0.48 - PING_USD), 6);
  });

  test("on a subscription they need the user's word, and a plan that was made for a key sends none there", () => {
    const ledger = history(BREAKS, {}, { billing: "subscription" });
    const [proposal] = advisor.propose(ledger, { ...inputOf(), billing: "subscription" });
    expect(proposal).toMatchObject({ needsConsent: true, caveat: expect.stringContaining("consumer terms") });
    const save = (own) =>
      savingOf(ledger, replayProposal(advisor, ledger, { ...inputOf(own), billing: "subscription" }, "high"));
    expect(save(proposal.values)).toBeGreaterThan(10);
    expect(save(values)).toBe(0);
  });

  test("a user who does not come back only loses", () => {
    const ledger = history([0, 1]).slice(0, 1);
    expect(savingOf(ledger, simulate(ledger))).toBeCloseTo(-2 * PING_USD, 6);
  });

  test.each([
    ["nobody comes back", history([0, 1, 2])],
    ["the pauses last all night", history([0, 600])],
    ["there are few pauses", history(BREAKS).slice(0, 1)],
    ["no run is interactive", history(BREAKS, {}, { interactive: false })],
  ])("nothing is proposed where %s", (_name, ledger) => {
    expect(advisor.propose(ledger, inputOf())).toEqual([]);
  });

  test("there is no ping after a request that the router sent to another model", () => {
    const [conversation] = history(BREAKS);
    for (const step of conversation.threads[0].steps) step.isRerouted = true;
    expect(simulate([conversation])[0]).toBe(conversation);
  });

  test("there is no ping for a subagent, a tiny context, an unpriced model or a kind of wait that was not measured", () => {
    const waiting = threadAt(BREAKS);
    for (const step of waiting.steps) step.added = [{ cause: "tool_results", tokens: 0 }];
    const others = [{ actor: "worker" }, { size: 500 }, { model: "unknown" }].map((one) => threadAt(BREAKS, one));
    const conversation = conversationOf([waiting, ...others]);
    expect(simulate([conversation])[0]).toBe(conversation);
  });
});

describe("the hook", () => {
  const ON = "cold_notice: off\nkeep_warm_pings: 2\nkeep_warm_returns: [40, 70, 80, 80, 80, 80]\n";
  const TOKENS = { input: 0, cacheWrite: 0, cacheWrite1h: 0, cacheRead: 100_000, output: 0 };
  const WORKED = { answered: true, tokens: TOKENS };
  const UNCOUNTED = { answered: true, tokens: { ...TOKENS, cacheRead: 0, output: 40 } };

  function idle(repo, { left = 20, state, ...facts } = {}) {
    const now = Date.now();
    const cache = { lifetime: "5m", expiresAt: now + left * 1000 };
    const known = { model: OPUS, contextTokens: 100_000, cache, limits: [], ...state };
    const all = {
      kind: "idle",
      after: "wake",
      interactive: true,
      since: now - 280_000,
      pings: 0,
      state: known,
      ...facts,
    };
    const reply = repo.reply({
      hook_event_name: "Mod",
      protocol: 1,
      session_id: "session",
      cwd: repo.root,
      facts: all,
    });
    return reply?.effects.map(({ kind }) => kind).join();
  }

  test("it waits until the cache is about to lapse, and then pings", () => {
    const repo = new Repo({ [USER_CONFIG]: ON });
    expect([idle(repo, { left: 100 }), idle(repo), idle(repo, { pings: 1, ping: WORKED })]).toEqual([
      "wake",
      "ping",
      "ping",
    ]);
  });

  test.each([
    ["at the bound", { pings: 2, ping: WORKED }],
    ["after a sleep", { left: -600 }],
    ["with no time left", { left: 2 }],
    ["with nobody at the prompt", { interactive: false }],
    ["after a change of model", { isSwitched: true }],
    ["after a ping of unknown size", { pings: 1, ping: UNCOUNTED }],
    ["near a limit", { state: { limits: [{ name: "five_hour", usedPercent: 85 }] } }],
    ["on an unpriced model", { state: { model: "unknown" } }],
    ["after a ping that failed", { pings: 1, ping: { answered: false } }],
    ["after a ping that missed", { pings: 1, ping: { ...WORKED, tokens: { ...TOKENS, cacheWrite: 200_000 } } }],
  ])("no ping %s", (_name, facts) => {
    expect(idle(new Repo({ [USER_CONFIG]: ON }), facts)).toBeUndefined();
  });

  test("a person in an app gets pings, and a subscription gets them unless they were applied for a key", () => {
    const subscribed = { state: { limits: [{ name: "five_hour", usedPercent: 10 }] } };
    const [repo, forKey] = [ON, `${ON}keep_warm_subscription: false\n`].map((one) => new Repo({ [USER_CONFIG]: one }));
    expect([idle(repo, { interactive: false, inApp: true }), idle(repo, subscribed)]).toEqual(["ping", "ping"]);
    expect([idle(forKey), idle(forKey, subscribed)]).toEqual(["ping", undefined]);
  });

  test("the log has the ping's own model, and only the counts that are known", () => {
    const repo = new Repo({ [USER_CONFIG]: ON });
    const failed = { answered: false, tokens: { ...TOKENS, cacheRead: 0 } };
    const partial = { answered: true, tokens: { ...UNCOUNTED.tokens, input: 18 } };
    for (const ping of [WORKED, UNCOUNTED, partial, failed])
      idle(repo, { after: "ping", pings: 1, ping: { ...ping, model: "sent" } });
    expect(repo.log(USER_LOG).map((line) => `${line[2]} ${line[3].split(" repository=")[0]}`)).toEqual([
      "cache_kept model=sent context=100000 input=0 cacheWrite=0 cacheWrite1h=0 cacheRead=100000 output=0",
      "cache_unknown model=sent context=100000 output=40",
      "cache_unknown model=sent context=100000 output=40",
      "cache_not_kept model=sent context=100000",
    ]);
  });

  test("no ping in the holdout, and a repository can only switch it off", () => {
    const priced = "prices:\n  unknown: {input: 4, output: 20, cache_read: 0.2, cache_write: 5}\n";
    expect(idle(new Repo({ [USER_CONFIG]: `${ON}holdout_percent: 100\n` }))).toBeUndefined();
    expect(idle(new Repo({ [USER_CONFIG]: "cold_notice: off\n", [CONFIG]: ON }))).toBeUndefined();
    expect(idle(new Repo({ [CONFIG]: ON, ".token-optimizer/": "" }))).toBeUndefined();
    expect(idle(new Repo({ [USER_CONFIG]: ON, [CONFIG]: "keep_warm_pings: 0\n" }))).toBeUndefined();
    const unknown = { state: { model: "unknown" } };
    expect(idle(new Repo({ [USER_CONFIG]: ON, [CONFIG]: priced }), unknown)).toBeUndefined();
    expect(idle(new Repo({ [USER_CONFIG]: ON + priced }), unknown)).toBe("ping");
  });

  test("a ping is in the bill once, before and after the client writes its totals", () => {
    const repo = new Repo({ [USER_CONFIG]: ON });
    idle(repo, { after: "ping", pings: 1, ping: WORKED });
    const turn = answer("turn", usage(0, 100_000), { timestamp: new Date(Date.now() - 280_000).toISOString() });
    const modelUsage = { [OPUS]: { cacheCreationInputTokens: 100_000, cacheReadInputTokens: 100_000 } };
    for (const totals of [[], [{ type: "cost-state", startTime: 1, totalCostUSD: 0.52, modelUsage }]]) {
      claudeLog(repo, "session", [turn, ...totals]);
      expect(repo.runJson("report").usage.totals).toMatchObject({ requests: 2, cost_usd: expect.closeTo(0.52, 6) });
    }
  });
});
