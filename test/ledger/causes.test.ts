import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { priceConversation, priceSavings } from "../../src/core/cost.ts";
import { priceCarries, resizeContext } from "../../src/ledger/replay/resize.ts";
import { createNoteTaker } from "../../src/levers/read-gate/note-taker.ts";
import { sum } from "../../src/lib/statistics.ts";
import { assembleLedger, causesOf, partOf, request, result } from "../support/ledger.ts";
import { Repo } from "../support/repo.ts";
import { Conversation, OPUS, TIME } from "../support/transcripts.ts";

const takeGateNotes = createNoteTaker();

/** A dollar a token makes every cost a count: 10 to write, 1 to read and 50 to put out. */
const PRICE = { input: 8e6, cache_write: 10e6, cache_read: 1e6, output: 50e6 };
const prices = { [OPUS]: PRICE, "claude-sonnet-5-6": PRICE };
const text = (cause, part, tokens, more) => ({
  kind: "text",
  text: { cause, part, characters: tokens * 2.4, ...more },
});
const read = (tokens) => result("Read", { file_path: "a.go" }, "x".repeat(tokens * 2.4), "/repo");
const price = (ledger) => ledger.map((conversation) => ({ ...conversation, prices }));
const ledgerOf = (events, since) => price(assembleLedger([partOf(events)], since));
/** The innermost parts, by their path. */
const flatten = (causes, path = []) =>
  causes.flatMap(({ id, cost_usd, parts }) =>
    parts.length > 0 ? flatten(parts, [...path, id]) : [[[...path, id].join(" "), Math.round(cost_usd)]],
  );
const costsIn = (ledger) => Object.fromEntries(flatten(causesOf(ledger)));
const costs = (events, since) => costsIn(ledgerOf(events, since));

test("each text pays for its write and for every request that held it", () => {
  expect(
    costs([
      text("prompts", "prompt", 100),
      request("1", 10_100, 0, 50),
      text("agent_text", "text", 50),
      read(1000),
      request("2", 1050, 10_100, 0),
      request("3", 0, 11_150, 10),
    ]),
  ).toEqual({
    "prefix unlogged": 10_000 * 12,
    "prompts prompt": 100 * 12,
    "agent_text text": 50 * 11,
    "tool_results Read /repo/a.go": 1000 * 11,
    "output parent": 60 * 50,
  });
});

test("sizes are scaled to the measured growth, and what text cannot explain is said to be unexplained", () => {
  const grownBy = (tokens) => costs([request("1", 5000, 0, 0), read(1000), request("2", tokens, 5000, 0)]);
  expect(grownBy(1500)["tool_results Read /repo/a.go"]).toBe(15_000);
  expect(grownBy(600)["tool_results Read /repo/a.go"]).toBe(6000);
  expect(grownBy(9020)).toMatchObject({ "tool_results Read /repo/a.go": 20_200, "other unexplained": 70_000 });
});

test("thinking is carried only if the context grew by it", () => {
  const answer = [request("1", 5000, 0, 1000), text("agent_text", "text", 200)];
  expect(costs([...answer, request("2", 1000, 5000, 0)])["agent_text thinking"]).toBe(8000);
  expect(costs([...answer, request("2", 200, 5000, 0)])).not.toHaveProperty(["agent_text thinking"]);
});

test.each([
  ["idle", { minute: 6 }],
  ["unknown", { minute: 4 }],
  ["model_switch", { model: "claude-sonnet-5-6" }],
  ["prefix_changed", { minute: 6, missReason: "prefix_changed" }],
])("a miss costs what it cost above a read: %s", (reason, more) => {
  expect(costs([request("1", 5000, 0, 0), request("2", 5000, 0, 0, more)])).toEqual({
    "prefix unlogged": 5000 * 11,
    [`cache_misses ${reason}`]: 5000 * 9,
  });
});

test("a provider with no cache has no misses", () => {
  const uncached = (id) => request(id, 0, 0, 0, { input: 5000 });
  expect(costs([uncached("1"), uncached("2")])).toEqual({ "prefix unlogged": 5000 * 16 });
});

test("a compaction ends the rent of everything but the prefix", () => {
  expect(
    costs([
      request("1", 5000, 0, 0),
      read(10_000),
      request("2", 10_000, 5000, 0),
      request("3", 0, 15_000, 500, { purpose: "compaction" }),
      { kind: "compaction" },
      text("compaction", "summary", 500),
      request("4", 800, 5000, 0),
    ]),
  ).toEqual({
    "prefix unlogged": 5000 * 12,
    "tool_results Read /repo/a.go": 10_000 * 10,
    "compaction requests": 15_000 + 500 * 50,
    "compaction summary": 500 * 10,
    "compaction kept": 300 * 10,
  });
});

test("a logged prefix is split into its parts, and stating it again adds nothing", () => {
  const prefix = [text("prefix", "system", 3000, { replaces: true }), text("prefix", "tool", 1000, { replaces: true })];
  expect(costs([...prefix, request("1", 4000, 0, 0), ...prefix, read(500), request("2", 500, 4000, 0)])).toEqual({
    "prefix system": 3000 * 11,
    "prefix tool": 1000 * 11,
    "tool_results Read /repo/a.go": 500 * 10,
  });
});

test("a fork or a period pays only for its own requests, on the context that it inherited", () => {
  const original = [request("1", 5000, 0, 0), read(1000), request("2", 1000, 5000, 0)];
  const later = [...original, request("3", 0, 6000, 0, { minute: 2 })];
  const own = { "prefix unlogged": 5000, "tool_results Read /repo/a.go": 1000 };
  const [, fork] = price(assembleLedger([partOf(original), partOf(later, { session: "fork" })]));
  expect(costsIn([fork])).toEqual(own);
  expect(costs(later, Date.parse(TIME) + 1)).toEqual(own);
});

test("totals are divided by how often each text was sent", () => {
  const reply = text("agent_text", "text", 100);
  const total = request("all", 0, 2 * 5000 + 100 + 1000, 0, { purpose: "unitemised", requests: 2 });
  expect(costs([reply, read(1000), reply, total])).toEqual({
    "prefix unlogged": 10_000,
    "agent_text text": 100,
    "tool_results Read /repo/a.go": 1000,
  });
});

test("with no price there are shares and no dollars", () => {
  expect(causesOf(ledgerOf([request("1", 4000, 0, 1000, { model: "mystery" })]))).toMatchObject([
    { cost_usd: null, share: 0.5 },
    { cost_usd: null, share: 0.5 },
  ]);
});

test("a part is plain data that names programs and files, and holds no text", () => {
  const events = [
    request("1", 5000, 0, 0),
    result("Bash", { command: "cd /secret && KEY=secret /usr/bin/git log secret" }, "secret\n".repeat(900)),
    result("Bash", { command: "KEY='a secret' make" }, "secret"),
    result("Read", { file_path: "a.go" }, "secret", "/repo"),
    {
      kind: "tool",
      use: { id: "call", tool: "Agent", agent: "Explore", input: { prompt: "secret" }, output: "secret" },
    },
  ];
  const part = partOf(events, { noteTakers: { read_gate: takeGateNotes } });
  const stored = JSON.stringify(part);
  expect(stored).not.toContain("secret");
  expect(part.threads[0].steps[0].added.map(({ name }) => name)).toEqual(["git", "make", "/repo/a.go", "Explore"]);
  expect(assembleLedger([part])[0].threads).toEqual(part.threads);
  expect(JSON.stringify(part)).toBe(stored);
});

test("taking text out of a context saves what it cost to carry", () => {
  const later = [request("2", 1000, 5000, 0), request("3", 0, 6000, 0), request("4", 6000, 0, 0, { minute: 9 })];
  const [conversation] = ledgerOf([request("1", 5000, 0, 0), read(1000), ...later]);
  const [thread] = conversation.threads;
  const steps = resizeContext(thread.steps, new Map([[0, -400]]), prices);
  expect(priceCarries(thread.steps, prices)[0]).toBeCloseTo(21, 9);
  expect(priceSavings([conversation], [{ ...conversation, threads: [{ ...thread, steps }] }])[0]).toBeCloseTo(8400, 6);
});

test("whatever a log holds, the causes add up to the bill", () => {
  const count = fc.oneof(fc.constant(0), fc.nat(40_000));
  const more = fc.record(
    {
      input: count,
      model: fc.constantFrom(OPUS, "mystery"),
      purpose: fc.constantFrom("compaction", "side", "unitemised"),
      billedUsd: fc.nat(90_000),
      terms: fc.constant({ webSearches: 2 }),
      thread: fc.constant("worker"),
    },
    { requiredKeys: [] },
  );
  const event = fc.oneof(
    fc.tuple(fc.constantFrom(..."abcdefghij"), count, count, count, more).map((args) => request(...args)),
    fc
      .tuple(fc.constantFrom("prefix", "prompts", "agent_text"), fc.constant("part"), count)
      .map((args) => text(...args)),
    fc.constant({ kind: "compaction" }),
  );
  const addsUp = (events) => {
    const ledger = ledgerOf(events);
    const total = sum(causesOf(ledger).map(({ cost_usd }) => cost_usd ?? 0));
    expect(total).toBeCloseTo(priceConversation(ledger[0]), 5);
  };
  fc.assert(fc.property(fc.array(event, { maxLength: 25, size: "max" }), addsUp), { seed: 1, numRuns: 400 });
});

test("report --json has the causes of its bill", () => {
  const talk = new Conversation(new Repo(), "session").read("a.go", "x".repeat(2400)).idle(3);
  const { causes, usage } = talk.save().runJson("report");
  expect(causes.map(({ id }) => id)).toEqual(["prefix", "output", "tool_results", "agent_text"]);
  expect(sum(causes.map(({ cost_usd }) => cost_usd))).toBeCloseTo(usage.totals.cost_usd, 9);
});

test("a file in a log from Windows keeps its path", () => {
  const part = partOf([result("Read", { file_path: "D:\\app\\a.go" }, "", "D:\\app"), request("1", 1, 0, 0)], {
    cwd: "D:\\app",
  });
  expect(part.threads[0].steps[0].opening.at(-1).name).toBe("D:\\app\\a.go");
});
