import { describe, expect, test } from "bun:test";
import { appendFileSync, cpSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import * as fc from "fast-check";
import { piLogs } from "../../src/clients/pi/logs.ts";
import { listRequests } from "../../src/core/ledger.ts";
import { listLogs } from "../../src/core/logs.ts";
import { costOfRequest } from "../../src/core/prices.ts";
import { readLedger } from "../../src/ledger/read.ts";
import { spendOf } from "../../src/ledger/spend.ts";
import { sum } from "../../src/lib/statistics.ts";
import { causesOf } from "../support/ledger.ts";
import { PiSession, usageOf } from "../support/pi-logs.ts";
import { Repo } from "../support/repo.ts";

const recorded = (version) => join(import.meta.dir, "../fixtures/client-logs", `pi-${version}`);
const readHome = (HOME, env = {}) => readLedger({}, { clients: [{ id: "pi", logs: piLogs }], env: { HOME, ...env } });
const homeWith = (...sessions) => new Repo(Object.assign({}, ...sessions.map((session) => session.file())));
const ledgerOf = (...sessions) => readHome(homeWith(...sessions).home).ledger;
const requestsOf = (...sessions) => ledgerOf(...sessions).flatMap(listRequests);
const report = (repo, more = "") => JSON.parse(repo.run(`report --all-projects --json ${more}`.trim()).out);
const findCost = (ledger, cause, part) =>
  causesOf(ledger)
    .find(({ id }) => id === cause)
    ?.parts.find(({ id }) => id === part)?.cost_usd;

describe("logs that the real pi wrote", () => {
  // The figures are the scripted model's. Before 0.81 they leave out its summaries, which pi did not log.
  test.each([
    ["0.50.7", 5, 517, 1_008_000, 1017, 267],
    ["0.73.1", 13, 1415, 1_106_000, 2715, 765],
    ["0.86.1", 16, 1736, 1_127_000, 3336, 936],
    ["1.11.0", 11, 1166, 2_041_000, 2040, 562],
  ])("%s is counted as it was billed", (version, requests, input, read, write, output) => {
    const { ledger, skipped } = readHome(recorded(version));
    expect(spendOf(ledger.flatMap(listRequests))).toMatchObject({
      requests,
      input_tokens: input,
      cache_read_tokens: read,
      cache_write_tokens: write,
      output_tokens: output,
      unpriced_requests: 0,
    });
    expect(skipped).toMatchObject({ broken_rows: 0, unknown_rows: 0 });
  });

  test("our prices give pi's own costs, with one-hour writes, a ping and a summary", () => {
    const [parent, fork] = readHome(recorded("1.11.0")).ledger;
    expect(spendOf(listRequests(parent)).cost_usd).toBeCloseTo(0.2133285, 9);
    expect(spendOf(listRequests(fork)).cost_usd).toBeCloseTo(0.004752, 9);
    expect(parent.threads[0].asides.map(({ purpose }) => purpose)).toEqual(["ping", "compaction"]);
    expect([parent.setup, fork.setup]).toMatchObject([
      { provider: "anthropic", billing: "key" },
      { provider: "openai" },
    ]);
    expect(parent.threads[0].steps[0].opening.map(({ part, name }) => `${part} ${name}`)).toEqual([
      "system system",
      "instructions /home/user/project/AGENTS.md",
      ...["read", "bash", "edit", "write"].map((tool) => `tool ${tool}`),
      "prompt undefined",
    ]);
  });

  test("the example extension's subagent is a worker with its own model and context", () => {
    const workers = readHome(recorded("0.86.1")).ledger.flatMap(({ threads }) =>
      threads.filter(({ actor }) => actor === "worker"),
    );
    expect(workers).toMatchObject([{ steps: Array(2).fill({ agent: "scout", model: "claude-haiku-4-5" }) }]);
  });

  test.each(["0.73.1", "0.86.1", "1.11.0"])("%s gives the same events when its results are scanned", (version) => {
    const listEvents = (log, wantsText) => {
      const events = [];
      const emit = ({ use, ...event }) => events.push({ ...event, ...use, output: use?.output.length });
      // Only a large reading is scanned.
      piLogs.read({ ...log, size: 1e7 }, { emit, wantsText });
      return events;
    };
    for (const log of listLogs(piLogs, { HOME: recorded(version) }))
      expect(listEvents(log, false)).toEqual(listEvents(log, true));
  });

  test("a value of any other form, anywhere in a row, breaks no reading", () => {
    const [{ path }] = listLogs(piLogs, { HOME: recorded("0.86.1") }).toSorted((a, b) => b.size - a.size);
    const text = readFileSync(path, "utf8");
    const repo = new Repo();
    const damage = (place, replacement) => {
      const rows = Bun.JSONL.parse(text);
      const places = [];
      JSON.stringify(rows, function (key, value) {
        if (key) places.push([this, key]);
        return key === "parameters" ? undefined : value;
      });
      const [holder, key] = places[place % places.length];
      holder[key] = replacement;
      repo.write({ [`~/.pi/agent/sessions/x/${basename(path)}`]: rows.map((row) => JSON.stringify(row)).join("\n") });
      const { ledger } = readHome(repo.home);
      expect(sum(causesOf(ledger).map(({ share }) => share))).toBeCloseTo(1);
    };
    fc.assert(fc.property(fc.nat(), fc.jsonValue({ maxDepth: 2 }), damage), { seed: 1, numRuns: 500 });
  });

  test("an export merges to the same bill", () => {
    const repo = new Repo();
    cpSync(recorded("1.11.0"), repo.home, { recursive: true });
    repo.write({ "export.json": repo.run("report --all-projects --export").out });
    const merged = JSON.parse(repo.run("report --merge export.json --json").out);
    expect(merged.usage.by_client).toMatchObject([{ client: "pi", requests: 11, cache_read_tokens: 2_041_000 }]);
    expect(merged.usage.totals.cost_usd).toBeCloseTo(report(repo).usage.totals.cost_usd, 6);
  });
});

describe("forks", () => {
  const parent = new PiSession("parent").prompt().answer(usageOf(100)).prompt().answer(usageOf(200));
  const first = parent.fork("first").prompt().answer(usageOf(400));
  const second = first.fork("second").prompt().answer(usageOf(800));
  const inputs = (ledger) => ledger.map((one) => sum(listRequests(one).map(({ tokens }) => tokens.input)));

  test("each is billed only for its own requests, in whatever order the files were made", () => {
    expect(inputs(ledgerOf(second, first, parent))).toEqual([300, 400, 800]);
  });

  test("the earliest fork is billed for a parent whose log is gone", () => {
    expect(inputs(ledgerOf(second, first))).toEqual([700, 800]);
  });

  test("a parent that the history holds keeps its requests once its log is deleted", () => {
    const repo = homeWith(parent, first);
    expect(report(repo).usage.totals.input_tokens).toBe(700);
    rmSync(join(repo.home, Object.keys(parent.file())[0].slice(2)));
    repo.write(second.file());
    expect(report(repo).usage.totals.input_tokens).toBe(1500);
    expect(report(repo, "--conversation first")).toMatchObject({ input_tokens: 400 });
  });

  test("a log that pi upgrades from its first format, with new ids, counts once", () => {
    const old = Object.assign(new PiSession("parent"), { rows: parent.rows.map(({ id, parentId, ...row }) => row) });
    const repo = homeWith(old);
    expect(report(repo).usage.totals.input_tokens).toBe(300);
    expect(report(repo.write(parent.file())).usage.totals).toMatchObject({ requests: 2, input_tokens: 300 });
  });
});

describe("branches", () => {
  /** Reads a large file in its second turn, and then goes back to the end of its first. */
  function goBack() {
    const session = new PiSession("tree")
      .prompt()
      .call(usageOf(0, 0, 1000), "bash", { command: "ls" }, "x".repeat(4800));
    const { leaf } = session.answer(usageOf(0, 1000, 2050));
    session.prompt().call(usageOf(0, 3050, 20), "read", { path: "big.ts" }, "x".repeat(120_000));
    session.answer(usageOf(0, 3070, 50_000)).leaf = leaf;
    return session;
  }
  const goOn = (session) =>
    session
      .prompt()
      .answer(usageOf(0, 3050, 30))
      .prompt()
      .answer(usageOf(0, 3080, 30));

  test("every branch is billed, and a result stops costing once its branch is left", () => {
    const [before, after] = [ledgerOf(goBack()), ledgerOf(goOn(goBack()))];
    expect(after.flatMap(listRequests)).toHaveLength(6);
    expect(findCost(after, "tool_results", "read")).toBeCloseTo(findCost(before, "tool_results", "read"), 9);
    expect(findCost(after, "tool_results", "bash")).toBeGreaterThan(findCost(before, "tool_results", "bash"));
    expect(causesOf(after).map(({ id }) => id)).not.toContainAnyValues(["compaction", "cache_misses"]);
    expect(sum(causesOf(after).map(({ cost_usd }) => cost_usd))).toBeCloseTo(
      spendOf(listRequests(after[0])).cost_usd,
      9,
    );
  });

  test("a return to a branch that was left brings its results back", () => {
    const session = goBack();
    const left = session.rows.at(-1).id;
    const before = findCost(ledgerOf(goOn(session)), "tool_results", "read");
    session.leaf = left;
    const after = findCost(ledgerOf(session.prompt().answer(usageOf(0, 53_070, 30))), "tool_results", "read");
    expect(after - before).toBeCloseTo(50_000 * 1e-7, 4);
  });

  test("a log that grows by a branch gives the report that a first reading gives", () => {
    const session = goBack();
    const repo = homeWith(session);
    const { length } = session.text;
    report(repo);
    appendFileSync(join(repo.home, Object.keys(session.file())[0].slice(2)), goOn(session).text.slice(length));
    expect(report(repo).causes).toEqual(report(homeWith(session)).causes);
  });
});

describe("requests", () => {
  const answered = (fields, cost) =>
    requestsOf(new PiSession("s").prompt().answer(usageOf(1e5, 0, 0, 0, cost), fields))[0];

  test.each([
    ["our list wins for a model that it has", "anthropic", "claude-sonnet-5-5", { total: 9 }, 0.2],
    ["a gateway's name for it resolves", "openrouter", "anthropic/claude-sonnet-5.5", { total: 9 }, 0.2],
    [
      "the provider's own bill wins",
      "openrouter",
      "anthropic/claude-sonnet-5.5",
      { total: 9, totalFromProvider: true },
      9,
    ],
    ["pi's cost stands for an unlisted model", "openai", "a-new-model", { total: 9 }, 9],
    ["and for a host's open model", "groq", "openai/gpt-oss-120b", { total: 9 }, 9],
    ["a cost of zero is no price", "gateway", "a-new-model", {}, undefined],
    ["a local model is not billed as its maker's", "ollama", "gpt-oss-120b", {}, undefined],
  ])("%s", (_, provider, model, cost, usd) => {
    const found = costOfRequest(answered({ provider, model }, cost));
    expect(found && Number(found.toFixed(9))).toBe(usd);
  });

  test("the provider shows whether a plan pays", () => {
    const findBilling = (provider) => ledgerOf(new PiSession("s").answer(usageOf(1), { provider }))[0].setup.billing;
    const providers = ["openai-codex", "kimi-coding", "github-copilot", "anthropic"];
    expect(providers.map(findBilling)).toEqual(["subscription", "subscription", "key", "key"]);
  });

  test("a price in the config wins over pi's cost, and not over the provider's bill", () => {
    const prices = { own: { input: 10, output: 10, cache_read: 1, cache_write: 10 } };
    expect(costOfRequest(answered({ model: "own" }, { total: 9 }), prices)).toBeCloseTo(1);
    expect(costOfRequest(answered({ model: "own" }, { total: 9, totalFromProvider: true }), prices)).toBe(9);
  });

  test("the model that answered counts, unless it is only another name for the one that was asked", () => {
    expect(answered({ model: "claude-fable-5", responseModel: "claude-opus-5" }).model).toBe("claude-opus-5");
    const regional = "eu.anthropic.claude-opus-5";
    expect(answered({ model: regional, responseModel: "claude-opus-5" }).model).toBe(regional);
  });

  test("a failure that billed nothing is no request, and an abort is an interruption", () => {
    const session = new PiSession("s").prompt().answer(usageOf(0, 0, 0, 0), { stopReason: "error" });
    expect(requestsOf(session.answer(usageOf(50), { stopReason: "aborted" }))).toMatchObject([{ interrupted: true }]);
  });

  test("a summary that was cut inside a turn is two requests only if there was new history", () => {
    const split = (history) => ({
      summary: `${history}\n\n---\n\n**Turn Context (split turn):**\n\nA.`,
      usage: usageOf(9),
    });
    const session = new PiSession("s").prompt().answer(usageOf(50)).add("compaction", split("No prior history."));
    session.add("compaction", split(session.rows.at(-1).summary)).add("compaction", split("New."));
    expect(requestsOf(session).map(({ requests = 1 }) => requests)).toEqual([1, 1, 1, 2]);
  });

  test("what tools and extensions spend is billed", () => {
    const session = new PiSession("s").call(usageOf(1), "codemode", {}, "", {
      usage: usageOf(2, 0, 0, 0, { total: 3 }),
    });
    session.add("usage", { kind: "subagent", provider: "anthropic", model: "claude-haiku-4-5", usage: usageOf(4) });
    expect(requestsOf(session)).toMatchObject([
      { actor: "parent" },
      { purpose: "side", model: "unknown", billedUsd: 3 },
      { actor: "worker", model: "claude-haiku-4-5" },
    ]);
  });

  test("a subagent with a log of its own counts once, in its parent's conversation", () => {
    const child = new PiSession("child").prompt().answer(usageOf(500));
    const totals = { ...usageOf(70), cost: 0, turns: 3 };
    const results = [
      { agent: "logged", sessionFile: "session.jsonl", usage: usageOf(500) },
      { agent: "unlogged", model: "anthropic/claude-haiku-4-5", usage: totals },
    ];
    const parent = new PiSession("s").call(usageOf(1), "subagent", {}, "", {
      details: { mode: "parallel", results },
      usage: usageOf(570),
    });
    const folder = `~/.pi/agent/sessions/--work--/${parent.name}`;
    const repo = homeWith(parent).write({
      [`${folder}/run/session.jsonl`]: child.text,
      [`${folder}/events.jsonl`]: '{"type":"agent_start"}\n{"type":"agent_end"}\n',
    });
    const { ledger, skipped } = readHome(repo.home);
    expect(ledger.map((one) => listRequests(one).map(({ actor, tokens }) => `${actor} ${tokens.input}`))).toEqual([
      ["parent 1", "worker 70", "worker 500"],
    ]);
    expect(skipped.unknown_rows).toBe(0);
  });
});

describe("contexts", () => {
  const listing = (name) =>
    `<skill>\n<name>${name}</name>\n<description>Does it.</description>\n<location>/s/${name}-dir/SKILL.md</location>\n</skill>`;

  test("a later system message changes only what it names", () => {
    const sections = { preamble: "Be brief.", skills: listing("a") + listing("b") };
    const toolsAdded = [{ name: "read" }, { name: "mcp__db__get" }, { name: "mcp__db__put" }];
    const session = new PiSession("s").message("system", { sections, toolsAdded }).prompt().answer(usageOf(100));
    session.message("system", { sections: { skills: listing("a") }, toolsRemoved: [{ name: "mcp__db__put" }] });
    const [{ opening, added }] = requestsOf(session);
    const describeItems = (items) =>
      items.flatMap(({ cause, name, characters }) => (cause === "prefix" ? `${name} ${characters}` : []));
    expect(describeItems(opening)).toEqual(["system 9", "a 106", "b 106", "read 15", "db 46"]);
    expect(describeItems(added)).toEqual(["db 23", "b 0"]);
  });

  test("a skill is used by a read of its file, or by its command", () => {
    const session = new PiSession("s").message("system", { sections: { skills: listing("a") } });
    session.call(usageOf(1), "read", { path: "/s/a-dir/SKILL.md" }, "Steps.").answer(usageOf(2));
    session.prompt('<skill name="b" location="/s/b">\nSteps.\n</skill>\n\nDo it.').answer(usageOf(3));
    expect(requestsOf(session).map(({ skills }) => skills)).toEqual([undefined, ["a"], ["b"]]);
  });

  test("a reader's saved state holds no text", () => {
    const session = new PiSession("s").message("system", { sections: { preamble: "secret" } }).prompt("secret");
    session.add("compaction", { summary: "secret" }).call(usageOf(1), "bash", { command: "echo secret" }, "");
    const reader = piLogs.open("log.jsonl");
    for (const row of [session.header, ...session.rows.slice(0, -1)]) reader.read(row);
    expect(reader.save().context.pending.size).toBe(1);
    expect(Bun.inspect(reader.save(), { depth: 20 })).not.toContain("secret");
  });
});

describe("where the logs are", () => {
  const session = new PiSession("01a2d045-1da2").prompt().answer(usageOf(100));

  test("each way of moving them is followed", () => {
    const repo = new Repo({
      ...session.file("~/logs"),
      "~/logs/other.jsonl": "broken",
      ...session.file("~/a/sessions/x"),
    });
    const count = (env) => readHome(repo.home, env).ledger.length;
    expect(count()).toBe(0);
    expect(count({ PI_CODING_AGENT_DIR: join(repo.home, "a") })).toBe(1);
    expect(count({ PI_CODING_AGENT_SESSION_DIR: "~/logs" })).toBe(1);
    repo.write({ "~/.pi/agent/settings.json": '{ "sessionDir": "~/logs" }' });
    expect(readHome(repo.home)).toMatchObject({ ledger: { length: 1 }, skipped: { broken_rows: 0 } });
  });

  test("a log that lost its header is known by its name and its folder", () => {
    const repo = new Repo();
    const [[name, text]] = Object.entries(session.file(`~/.pi/agent/sessions/-${repo.root.replaceAll("/", "-")}--`));
    repo.write({ [name]: text.slice(20) });
    expect(JSON.parse(repo.run("report --json").out).usage.totals.input_tokens).toBe(100);
  });

  test("a conversation is shown with its id, its latest name and the command that resumes it", () => {
    const named = session
      .fork("01a2d045-5183")
      .add("session_info", { name: "Old" })
      .add("session_info", { name: "New name" });
    const { out } = homeWith(named).run("report --all-projects --conversation last");
    expect(out).toContain("New name");
    expect(out).toContain("pi --session 01a2d045-5183");
  });
});
