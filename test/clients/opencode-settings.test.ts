/** Which settings each line of OpenCode gets, when it gets none, and what the plan makes of them. */
import { Database } from "bun:sqlite";
import { describe, expect, test } from "bun:test";
import { existsSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { applySteps, listFileChanges } from "../../src/changes/plan.ts";
import { opencode } from "../../src/clients/opencode/client.ts";
import { opencodeCompaction } from "../../src/clients/opencode/compaction.ts";
import { opencodePrefix } from "../../src/clients/opencode/prefix.ts";
import { CLIENTS } from "../../src/clients/table.ts";
import { planOptimize, planUndo } from "../../src/install/optimize.ts";
import { fitAssumptions } from "../../src/ledger/replay/assumptions.ts";
import { rewriteLedger } from "../../src/ledger/replay/rewrite.ts";
import { LEVERS } from "../../src/levers/table.ts";
import { defaultConfig } from "../../src/project/repository.ts";
import { open } from "../support/install.ts";
import { at, conversationOf, savingOf, threadAt } from "../support/pauses.ts";
import { Repo } from "../support/repo.ts";

const FOLDER = "~/.config/opencode";
const MODEL = "claude-sonnet-5-5";
const NAME = `anthropic/${MODEL}`;
const WINDOW = { context_window: { context_window_opencode: 200_000, windowed_models_opencode: [NAME] } };
const HOUR = { cache_ttl: { hour_cache_opencode: [NAME] } };
const WARMING = { keep_warm: { warming_opencode: "30m" } };
const OTHERS = {
  prefix: { disabled_features_opencode: ["web_fetch", "subagents"] },
  side_requests: { titles_off_opencode: true },
  subagent_model: { subagent_model_opencode: NAME },
};
const MARKER = { type: "ephemeral", ttl: "1h" };
const limitWith = (input) => ({ context: 1_000_000, input, output: 128_000 });

function start(version, settings, files = {}) {
  const text = typeof settings === "object" ? JSON.stringify(settings, null, 2) : settings;
  const repo = new Repo({ ...(text && { [`${FOLDER}/opencode.json`]: text }), ...files }).fakeClient(
    "opencode",
    version,
  );
  const place = (name) => join(repo.home, ".config/opencode", name);
  const install = () => open({ root: repo.root, env: { ...repo.env }, scope: "user" });
  const carryOut = (plan) => {
    applySteps(plan.steps);
    return plan;
  };
  const readText = (name = "opencode.json") =>
    existsSync(place(name)) ? readFileSync(place(name), "utf8") : undefined;
  return Object.assign(repo, {
    readText,
    readValues: (name) => Bun.JSONC.parse(readText(name) ?? "{}"),
    apply(levers, consented = []) {
      const choices = Object.entries(levers).map(([lever, values]) => ({
        lever,
        client: "opencode",
        change: lever,
        values,
      }));
      return carryOut(planOptimize(install(), { choices, consented }));
    },
    undo: () => carryOut(planUndo(install())),
  });
}

describe("the settings", () => {
  test("2.x gets them in the spelling that both lines read", () => {
    const repo = start("2.2.5");
    repo.apply({ ...WINDOW, ...HOUR, ...WARMING, ...OTHERS });
    expect(repo.readValues()).toEqual({
      provider: {
        anthropic: { options: { cache: { ttl: "1h" } }, models: { [MODEL]: { limit: limitWith(235_294) } } },
      },
      agent: { explore: { model: NAME }, general: { model: NAME }, title: { disable: true } },
      tools: { webfetch: false, task: false },
      warming: { interval: "4 minutes", duration: "30 minutes" },
    });
    repo.undo();
    expect(repo.readText()).toBeUndefined();
  });

  test("on 2.x they join an entry in its own spelling, which would hide ours", () => {
    const repo = start("2.2.5", { providers: { anthropic: { name: "Mine" } }, agents: { title: { hidden: true } } });
    repo.apply({ ...WINDOW, ...HOUR, side_requests: OTHERS.side_requests });
    expect(repo.readValues()).toEqual({
      providers: {
        anthropic: {
          name: "Mine",
          settings: { cache: { ttl: "1h" } },
          models: { [MODEL]: { limit: limitWith(235_294) } },
        },
      },
      agents: { title: { hidden: true, disabled: true } },
    });
  });

  test("1.x gets the hour in a file that 2.x does not read, which goes although 1.x has added its schema", () => {
    const repo = start("1.19.5", {});
    repo.apply({ ...WINDOW, ...HOUR });
    expect(repo.readValues()).toEqual({
      provider: { anthropic: { models: { [MODEL]: { limit: limitWith(220_000) } } } },
    });
    expect(repo.readValues("config.json").provider.anthropic.models[MODEL]).toEqual({
      options: { cacheControl: MARKER },
    });
    repo.write({
      [`${FOLDER}/config.json`]: repo
        .readText("config.json")
        .replace("{", '{\n  "$schema": "https://opencode.ai/config.json",'),
    });
    repo.undo();
    expect([repo.readText(), repo.readText("config.json")]).toEqual(["{}", undefined]);
  });

  test.each([
    ["1.3.2", WINDOW, ">=1.14.34"],
    ["1.18.3", HOUR, ">=1.18.34"],
    ["2.1.2", HOUR, ">=2.2.5"],
    ["1.19.5", WARMING, ">=2.1.2"],
  ])("%s does not get %j", (version, lever, range) => {
    const repo = start(version, {});
    expect(repo.apply(lever).notes.join()).toContain(range);
    expect([repo.readText(), repo.readText("config.json")]).toEqual(["{}", undefined]);
  });

  test("a gateway gets the hour only once the user has listed it", () => {
    const repo = start("2.2.5", { provider: { anthropic: { options: { baseURL: "https://gateway.example/v1" } } } });
    expect(repo.apply(HOUR).notes.join()).toContain("gateway.example is not known to take the one-hour cache");
    expect(repo.readText()).not.toContain("1h");
    repo.apply({ cache_ttl: { ...HOUR.cache_ttl, cache_hour_providers: ["gateway.example"] } });
    expect(repo.readValues().provider.anthropic.options).toEqual({
      baseURL: "https://gateway.example/v1",
      cache: { ttl: "1h" },
    });
  });

  test("the diff does not show the key beside our setting", () => {
    const repo = start("2.2.5", { provider: { anthropic: { options: { apiKey: "sk-not-real" } } } });
    const patches = listFileChanges(repo.apply(HOUR))
      .map(({ patch }) => patch)
      .join();
    expect(patches).toContain('"apiKey": "(hidden)"');
    expect(patches).not.toContain("sk-not-real");
    expect(repo.readText()).toContain("sk-not-real");
  });

  test("the diff shows no text of the user's, whatever its name, on a line of its own or on one that changes", () => {
    const secrets = [
      `"provider": {"anthropic": {"options": {"headers": {"x-auth": "SECRET1"}}}}, // was SECRET2`,
      `/* SECRET3\n SECRET4 */ "mcp": {"db": {"command": ["db", "SECRET5"], "environment": {"PAT": "SECRET6"}}}`,
    ].join("\n");
    const repo = start("2.2.5", `{\n${secrets}\n}\n`);
    for (const plan of [repo.apply({ ...HOUR, ...WARMING }), repo.undo()]) {
      const { patch } = listFileChanges(plan).find(({ path }) => path.endsWith("opencode.json"));
      expect(patch).not.toContain("SECRET");
      for (const shown of ['"PAT": "(hidden)"', '"1h"', '"30 minutes"']) expect(patch).toContain(shown);
    }
  });

  test.each([
    ["opencode.json", "opencode.jsonc"],
    ["opencode.jsonc", "opencode.json"],
  ])("they are still found and undone once %s is renamed to %s", (from, to) => {
    const text = '{ "provider": { } }';
    const repo = start("2.2.5", undefined, { [`${FOLDER}/${from}`]: text });
    repo.apply({ ...WINDOW, ...WARMING });
    renameSync(...[from, to].map((name) => join(repo.home, ".config/opencode", name)));
    expect(repo.run("doctor").out).toStartWith("Nothing is broken.\n");
    repo.undo();
    expect([repo.readText(from), repo.readText(to)]).toEqual([undefined, text]);
  });

  test("an undo says that a value which the user has edited stays", () => {
    const repo = start("2.2.5", {});
    repo.apply({ ...WINDOW, ...WARMING });
    repo.write({ [`${FOLDER}/opencode.json`]: repo.readText().replace("30 minutes", "15 minutes") });
    const { out } = repo.run("optimize --undo --yes");
    expect(out.match(/^preserved.*/gm)).toEqual([expect.stringMatching(/your own value.*opencode\.json \(warming\)$/)]);
    expect(out).toContain("as before, except for what was preserved.");
  });

  test("a holdout is said not to apply", () => {
    const repo = start("2.2.5", {});
    repo.apply(WARMING);
    expect(repo.run("optimize --holdout 10 --dry-run").out).toContain("OpenCode has no holdout");
  });

  test("where no client takes a hook, doctor and setup point to optimize", () => {
    const repo = start("2.2.5");
    for (const command of ["doctor", "doctor --client opencode", "doctor --scope user"]) {
      const { out } = repo.run(command);
      expect(out).toContain("Fix: run: token-optimizer optimize\n");
      expect(out).not.toContain("setup");
    }
    expect(repo.run("setup").err).toContain("token-optimizer optimize");
    expect(repo.fakeClient("codex", "0.177.4").run("doctor").out).toContain("Fix: run: token-optimizer setup");
  });

  test("the user's own limit stays without consent, and with it comes back with its comments", () => {
    const text = `\uFEFF{\r\n  "provider": { "anthropic": { "models": { "${MODEL}": {\r\n    "limit": { "context": 900000, /* mine */ "output": 64000, },\r\n  } } } }\r\n}\r\n`;
    const repo = start("2.2.5", text);
    expect(repo.apply(WINDOW).preserved).toMatchObject([{ why: "your own value" }]);
    repo.apply(WINDOW, ["context_window"]);
    expect(repo.readText()).toContain('{"context":900000,"input":235294,"output":64000}');
    repo.undo();
    expect(repo.readText()).toBe(text);
  });

  test("a limit of ours that the user has edited is left whole, as 1.x refuses a part of one", () => {
    const repo = start("1.19.5", {});
    repo.apply(WINDOW);
    repo.write({ [`${FOLDER}/opencode.json`]: repo.readText().replace("220000", "300000") });
    repo.undo();
    expect(repo.readValues().provider.anthropic.models[MODEL].limit).toEqual(limitWith(300_000));
  });

  test("after an upgrade to 2.x, doctor names what to renew, and optimize renews it", () => {
    const repo = start("1.19.5", {});
    repo.apply({ ...WINDOW, ...HOUR });
    repo.fakeClient("opencode", "2.2.5");
    const { out } = repo.run("doctor");
    expect(out.replace(/\s+/g, " ")).toContain("limit in ~/.config/opencode/opencode.json is out of date");
    expect(out).toContain("not in effect without provider.anthropic.options.cache.ttl");
    expect(repo.run("optimize --yes --only cache_ttl,context_window")).toMatchObject({ code: 0 });
    expect(repo.readValues().provider.anthropic).toEqual({
      options: { cache: { ttl: "1h" } },
      models: { [MODEL]: { limit: limitWith(235_294) } },
    });
    expect(repo.readText("config.json")).toBeUndefined();
    expect(repo.run("doctor").code).toBe(0);
  });

  test("a key of another client's, or a provider with no switch, changes nothing, and setup points to optimize", () => {
    const repo = start("2.2.5", {});
    expect(repo.runJson("optimize --yes --set cache_ttl=5m --set side_requests_off=[recaps]").trials).toEqual([]);
    expect(repo.runJson("optimize --yes --set hour_cache_opencode=[openai]").levers).toContainEqual(
      expect.objectContaining({
        verdict: "blocked",
        obstacle: expect.stringContaining("no switch for the hour on openai"),
      }),
    );
    expect(repo.readText()).toBe("{}");
    expect(repo.run("setup --scope user").err).toContain("run: token-optimizer optimize");
  });

  test("a tool is left alone where a permission would win over our setting", () => {
    const listOpen = (settings) =>
      opencodePrefix.listCuts(start("1.19.5", settings).env).flatMap((cut) => (cut.isSettled ? [] : cut.id));
    expect(listOpen({})).toEqual(["web_fetch", "todo_list", "subagents"]);
    expect(listOpen({ permission: { "web*": "ask", bash: "ask" }, agent: { mine: {} } })).toEqual(["todo_list"]);
    expect(listOpen({ permission: { "*": "allow" } })).toEqual([]);
  });
});

describe("where it compacts", () => {
  const findDefault = (repo, model, provider = "anthropic") =>
    opencodeCompaction.findDefaultPoint(model, 0, conversationOf(threadAt([0]), { provider }), repo.env);

  test.each([
    ["1.19.5", {}, 968_000, 220_000],
    ["1.19.5", { compaction: { reserved: 50_000 } }, 968_000, 250_000],
    ["2.2.5", {}, 850_000, 235_294],
    ["2.2.5", { compaction: { buffer: "20%" } }, 800_000, 250_000],
    ["2.2.5", { compaction: { buffer: 600_000 } }, 400_000, 800_000],
  ])("%s with %j: at %d, and at 200,000 with an input of %d", (version, settings, point, input) => {
    const repo = start(version, settings);
    expect(findDefault(repo, MODEL)).toBe(point);
    repo.apply(WINDOW);
    expect(repo.readValues().provider.anthropic.models[MODEL].limit.input).toBe(input);
    expect(opencodeCompaction.listOverrides(undefined, repo.env)).toMatchObject([{ name: NAME, point: 200_000 }]);
  });

  test("a project's buffer moves the point of that project's conversations", () => {
    const repo = start("2.2.5", {}, { "opencode.json": '{ "compaction": { "buffer": 800000 } }' });
    const findPoint = (cwd) => {
      const conversation = conversationOf(threadAt([0]), { provider: "anthropic" }, { cwd });
      return opencodeCompaction.findDefaultPoint(MODEL, 0, conversation, repo.env);
    };
    expect([repo.root, repo.home].map(findPoint)).toEqual([200_000, 850_000]);
  });

  test.each([
    ["2.2.5", { buffer: 900_000 }, 100_000],
    ["2.2.5", { buffer: 220_000 }, 780_000],
    ["2.2.5", { buffer: 800_000 }, undefined],
    ["2.2.5", { buffer: 30_000 }, undefined],
    ["1.19.5", { reserved: 200_000 }, 968_000],
    ["1.19.5", { reserved: 30_000 }, undefined],
  ])("%s: a project's %j is upset if the window delays it or leaves little room", (version, compaction, point) => {
    const repo = start(version, {}, { "opencode.json": JSON.stringify({ compaction }) });
    expect(opencodeCompaction.perModel.findUpsetChoice(NAME, 200_000, repo.root, repo.env)?.point).toBe(point);
    repo.apply(WINDOW);
    expect(repo.run("doctor --json").out.includes("which would compact")).toBe(point !== undefined);
  });

  test("other models' limits come from each line's catalogue, and a small model's is never raised", () => {
    const models = {
      "maker/large": { limit: { context: 500_000, output: 8000 } },
      small: { limit: { context: 128_000, output: 8000 } },
    };
    const catalogue = JSON.stringify({ host: { models } });
    const first = start("1.19.5", {}, { "~/.cache/opencode/models.json": catalogue });
    const second = start("2.2.5", {}, { "~/.local/share/opencode/": "" });
    using database = new Database(join(second.home, ".local/share/opencode/opencode.db"));
    database.run("CREATE TABLE kv (key TEXT PRIMARY KEY, value TEXT)");
    database.run("INSERT INTO kv VALUES ('models-dev:v2:catalog', ?)", [JSON.stringify({ body: catalogue })]);
    expect([first, second].map((repo) => findDefault(repo, "maker/large", "host"))).toEqual([492_000, 425_000]);
    expect(findDefault(second, "unlisted", "host")).toBe(Infinity);
    expect(opencodeCompaction.perModel.listSettings("host/small", 200_000, second.env)).toEqual([]);
  });
});

describe("the plan", () => {
  const loadAdvisor = (id) => LEVERS.find((lever) => lever.id === id).load.advisor(CLIENTS);
  const makeInput = ({ env }, values = {}) => ({ client: opencode, config: { ...defaultConfig(), ...values }, env });
  const converse = (threads, setup = {}, more = {}) =>
    conversationOf(threads, { provider: "anthropic", ...setup }, { client: "opencode", ...more });

  test("warming is charged for every ping, also after the last request, and spares the rewrite", async () => {
    const [advisor, repo] = [await loadAdvisor("keep_warm"), start("2.2.5", {})];
    const history = [converse(threadAt([0, 9]))];
    const proposal = advisor.propose(history, makeInput(repo)).find(({ values }) => values.warming_opencode === "10m");
    const policy = advisor.decide(makeInput(repo, proposal.values), proposal);
    const warmed = rewriteLedger(history, policy, fitAssumptions(history, "high"));
    expect(warmed[0].threads[0].asides.map(({ time }) => time)).toEqual([4, 8, 13, 17].map(at));
    // A rewrite of $0.50 becomes a read of $0.02, for four pings of about as much each.
    expect(savingOf(history, warmed)).toBeWithin(0.37, 0.4);
    expect(
      advisor.propose([converse(threadAt([0, 9]), { billing: "subscription" })], makeInput(repo))[0].needsConsent,
    ).toBe(true);
    expect(advisor.propose(history, makeInput(start("2.2.5", { warming: true })))).toEqual([]);
  });

  test("warming's realised saving charges the pings that no log has", async () => {
    const [advisor, repo] = [await loadAdvisor("keep_warm"), start("2.2.5", {})];
    const values = { warming_opencode: "10m" };
    repo.apply({ keep_warm: values });
    const kept = threadAt([0, 9]);
    kept.steps[1].tokens = { ...kept.steps[1].tokens, cacheRead: 100_000, cacheWrite: 0 };
    const [hit, missed] = [kept, threadAt([0, 9])].map((thread) =>
      advisor.estimateSaving({ before: [], after: [converse(thread)] }, makeInput(repo, values)),
    );
    expect(hit.evidence).toBe("4 inferred pings; 1 of 1 requests that followed one found the cache");
    // A rewrite of $0.50 became a read of $0.02. Each ping reads for $0.02, and adds a little.
    expect(missed.usd).toBeWithin(-0.1, -0.08);
    expect(hit.usd - missed.usd).toBeCloseTo(0.48, 2);
  });

  test("the hour's realised saving prices writes for an hour, although the log gives them as five-minute ones", async () => {
    const [advisor, repo] = [await loadAdvisor("cache_ttl"), start("2.2.5", {})];
    const values = { hour_cache_opencode: ["anthropic"] };
    repo.apply({ cache_ttl: values });
    const thread = threadAt([0, 20, 40], { lifetime: "1h" });
    for (const { tokens } of thread.steps) tokens.cacheWrite1h = 0;
    // Three writes of $0.50, against one of $0.80 and two reads of $0.02.
    expect(advisor.estimateSaving({ before: [], after: [converse(thread)] }, makeInput(repo, values)).usd).toBeCloseTo(
      0.66,
      2,
    );
  });

  test("a project's gateway blocks the hour, and another provider is offered none", async () => {
    const advisor = await loadAdvisor("cache_ttl");
    const gateway = JSON.stringify({ provider: { anthropic: { options: { baseURL: "https://gateway.example" } } } });
    const repo = start("2.2.5", {}, { "opencode.json": gateway });
    const propose = (setup, cwd) => advisor.propose([converse(threadAt([0, 20]), setup, { cwd })], makeInput(repo));
    expect(propose({}, undefined)).toMatchObject([
      { values: { hour_cache_opencode: ["anthropic"] }, obstacle: undefined },
    ]);
    expect(propose({}, repo.root)).toMatchObject([
      { obstacle: expect.stringContaining("gateway.example"), isReplaceable: false },
    ]);
    expect(propose({ provider: "openrouter" }, undefined)).toEqual([]);
  });

  test("subagents are moved only for a user of one provider, and only the built-in ones", async () => {
    const [advisor, advisorInput] = [await loadAdvisor("subagent_model"), makeInput(start("2.2.5", {}))];
    const delegate = (agent, setup) => {
      const worker = threadAt([0], { actor: "worker" });
      worker.steps[0].agent = agent;
      return converse([threadAt([0]), worker], setup);
    };
    expect(advisor.propose([delegate("explore")], advisorInput)).toMatchObject([
      { values: { subagent_model_opencode: NAME } },
    ]);
    expect(advisor.propose([delegate("mine")], advisorInput)).toEqual([]);
    expect(advisor.propose([delegate("explore"), delegate("explore", { provider: "ollama" })], advisorInput)).toEqual(
      [],
    );
  });
});
