import { describe, expect, test } from "bun:test";
import { gated, lines, program } from "../support/repo.ts";

const SOURCE = program(25);
const COPILOT = { platform: "copilot", env: { COPILOT_CLI_BINARY_VERSION: "1.0.102" } };
const outlining = (files = {}) => gated("mode: outline\n", { "app.py": SOURCE, ...files });
const after = (repo, tool, input, tool_response, extra) =>
  repo.payload(tool, input, { hook_event_name: "PostToolUse", tool_response, ...extra });

function read(repo, content = SOURCE, { name = "app.py", startLine = 1, ...extra } = {}) {
  const filePath = repo.path(name);
  const payload = after(
    repo,
    "Read",
    { file_path: filePath },
    { type: "text", file: { filePath, content, startLine } },
    extra,
  );
  return repo.reply(payload)?.hookSpecificOutput.updatedToolOutput.file.content;
}

/** Runs the command, and trims its output as Claude Code does. */
function bash(repo, command, response = {}, extra = {}) {
  const printed = Bun.spawnSync(["bash", "-c", command], { cwd: repo.root }).stdout.toString();
  const stdout = printed.replace(/^(\s*\n)+/, "").trimEnd();
  const reply = repo.reply(after(repo, "Bash", { command }, { stdout, stderr: "", ...response }, extra));
  return reply?.hookSpecificOutput.updatedToolOutput.stdout;
}

describe("a file read", () => {
  test("suggests the top of a file that has imports", () => {
    const text = `"""Orders."""\nimport os\nimport json\n${SOURCE}`;
    const outline = bash(outlining({ "app.py": text }), "cat app.py");
    expect(outline).toContain("L2-3 imports os, json");
    expect(outline).toContain('"offset":1,"limit":3');
  });

  test("runs, is outlined once, and then comes whole", () => {
    const repo = outlining();
    expect(repo.reply(repo.payload("Read", { file_path: repo.path("app.py") }))).toBeUndefined();
    const outline = read(repo);
    for (const part of [
      "not the file",
      "L41-58 def step_2(order)",
      '"offset":1,"limit":18',
      "several ranges in one step",
      "platform-bulk-reader",
      "repeat",
    ]) {
      expect(outline).toContain(part);
    }
    expect(outline).not.toContain("body of");
    expect(Buffer.byteLength(outline)).toBeLessThanOrEqual(0.15 * SOURCE.length);
    expect([read(repo), bash(repo, "cat app.py")]).toEqual([undefined, undefined]);
    expect(repo.runJson("report").decisions).toEqual({ outline: 1, outline_exhausted: 2 });
    expect(repo.read(".token-optimizer/decisions.log")).not.toContain("step_");
  });

  test("is outlined from its result, not from the disk", () => {
    const outline = read(outlining({ "app.py": program(25, "secret") }), program(30, "shown"));
    expect(outline).toContain("shown_29");
    expect(outline).not.toContain("secret");
  });

  test("shows no text values, which may be secrets", () => {
    const outline = read(outlining(), `KEY = "secret-1"\ndef login(token=b'secret-2'): return "secret-3"\n${SOURCE}`);
    expect(outline).toContain("def login(token=");
    expect(outline).not.toContain("secret");
  });

  test("of a window keeps the file's line numbers, and says that it is a window", () => {
    const repo = outlining({ "app.py": program(60) });
    const outline = read(repo, program(60).split("\n").slice(105, 600).join("\n"), { startLine: 106 });
    expect(outline).toContain("L121-138 def step_6");
    expect(outline).toContain("lines 106-598 only");
  });

  test("of a long file stays within 6 KB, and says what it folded", () => {
    const outline = read(outlining(), program(900));
    expect(Buffer.byteLength(outline)).toBeLessThanOrEqual(6000);
    expect(outline).toContain("Folded");
  });

  test("with no useful outline goes through, and leaves the one hold unspent", () => {
    const repo = outlining();
    expect([read(repo, lines(600), { name: "big.txt" }), read(repo, "x = 1\n".repeat(400))]).toEqual([
      undefined,
      undefined,
    ]);
    expect(repo.log().map(([, outcome]) => outcome)).toEqual(["no_outline", "no_outline"]);
    expect(read(repo)).toBeString();
  });

  test("is left alone if it is small, a subagent's, exempt, not text, or cannot be recorded", () => {
    const repo = outlining({ "AGENTS.md": "" });
    const image = after(repo, "Read", { file_path: "a.png" }, { type: "image", file: { base64: SOURCE } });
    expect([
      read(repo, program(17)),
      read(repo, SOURCE, { agent_id: "worker" }),
      read(repo, "# A\ntext, and then some more text of the same kind\n".repeat(300), { name: "AGENTS.md" }),
      repo.reply(image),
      read(repo, SOURCE, { session_id: undefined }),
    ]).toEqual(Array(5).fill(undefined));
    expect(repo.outcomes()).toEqual(["recovery_unavailable state_write_failed"]);
  });

  test.each(["audit", "redirect", "advisory"])("is left alone in %s mode", (mode) => {
    const repo = gated(`mode: ${mode}`, { "app.py": SOURCE });
    expect([read(repo), repo.log()]).toEqual([undefined, []]);
  });

  test("gets one outline and one log line from two registrations", () => {
    const repo = outlining();
    const twice = [1, 2].map(() => read(repo, SOURCE, { tool_use_id: "same" }));
    expect(twice).toEqual([expect.any(String), undefined]);
    expect(repo.outcomes()).toEqual(["outline full_file_read"]);
  });
});

describe("a shell read", () => {
  const padded = `\n  \n\n${program(30)}`;
  test.each([
    "cat app.py",
    "cat -n app.py",
    "nl app.py",
    "head -n 500 app.py",
    "tail -n +50 app.py",
    "tail -500 app.py",
    "sed -n '62,560p' app.py",
    "nl -ba app.py | sed -n '62,560p'",
    "sed -n '62,560p' app.py | cat -n",
    "awk 'NR>=70' app.py",
  ])("by %s has true line numbers, with LF or CRLF", (command) => {
    for (const text of [padded, `\uFEFF${padded.replaceAll("\n", "\r\n").replaceAll("length", "längd")}`]) {
      expect(bash(outlining({ "app.py": text }), command)).toContain("L204-221 def step_10");
    }
  });

  test.each([
    "cat app.py small.txt",
    "echo heading; cat app.py",
    "cat app.py; ls",
    "cat app.py && touch made",
    "tac app.py",
    "sort app.py",
    "sed 's/order/item/' app.py",
    "sed -n '1,200p;241,500p' app.py",
    "grep -n . app.py",
  ])("by %s is left alone", (command) => {
    expect(bash(outlining(), command)).toBeUndefined();
  });

  test("is left alone if its output is not what the file would give, or was saved to a file", () => {
    const repo = outlining();
    expect(bash(repo, "cat app.py", { stdout: `a banner\n${SOURCE}` })).toBeUndefined();
    expect(bash(repo, "cat app.py", { persistedOutputPath: "/saved" })).toBeUndefined();
    expect(repo.outcomes()).toEqual(["no_outline lines_unknown"]);
  });

  test("is found after Claude Code has followed its cd", () => {
    const repo = outlining({ "sub/other.py": SOURCE });
    expect(bash(repo, "cd sub && cat other.py", {}, { cwd: repo.path("sub") })).toContain("L1-18 def step_0");
  });
});

test("Codex output that was cut in the middle is outlined on both sides of the cut", () => {
  const source = program(200);
  const repo = outlining({ "app.py": source });
  const cut = `${source.slice(0, 20_000)}…9000 tokens truncated…${source.slice(-20_000)}`;
  const output = `Warning: truncated output (original token count: 19000)\nTotal output lines: 4000\n\n${cut}`;
  const reply = repo.reply(after(repo, "Bash", { command: "cat app.py" }, output), { platform: "codex" });
  expect(reply).toEqual({
    decision: "block",
    reason: expect.stringMatching(/L21-38 def step_1\b.*L3981-3998 def step_199/s),
  });
  expect(reply.reason).not.toContain("step_100");
});

test("Copilot CLI's own remarks are not taken for lines of the file", () => {
  const repo = outlining();
  const send = (sessionId, toolName, toolArgs, textResultForLlm) =>
    repo.reply(
      {
        sessionId,
        timestamp: 1,
        cwd: repo.root,
        toolName,
        toolArgs,
        toolResult: { resultType: "success", textResultForLlm },
      },
      COPILOT,
    )?.modifiedResult.textResultForLlm;
  const window = SOURCE.split("\n").slice(20, 400).join("\n");
  const hint = "\ndef ste\n\n[Output truncated. Use view_range=[401, ...] to continue reading.]";
  expect(send("a", "view", { path: "app.py", view_range: [21, -1] }, window + hint)).toMatch(
    /lines 21-398 only.*L21-38/s,
  );
  const exit = (code) => `${SOURCE.trim()}\n<shellId: 0 completed with exit code ${code}>`;
  expect(send("b", "bash", { command: "cat app.py" }, exit(1))).toBeUndefined();
  expect(send("b", "bash", { command: "cat app.py" }, exit(0))).toContain("L481-498 def step_24");
});

test("explain shows the outline that the hook would give, or why there is none", () => {
  const repo = outlining();
  const explained = repo.runJson("explain app.py");
  expect(explained).toMatchObject({ decision: "outline", effective_mode: "outline" });
  expect(repo.runJson("explain app.py --client codex").reason).toContain("L41-58 def step_2");
  expect(repo.runJson("explain big.txt")).toMatchObject({ decision: "pass", rule: "unknown_format" });
  expect(repo.log()).toEqual([]);
  expect(read(repo).split("\n").slice(1)).toEqual(explained.reason.split("\n").slice(1));
});
