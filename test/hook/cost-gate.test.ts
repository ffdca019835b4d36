import { describe, expect, test } from "bun:test";
import { utimesSync } from "node:fs";
import { gated, lines, program } from "../support/repo.ts";

const OPUS = "claude-opus-5-6";
const FILES = { "modest.py": program(19), "large.py": program(70) };

const request = (context, more = {}) => ({
  type: "assistant",
  message: { model: OPUS, usage: { input_tokens: 10, cache_read_input_tokens: context - 10, output_tokens: 0 } },
  ...more,
});

/** The fields of a payload whose conversation has these rows. */
function conversation(repo, rows, model = OPUS) {
  repo.write({
    "~/transcript.jsonl": rows.map((row) => (typeof row === "string" ? row : JSON.stringify(row))).join("\n"),
  });
  return { model, transcript_path: `${repo.home}/transcript.jsonl` };
}

const explain = (repo, name, extra) =>
  repo.runJson("explain", { stdin: JSON.stringify(repo.payload("Read", { file_path: repo.path(name) }, extra)) });

describe("the arithmetic", () => {
  test("passes a modest read in a large context, and holds back a large one", () => {
    const repo = gated(undefined, FILES);
    const late = conversation(repo, [request(500_000)]);
    expect([repo.readFile("modest.py", {}, late), repo.readFile("large.py", {}, late)]).toEqual([
      undefined,
      expect.any(String),
    ]);
    expect(repo.readFile("modest.py", {}, conversation(repo, [request(10_000)]))).toBeString();
    expect(repo.outcomes()).toEqual(["not_worth_it cost_gate", "redirect full_file_read", "redirect full_file_read"]);
    expect(repo.log()[0][3]).toMatch(/est_saving_usd=0\.\d+ est_cost_usd=0\.\d+/);
  });

  test("gives audit mode the same verdicts", () => {
    const repo = gated("mode: audit", FILES);
    for (const name of Object.keys(FILES)) repo.readFile(name, {}, conversation(repo, [request(500_000)]));
    expect(repo.outcomes()).toEqual(["not_worth_it cost_gate", "would_redirect full_file_read"]);
  });

  test("adds up as documented", () => {
    const repo = gated("mode: outline", FILES);
    const { cost } = repo.runJson("explain large.py --model opus --context 100000");
    const carry = (5 + 42 * 0.2) / 1e6;
    expect(cost.saving_usd).toBeCloseTo(cost.tokens * carry, 8);
    expect(cost.costs.requests).toBeCloseTo((100_000 * 0.2 + 150 * 20) / 1e6 + 150 * carry, 8);
    expect(cost.costs.repeat + cost.costs.ranges).toBeCloseTo((0.25 + 0.75 * 0.33) * cost.saving_usd, 8);
    expect(cost.cost_usd).toBeCloseTo(
      Object.values(cost.costs).reduce((a, b) => a + b),
      8,
    );
    expect(repo.run("explain large.py --model opus --context 100000").out).toMatch(/so it pays.*cost_requests_left/s);
  });

  test.each([
    ["cost_gate: false", "redirect"],
    ["cost_requests_left: 2000", "redirect"],
    ["cost_extra_requests: 0", "redirect"],
    ["cost_extra_requests: 0\ncost_redirect_repeat_percent: 100", "pass"],
    [`prices: {${OPUS}: {input: 40, output: 20, cache_write: 50, cache_read: 0}}`, "redirect"],
    ["cost_extra_requests: 0\nworker_model: fable", "pass"],
  ])("follows %j", (setting, decision) => {
    const repo = gated(`mode: redirect\n${setting}`, FILES);
    expect(explain(repo, "modest.py", conversation(repo, [request(500_000)])).decision).toBe(decision);
  });

  test("leaves it to the thresholds when the model, a price or the context is unknown", () => {
    const repo = gated(undefined, FILES);
    const known = conversation(repo, [request(500_000)]);
    const verdicts = [
      { model: undefined },
      { model: "mystery-1" },
      { transcript_path: "/absent" },
      { transcript_path: repo.home },
    ]
      .map((change) => explain(repo, "modest.py", { ...known, ...change }))
      .map(({ decision, cost }) => [decision, cost.unknown]);
    expect(verdicts).toEqual(
      ["model", "price", "context size", "context size"].map((unknown) => ["redirect", unknown]),
    );
  });
});

describe("the context size", () => {
  test("is the main conversation's last, past long, foreign and half-written rows", () => {
    const repo = gated(undefined, FILES);
    const rows = [
      request(1000),
      request(123_456),
      request(7, { isSidechain: true }),
      { type: "assistant", message: { model: "<synthetic>", usage: { input_tokens: 0 } } },
      { type: "progress", data: { message: request(9) } },
      { type: "user", message: { content: "é".repeat(200_000) }, toolUseResult: { usage: { input_tokens: 5 } } },
      JSON.stringify(request(8)).slice(0, -9),
    ];
    expect(explain(repo, "large.py", conversation(repo, rows)).cost.context_tokens).toBe(123_456);
  });

  test("on Codex counts cached input once", () => {
    const repo = gated(undefined, FILES);
    const usage = { input_tokens: 200_000, cached_input_tokens: 190_000, output_tokens: 50 };
    const extra = conversation(repo, [{ type: "token_usage_record", payload: { usage } }], "gpt-6.2-sol");
    const stdin = JSON.stringify(repo.payload("Bash", { command: "cat large.py" }, extra));
    expect(repo.runJson("explain --client codex", { stdin }).cost.context_tokens).toBe(200_050);
  });
});

describe("a file that the conversation has edited passes", () => {
  test.each([
    ["Edit", (path) => ({ file_path: path })],
    ["Write", (path) => ({ file_path: path, content: "" })],
    ["edit", () => ({ path: "big.txt" })],
    ["apply_patch", () => "*** Begin Patch\r\n*** Update File: big.txt\r\n*** End Patch"],
  ])("after %s, by whatever name", (tool, input) => {
    const repo = gated().link("alias.txt", "big.txt");
    expect(repo.reply(repo.payload(tool, input(repo.path("big.txt"))))).toBeUndefined();
    expect(repo.readFile("alias.txt")).toBeUndefined();
    expect(repo.readFile("big.txt", {}, { session_id: "other" })).toBeString();
    expect(repo.outcomes()).toEqual(["not_worth_it edited_file", "redirect full_file_read"]);
  });

  test("if the transcript shows it, however far back", () => {
    const repo = gated(undefined, { "größe.txt": lines(600) });
    const item = { type: "FileChange", status: "completed", changes: { [repo.path("größe.txt")]: {} } };
    const filler = { type: "token_usage_record", payload: { usage: { input_tokens: 9 }, text: "x".repeat(90_000) } };
    const extra = conversation(repo, [{ payload: { item } }, filler, filler], "gpt-6.3-astra");
    utimesSync(repo.path("größe.txt"), new Date(), new Date(Date.now() + 1000));
    const cat = (name) => repo.hook(repo.payload("Bash", { command: `cat ${name}` }, extra), { platform: "codex" });
    expect([cat("größe.txt"), cat("big.txt")]).toEqual([undefined, expect.any(String)]);

    const content = (name) => [{ type: "tool_use", name, input: { file_path: repo.path("big.txt") } }];
    const ruleAfter = (tool) =>
      explain(repo, "big.txt", { session_id: "fork", ...conversation(repo, [{ message: { content: content(tool) } }]) })
        .rule;
    expect([ruleAfter("Edit"), ruleAfter("Read")]).toEqual(["edited_file", "full_file_read"]);
  });
});

test("holding back stops in a conversation that keeps repeating, but not in one that reads parts", () => {
  const names = ["a", "b", "c", "d"];
  const repo = gated(undefined, Object.fromEntries(names.map((name) => [name, lines(600)])));
  const heldIn = (session_id, then) =>
    names.map((name) => {
      const held = Boolean(repo.readFile(name, {}, { session_id }));
      repo.readFile(name, then, { session_id });
      return held;
    });
  expect(heldIn("repeats", {})).toEqual([true, true, true, false]);
  expect(repo.outcomes().at(-1)).toBe("not_worth_it repeated_reads");
  expect(heldIn("ranges", { limit: 400 })).toEqual([true, true, true, true]);
});
