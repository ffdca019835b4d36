import { expect, test } from "bun:test";
import { gated, lines, Repo } from "../support/repo.ts";

test("it has optimize.sh's labels, the gate and what to change, and writes nothing", () => {
  const repo = gated();
  const before = repo.snapshot();
  const rows = repo.run("explain big.txt --offset 101 --limit 9000").out.split("\n");
  expect(Object.fromEntries(rows.map((row) => [row.slice(0, 22).trim(), row.slice(22)]))).toMatchObject({
    "path:": repo.path("big.txt"),
    "total lines:": "600",
    "requested lines:": "500",
    "requested bytes:": "20000 (measured)",
    "counts as whole file:": "yes",
    "max_lines:": "350",
    "max_bytes:": "32768",
    "default_read_limit:": "0 (platform: claude)",
    "configured mode:": "redirect",
    "effective mode:": "redirect",
    "enabled:": "true",
    "worker agent:": "platform-bulk-reader",
    "worker model:": "haiku (requested; not verified)",
    "worker budgets:": "delegations=3 retries=1 seconds=120",
    "cumulative limits:": "lines=8000 bytes=524288 (advisory)",
    "classification:": "oversized",
    "gate:": "max_lines (500 > 350)",
    "decision:": "redirect",
    "degraded:": "no",
    "what to change:": expect.stringContaining("raise max_lines to 500"),
  });
  expect(repo.snapshot()).toEqual(before);
});

test("its JSON has the fields that scripts rely on, with exact figures where the hook stops early", () => {
  expect(gated().runJson("explain huge.txt")).toMatchObject({
    classification: "oversized",
    decision: "pass",
    rule: "client_cap",
    requested_lines: 10_000,
    requested_bytes: 400_000,
    delivered_bytes: 370,
    configured_mode: "redirect",
    effective_mode: "redirect",
    degraded: false,
  });
});

test("it weighs a payload's command and caller, and an unknown size is null", () => {
  const repo = gated();
  const explain = (command, extra) =>
    repo.runJson("explain", { stdin: JSON.stringify(repo.payload("Bash", { command }, extra)) });
  expect(explain("head -400 big.txt")).toMatchObject({
    decision: "redirect",
    rule: "shell_full_read",
    requested_lines: 400,
  });
  expect(explain("cat big.txt", { agent_id: "a" })).toMatchObject({
    classification: "oversized",
    decision: "pass",
    rule: "subagent",
  });
  expect(explain("make")).toMatchObject({ decision: "pass", requested_lines: null, delivered_bytes: null });
});

test("when degraded it says pass, names the key and line, and logs nothing", () => {
  const repo = gated("mode: redirect\nmax_bytes: lots\n");
  expect(repo.runJson("explain big.txt")).toMatchObject({
    decision: "pass",
    rule: "degraded",
    degraded: true,
    problems: [{ key: "max_bytes", line: 2 }],
  });
  expect(repo.log()).toEqual([]);
});

test("with no config it classifies, and says that the hook does nothing", () => {
  expect(new Repo({ a: lines(600) }).runJson("explain a")).toMatchObject({
    classification: "oversized",
    decision: "pass",
    rule: "no_config",
  });
});

test.each([
  ["explain", "", "give a file"],
  ["explain", "{", "not a JSON object"],
  ["explain a --limit many", "", "--limit must be a whole number"],
  ["explain a b", "", "Unexpected argument"],
  ["explain a --client emacs", "", "unknown client"],
])("%s with %j on stdin is bad usage", (args, stdin, message) => {
  expect(gated().run(args, { stdin })).toEqual({ code: 2, out: "", err: expect.stringContaining(message) });
});
