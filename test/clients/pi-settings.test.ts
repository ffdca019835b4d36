import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { findContextLimit } from "../../src/clients/pi/catalogue.ts";
import { piCompaction } from "../../src/clients/pi/compaction.ts";
import { piWarming } from "../../src/clients/pi/warming.ts";
import { findUnmetNeed } from "../../src/core/desired.ts";
import { priceOf, ratesAt } from "../../src/core/prices.ts";
import { PiSession, usageOf } from "../support/pi-logs.ts";
import { Repo } from "../support/repo.ts";

const SETTINGS = "~/.pi/agent/settings.json";
const MODEL = "anthropic/claude-sonnet-5-5";
const [MINUTE, DAY] = [60_000, 86_400_000];
const withSettings = (settings, files = {}) => new Repo({ [SETTINGS]: JSON.stringify(settings), ...files });
const reserving = (reserveTokens) => ({ compaction: { modelOverrides: { [MODEL]: { reserveTokens } } } });

/** A month of conversations that grow to 600,000 tokens, with a pause of ten minutes before every tenth request. */
function writeHistory(repo, answer = {}, prefix = {}) {
  for (let day = 1; day <= 30; day++) {
    const session = new PiSession(`day-${day}`, repo.root, Date.now() - day * DAY).message("system", prefix);
    for (let size = 0; size < 600_000; size += 5000) {
      const isCold = size % 50_000 === 0;
      if (isCold) session.time += 10 * MINUTE;
      session.prompt("x".repeat(100)).answer(isCold ? usageOf(0, 0, size + 5000) : usageOf(0, size, 5000), answer);
    }
    repo.write(session.file());
  }
  return repo;
}

const findLever = (repo, id, env) =>
  JSON.parse(repo.run("forecast --json", { env }).out).levers.find((lever) => lever.id === id);

describe("a model's limit", () => {
  test("every built-in limit is the real pi's", async () => {
    const folder = join(import.meta.dir, "../e2e/node_modules/@earendil-works/pi-ai/dist/providers/data");
    const catalogues = await Promise.all(
      [...new Bun.Glob("*.json").scanSync({ cwd: folder, absolute: true })].map((path) => Bun.file(path).json()),
    );
    const { env } = new Repo();
    const known = catalogues
      .flatMap((byApi) => Object.values(byApi).flatMap(Object.values))
      .map((model) => ({ ...model, ours: findContextLimit(`${model.provider}/${model.id}`, env) }))
      .filter(({ type, ours }) => type === "chat" && ours);
    expect(known.length).toBeGreaterThan(50);
    expect(known.filter(({ ours, contextWindow }) => ours !== contextWindow)).toEqual([]);
  });

  test("the user's models win over the downloaded ones, and those over the built-in ones", () => {
    const listing = (id, contextWindow) => ({ models: [{ id, contextWindow }] });
    const downloaded = { anthropic: listing("claude-sonnet-5-5", 500_000), gateway: listing("maker/model", 400_000) };
    const own = { providers: { gateway: { modelOverrides: { "maker/model": { contextWindow: 300_000 } } } } };
    const { env } = new Repo({
      "~/.pi/agent/models-store.json": JSON.stringify(downloaded),
      "~/.pi/agent/models.json": `// Mine\n${JSON.stringify(own)}`,
    });
    const names = [MODEL, "gateway/maker/model", "anthropic/claude-opus-5", "gateway/claude-opus-5"];
    expect(names.map((name) => findContextLimit(name, env))).toEqual([500_000, 300_000, 1_000_000, undefined]);
  });
});

describe("the window", () => {
  const listSettings = (repo, name = MODEL) => piCompaction.perModel.listSettings(name, 200_000, repo.env);

  test("it is a reserve, for a model that would compact later", () => {
    const path = ["compaction", "modelOverrides", MODEL, "reserveTokens"];
    expect(listSettings(new Repo())).toMatchObject([{ path, value: 800_000 }]);
    expect(listSettings(new Repo(), "anthropic/claude-haiku-4-5")).toEqual([]);
    expect(listSettings(new Repo(), "gateway/unknown")).toEqual([]);
    expect(listSettings(withSettings({ compaction: { reserveTokens: 850_000 } }))).toEqual([]);
  });

  test("it needs a version that has the setting, and room for what pi keeps", () => {
    const findReason = (repo) => findUnmetNeed(listSettings(repo)[0].needs);
    expect(findReason(new Repo().fakeClient("pi", "0.86.0"))).toBeUndefined();
    expect(findReason(new Repo().fakeClient("pi", "0.85.1"))).toContain(">=0.86.0");
    expect(findReason(withSettings({ compaction: { keepRecentTokens: 150_000 } }))).toContain("keepRecentTokens");
  });

  test("a project's reserve comes before the user's, and compaction that is off before both", () => {
    const repo = withSettings(reserving(700_000), { ".pi/settings.json": JSON.stringify(reserving(600_000)) });
    expect(piCompaction.listOverrides(repo.root, repo.env)).toMatchObject([
      { point: 400_000, model: "claude-sonnet-5-5", isUserWindow: false },
      { point: 300_000, isUserWindow: true },
    ]);
    repo.write({ ".pi/settings.json": '{ "compaction": { "enabled": false } }' });
    expect(piCompaction.listOverrides(repo.root, repo.env)).toMatchObject([{ point: Infinity }]);
  });

  test("a project that compacts early by its own reserve is promised no saving from a later window", () => {
    const repo = writeHistory(new Repo({ ".pi/settings.json": '{ "compaction": { "reserveTokens": 800000 } }' }));
    expect(findLever(repo, "context_window").verdict).toBe("nothing_to_change");
  });

  test.each(["current", "logged"])("the earlier point of a %s project is overridden only with consent", (kind) => {
    const repo = new Repo();
    for (let day = 1; day <= 30; day++) {
      const session = new PiSession(`day-${day}`, repo.root, Date.now() - day * DAY);
      for (let size = 0; size < 900_000; size += 3000) session.prompt("x").answer(usageOf(0, size, 3000));
      repo.write(session.file());
    }
    expect(findLever(repo, "context_window").verdict).toBe("pays");
    const folder = join(repo.home, "early");
    repo.write({ "~/early/.pi/settings.json": '{ "compaction": { "reserveTokens": 850000 } }' });
    if (kind === "logged")
      repo.write(
        new PiSession("early", folder, Date.now() - DAY)
          .prompt("x")
          .answer(usageOf(0, 0, 5000))
          .file(),
      );
    const options = kind === "current" ? { cwd: folder } : {};
    const read = () => piCompaction.listOverrides(undefined, repo.env);
    const source = `compaction.reserveTokens in ${join(folder, ".pi", "settings.json")}`;
    const { levers } = JSON.parse(repo.run("forecast --all-projects --json", options).out);
    expect(levers.find(({ id }) => id === "context_window")).toMatchObject({
      verdict: "blocked",
      needs_consent: true,
      obstacle: expect.stringContaining(source),
    });
    repo.run("optimize --yes", options);
    expect(read()).toEqual([]);
    repo.run("optimize --yes --with context_window", options);
    expect(read()).toHaveLength(1);
    expect(repo.run("doctor --json", { cwd: folder }).out).toContain("which would compact at 150,000 tokens");
    expect(repo.run("doctor --json").out).not.toContain("which would compact");
  });

  test.each([{ reserveTokens: 30_000 }, { reserveTokens: 850_000, ...reserving(850_000).compaction }])(
    "a project with %j loses nothing by the window",
    (compaction) => {
      const repo = new Repo({ ".pi/settings.json": JSON.stringify({ compaction }) });
      expect(piCompaction.perModel.findUpsetChoice(MODEL, 200_000, repo.root, repo.env)).toBeUndefined();
    },
  );

  test("the user's own reserve is replaced only when the lever is named, and comes back", () => {
    const repo = writeHistory(withSettings(reserving(50_000)));
    const read = () => JSON.parse(readFileSync(join(repo.home, SETTINGS.slice(2)), "utf8"));
    repo.run("optimize --yes");
    expect(read()).toEqual(reserving(50_000));
    repo.run("optimize --yes --with context_window");
    expect(read().compaction.modelOverrides[MODEL].reserveTokens).toBeGreaterThanOrEqual(650_000);
    repo.run("optimize --undo --yes");
    expect(read()).toEqual(reserving(50_000));
  });
});

describe("the cache", () => {
  test("the hour is printed as a variable, for Anthropic's own API, until it is set", () => {
    const repo = writeHistory(new Repo());
    expect(findLever(repo, "cache_ttl").manual_step).toContain("PI_CACHE_RETENTION");
    expect(findLever(repo, "cache_ttl", { PI_CACHE_RETENTION: "long" }).verdict).toBe("nothing_to_change");
    expect(findLever(writeHistory(new Repo(), { provider: "openrouter" }), "cache_ttl").verdict).toBe(
      "nothing_to_change",
    );
  });

  const planPing = (mode, pause, model = "claude-sonnet-5-5", provider = "anthropic") =>
    piWarming.decide(mode, { steps: [{ model, effort: "medium" }] }, { setup: { provider } })?.planPing({
      ...{ now: 0, since: 0, lifetime: "5m", expiresAt: 5 * MINUTE, inTurn: false, contextTokens: 200_000 },
      ...{ rates: ratesAt(priceOf("claude-sonnet-5-5"), 0), ...pause },
    });

  test("pings are replayed by pi's own rule", async () => {
    const real = await import("../e2e/node_modules/@earendil-works/pi-ai/dist/cache-warming.js");
    const model = { cost: { input: 2, output: 10, cacheRead: 0.1, cacheWrite: 2.5 } };
    for (const inTurn of [true, false]) {
      for (const contextTokens of [21_000, 22_000, 192_000, 193_000]) {
        const { action } = real.evaluateCacheWarming(model, contextTokens, inTurn ? "streaming" : "idle");
        const due = action === "warm" ? real.getCacheWarmingDelayMs(5 * MINUTE) : undefined;
        expect(planPing("idle", { inTurn, contextTokens })).toBe(due);
      }
    }
    expect(planPing("idle", { now: 27 * MINUTE, expiresAt: 32 * MINUTE })).toBeUndefined();
    expect(planPing("idle", { lifetime: "1h", expiresAt: 60 * MINUTE })).toBeUndefined();
    expect(planPing("streaming", {})).toBeUndefined();
    expect(planPing("idle", {}, "claude-opus-4-5")).toBeUndefined();
    expect(planPing("idle", {}, "claude-sonnet-5-5", "amazon-bedrock")).toBeUndefined();
  });

  test("idle warming is offered only where it is not on already", () => {
    const findWarming = (version) => findLever(writeHistory(new Repo().fakeClient("pi", version)), "keep_warm");
    expect(findWarming("1.5.0")).toMatchObject({ values: { warming_pi: "idle" }, obstacle: null });
    expect(findWarming("1.5.0").saving_usd.expected).toBeGreaterThan(0);
    expect(findWarming("1.5.1").verdict).toBe("nothing_to_change");
  });
});

test("a forecast names an unused server and skill, and does not claim to have counted large reads", () => {
  const skills =
    "<skill><name>deploy</name><description>Ships it.</description><location>/s/SKILL.md</location></skill>";
  const prefix = { sections: { skills }, toolsAdded: [{ name: "mcp__my_db__query", description: "x".repeat(9000) }] };
  const repo = writeHistory(new Repo({ "~/.pi/agent/mcp.json": '{ "mcpServers": { "my-db": {} } }' }), {}, prefix);
  const { out } = repo.run("forecast --verbose");
  expect(out).toContain("pi mcp remove my-db");
  expect(out).toContain("The skill deploy was listed in 30 conversations and never used");
  expect(out).not.toContain("Large reads");
});
