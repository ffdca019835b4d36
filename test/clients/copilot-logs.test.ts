import { expect, test } from "bun:test";
import { copilotLogs } from "../../src/clients/copilot/logs.ts";
import { eventsInHome, eventsOfRows, requestsIn, textsIn } from "../support/log-events.ts";
import { Repo } from "../support/repo.ts";
import { jsonl } from "../support/transcripts.ts";

const row = (type, data = {}, more = {}) => ({ type, data, ...more });
const metrics = (count, inputTokens, totalNanoAiu) => ({
  modelMetrics: { m: { requests: { count }, usage: { inputTokens }, totalNanoAiu } },
});
const run = (replies, shutdown) => [
  ...Array(replies).fill(row("assistant.message")),
  row("session.shutdown", shutdown),
];
const read = (...rows) => eventsOfRows(copilotLogs, [row("session.start", { selectedModel: "m" }), ...rows]);
const figuresOf = (...rows) =>
  requestsIn(read(...rows)).map(({ requests, tokens, billedUsd }) => [requests, tokens.input, billedUsd]);

test.each([
  ["go on from the last run", metrics(5, 400, 3e11)],
  ["start again, even if they pass the last run's", metrics(3, 300, 2e11)],
])("totals that %s count once", (_, second) => {
  expect(figuresOf(...run(2, metrics(2, 100, 1e11)), ...run(3, second))).toEqual([
    [2, 100, 1],
    [3, 300, 2],
  ]);
});

test("a conversation that a newer version resumed counts both runs, with the second's charge", () => {
  const record = row("session.usage_record", { usage: { model: "m", inputTokens: 50 } });
  expect(figuresOf(...run(2, metrics(2, 100, 1e11)), record, ...run(1, metrics(3, 150, 1.5e11)))).toEqual([
    [2, 100, 1],
    [undefined, 50, 0.5],
  ]);
});

test("a charge of zero, as with the user's own provider, leaves the tokens to be priced", () => {
  expect(figuresOf(...run(1, metrics(1, 100, 0)))).toEqual([[1, 100, undefined]]);
});

test("a subagent's share of the totals is a worker's", () => {
  const started = row("subagent.started", { agentName: "explore", toolCallId: "c" }, { agentId: "w" });
  const shutdown = { ...metrics(3, 100), agentMetrics: { main: metrics(2, 70), w: metrics(1, 30) } };
  expect(requestsIn(read(started, ...run(3, shutdown)))).toMatchObject([
    { actor: "parent", purpose: "unitemised", tokens: { input: 70 } },
    { actor: "worker", agent: "explore", startedBy: "c", thread: "w", tokens: { input: 30 } },
  ]);
});

test("an early compaction row is the conversation's model's, and comes before the compaction", () => {
  const events = read(row("session.compaction_complete", { compactionTokensUsed: { input: 9, cachedInput: 5 } }));
  expect(events.slice(-2)).toMatchObject([
    { record: { model: "m", purpose: "compaction", tokens: { input: 4, cacheRead: 5 } } },
    { kind: "compaction" },
  ]);
});

test("a subagent's system message is split into its parts, in its own context", () => {
  const content = "Hi.<skill>\n<name>pdf</name></skill><custom_instruction>Be brief.</custom_instruction>";
  const events = read(row("system.message", { content }, { agentId: "w" })).slice(2);
  expect(events.map(({ thread }) => thread)).toEqual(["w", "w", "w"]);
  expect(textsIn(events).map(({ part, characters }) => [part, characters])).toEqual([
    ["system", 3],
    ["instructions", 50],
    ["skill", 32],
  ]);
});

test("a log with no folder of its own is named by its file", () => {
  const repo = new Repo().write({ "~/.copilot/session-state/old.jsonl": jsonl([row("session.start")]) });
  expect(eventsInHome(copilotLogs, repo.env.HOME)[0]).toMatchObject({ kind: "start", session: "old" });
});
