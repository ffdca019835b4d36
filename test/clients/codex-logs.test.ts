import { describe, expect, test } from "bun:test";
import { findRootThread } from "../../src/clients/codex/logs/threads.ts";
import { codexLogs } from "../../src/clients/codex/logs.ts";
import { codexTail } from "../../src/clients/codex/rows.ts";
import { eventsInHome, eventsOfRows, requestsIn, textsIn, usesIn } from "../support/log-events.ts";
import { Repo } from "../support/repo.ts";
import { jsonl } from "../support/transcripts.ts";

const meta = (id, more) => ({ type: "session_meta", payload: { id, ...more } });
const event = (type, more) => ({ type: "event_msg", payload: { type, ...more } });
const item = (type, more) => ({ type: "response_item", payload: { type, ...more } });
const said = (role, ...texts) => item("message", { role, content: texts.map((text) => ({ text })) });
const count = (total, last) =>
  event("token_count", {
    info: { total_token_usage: { input_tokens: total }, last_token_usage: last && { input_tokens: last } },
  });
const read = (...rows) => eventsOfRows(codexLogs, rows);
const inputsOf = (events) => requestsIn(events).map(({ tokens }) => tokens.input);
const uuidAt = (time) => `019d7e30-000${time}-7000-8000-000000000000`;

describe("token counts", () => {
  test("that repeat count once, and after a reset count again", () => {
    expect(inputsOf(read(meta("a"), count(5, 5), count(5, 5), count(12, 7), count(5, 5)))).toEqual([5, 7, 5]);
  });

  test("with only running totals count by their growth", () => {
    expect(inputsOf(read(meta("a"), count(5), count(12), count(3)))).toEqual([5, 7, 3]);
  });

  test("that are the same in unrelated threads count in each", () => {
    expect(inputsOf([...read(meta("a"), count(5, 5)), ...read(meta("b"), count(5, 5))])).toEqual([5, 5]);
  });

  test("that a fork copied count once, also in a fork of a fork", () => {
    const a = [meta("a"), count(5, 5)];
    const b = [meta("b", { forked_from_id: "a" }), ...a, count(12, 7)];
    const c = [meta("c", { forked_from_id: "b" }), ...b, count(20, 8)];
    expect(inputsOf([a, b, c].flatMap((rows) => read(...rows)))).toEqual([5, 7, 8]);
  });

  test("that a fork copied do not become its own when the parent's log is gone", () => {
    const turn = (time) => event("task_started", { turn_id: uuidAt(time) });
    const fork = meta(uuidAt(3), { forked_from_id: uuidAt(1) });
    expect(inputsOf(read(fork, meta(uuidAt(1)), turn(2), count(5, 5), turn(4), count(5, 5), count(12, 7)))).toEqual([
      7,
    ]);
  });

  test("that a fork carries over without the history are not its own", () => {
    const fork = meta("b", { forked_from_id: "a", history_base: {} });
    expect(inputsOf(read(fork, count(12, 7), said("assistant", "ok"), count(20, 8)))).toEqual([8]);
  });

  test("give the hook the size of the context", () => {
    expect(JSON.stringify(count(12, 7))).toContain(codexTail.usageMark);
    expect(codexTail.tokensOf(count(12, 7)).input).toBe(7);
  });
});

test("a compressed rollout is read unless its plain twin is there, and archived ones too", () => {
  const repo = new Repo().write({
    "~/.codex/sessions/a.jsonl": jsonl([meta("a"), count(5, 5), count(12, 7)]),
    "~/.codex/sessions/a.jsonl.zst": Bun.zstdCompressSync(jsonl([meta("stale"), count(5, 5)])),
    "~/.codex/archived_sessions/b.jsonl.zst": Bun.zstdCompressSync(jsonl([meta("b"), count(9, 9)])),
  });
  expect(inputsOf(eventsInHome(codexLogs, repo.env.HOME))).toEqual([5, 7, 9]);
});

test("an old worker's worker belongs to the user's conversation", () => {
  const worker = (id, parent_thread_id, depth) =>
    jsonl([meta(id, { source: { subagent: { thread_spawn: { parent_thread_id, depth } } } })]);
  const repo = new Repo().write({
    "~/.codex/sessions/2026/04/01/rollout-b.jsonl": worker("b", "a", 1),
    "~/.codex/sessions/2026/04/02/rollout-c.jsonl": worker("c", "b", 2),
  });
  expect(eventsInHome(codexLogs, repo.env.HOME).map(({ session }) => session)).toEqual(["a", "a"]);
});

describe("a tool's result", () => {
  const call = (name, input) => item("function_call", { name, call_id: "c", arguments: JSON.stringify(input) });
  const result = (output) => item("function_call_output", { call_id: "c", output });
  const script = item("custom_tool_call", { name: "exec", call_id: "c", input: "" });
  const ran = (command, aggregated_output) =>
    event("item_completed", { item: { type: "CommandExecution", command: ["sh", "-lc", command], aggregated_output } });
  const usesOf = (...rows) => usesIn(read(meta("a"), ...rows, count(5, 5)));

  test("comes after the request that called for it", () => {
    const kinds = read(meta("a"), said("user", "go"), call("x", {}), result("y"), count(5, 5)).map(({ kind }) => kind);
    expect(kinds).toEqual(["start", "text", "request", "text", "tool"]);
  });

  test.each([
    ["shell", { command: ["bash", "-lc", "cat a"] }, '{"output":"hi","metadata":{"exit_code":1}}'],
    ["shell_command", { command: "cat a" }, "Exit code: 1\nWall time: 0 seconds\nOutput:\nhi"],
    ["exec_command", { cmd: "cat a" }, "Chunk ID: 1\nProcess exited with code 1\nOutput:\nhi"],
  ])("from %s is a shell command's", (name, input, output) => {
    expect(usesOf(call(name, input), result(output))).toMatchObject([
      { tool: "bash", input: { command: "cat a" }, output, text: "hi", failed: true },
    ]);
  });

  test("from write_stdin belongs to the command that is still running", () => {
    const started = [call("exec_command", { cmd: "make" }), result("Process running with session ID 7\nOutput:\n")];
    expect(usesOf(...started, call("write_stdin", { session_id: 7 }), result("more"))[1].input.command).toBe("make");
  });

  test("from a script is what it printed, shared among its commands", () => {
    const rows = [script, ran("a", "x".repeat(2999)), ran("b", "y".repeat(999))];
    const uses = usesOf(...rows, result(`Script completed\nOutput:\n${"z".repeat(40)}`));
    expect(uses.map(({ input, output }) => [input.command, output.length])).toEqual([
      ["a", 30],
      ["b", 10],
    ]);
  });

  test("that a hook replaced is the hook's text alone", () => {
    const uses = usesOf(script, ran("cat a", "long"), result("Script failed\nOutput:\nScript error:\noutline"));
    expect(uses).toMatchObject([{ tool: "exec", output: "outline" }]);
  });
});

test("the prefix is split into its parts, and a prompt that opens with a tag stays a prompt", () => {
  const tools = [{ type: "namespace", name: "functions", tools: [{ name: "exec" }] }, { name: "mcp__docs" }];
  const events = read(
    meta("a", { base_instructions: { text: "base" } }),
    item("additional_tools", { tools }),
    said("developer", "<skills_instructions>\n- pdf: Reads. (file: /s/SKILL.md)\n</skills_instructions>"),
    said("user", "# AGENTS.md instructions for /repo\n\nBe brief.", "<div> is off"),
  );
  expect(textsIn(events).map(({ cause, part, name = "" }) => `${cause} ${part} ${name}`)).toEqual([
    "prefix system base_instructions",
    "prefix tool exec",
    "prefix mcp_server docs",
    "prefix system skills_instructions",
    "prefix skill pdf",
    "prefix instructions /repo/AGENTS.md",
    "prompts prompt ",
  ]);
});

test("a compaction that logs no usage leaves the request before it an ordinary one", () => {
  const events = read(meta("a"), count(5, 5), { type: "compacted", payload: { message: "" } });
  expect(requestsIn(events)[0].purpose).toBeUndefined();
});

test("a worker's worker finds the user's thread when the sessions folder is a link", () => {
  const spawned = (id, parent_thread_id, depth) =>
    meta(id, { source: { subagent: { thread_spawn: { parent_thread_id, depth } } } });
  const repo = new Repo({ "elsewhere/rollout-b.jsonl": jsonl([spawned("b", "a", 1)]) });
  repo.link("codex/sessions", repo.path("elsewhere"));
  expect(findRootThread(repo.path("codex/sessions/rollout-c.jsonl"), spawned("c", "b", 2).payload)).toBe("a");
});
