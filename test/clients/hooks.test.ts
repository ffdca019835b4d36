import { describe, expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { dispatch } from "../../src/hook/dispatch.ts";
import { gated, lines } from "../support/repo.ts";

const PAYLOADS = join(import.meta.dir, "../fixtures/payloads");
const COPILOT = { COPILOT_CLI_BINARY_VERSION: "1.0.102" };
const NAMED = ["a.txt", "sub/a.txt", "sub/k.txt", "src/big.txt", "p.png", "d.pdf", "n.ipynb"];

const withLargeFiles = () => gated(undefined, Object.fromEntries(NAMED.map((name) => [name, lines(500)])));
const captured = (repo, client, name) =>
  readFileSync(join(PAYLOADS, client, name), "utf8").replaceAll('"/repo', `"${repo.root}`);
const send = (payload, platform, env = COPILOT) =>
  dispatch(typeof payload === "string" ? payload : JSON.stringify(payload), { platform }, env);

/** Every other captured payload must pass. */
const DENIED = {
  claude: ["pre-bash", "pre-read-after-cd", "pre-read-allow-large", "pre-read-in-agent-flag-session", "pre-read-whole"],
  codex: ["pre-tool-use-bash", "pre-tool-use-bash-workdir"],
  copilot: [
    "claude-format.PreToolUse.main.Bash",
    "claude-format.PreToolUse.main.Read",
    "preToolUse.main.bash",
    "preToolUse.main.view",
    "preToolUse.main.view-force",
    "preToolUse.main.view-range-to-end",
  ],
};

test.each(Object.keys(DENIED))(
  "of %s's captured payloads, only the main conversation's large reads are denied",
  async (client) => {
    const denied = [];
    for (const name of readdirSync(join(PAYLOADS, client))) {
      const repo = withLargeFiles();
      if (await send(captured(repo, client, name), client)) denied.push(name.replace(".json", ""));
    }
    expect(denied.sort()).toEqual(DENIED[client]);
  },
);

test("Codex gets no key that it does not know, and is told its own calls", async () => {
  const reply = await send(captured(withLargeFiles(), "codex", "pre-tool-use-bash.json"), "codex");
  expect(reply).toEqual({
    hookSpecificOutput: {
      hookEventName: "PreToolUse",
      permissionDecision: "deny",
      permissionDecisionReason: expect.stringMatching(
        /exec_command.*sed -n '1,200p'.*spawn_agent.*"fork_turns":"none".*wait_agent/s,
      ),
    },
  });
});

describe("Copilot CLI", () => {
  const view = (repo, toolArgs) => ({
    sessionId: "s",
    timestamp: ++repo.calls,
    cwd: repo.root,
    toolName: "view",
    toolArgs,
  });

  test("is recognised through Claude Code's entry, and gets both forms of reply", async () => {
    const reply = await send(
      captured(withLargeFiles(), "copilot", "claude-format.PreToolUse.main.Read.json"),
      "claude",
    );
    expect(reply).toMatchObject({ permissionDecision: "deny", hookSpecificOutput: { permissionDecision: "deny" } });
    expect(reply.permissionDecisionReason).toMatch(/"view_range":\[1,200\].*task\(/s);
  });

  test("makes one log line of a call that comes in both formats", async () => {
    const repo = withLargeFiles();
    await send(captured(repo, "copilot", "preToolUse.main.view.json"), "copilot", {});
    await send(captured(repo, "copilot", "claude-format.PreToolUse.main.Read.json"), "claude", {});
    expect(repo.outcomes()).toEqual(["would_redirect full_file_read"]);
  });

  test("may give its arguments as a JSON string", async () => {
    expect(await send(view(withLargeFiles(), '{"path":"a.txt"}'), "copilot")).toBeDefined();
  });

  test.each([
    ["1.0.102", true],
    ["1.1.0-2", true],
    ["1.0.59", false],
    ["unknown", false],
    [undefined, false],
  ])("at version %p redirects: %p", async (version, redirects) => {
    const reply = await send(view(withLargeFiles(), { path: "a.txt" }), "copilot", {
      COPILOT_CLI_BINARY_VERSION: version,
    });
    expect(Boolean(reply)).toBe(redirects);
  });
});

test("VS Code is recognised through either entry and only audited, and its edits are ignored", async () => {
  const repo = gated();
  const call = (tool, input) => repo.payload(tool, input, { timestamp: "2026-01-01T00:00:00Z" });
  const filePath = repo.path("big.txt");
  expect(await send(call("replace_string_in_file", { filePath }), "copilot")).toBeUndefined();
  expect(repo.has(".token-optimizer/state")).toBe(false);
  expect(await send(call("read_file", { filePath, startLine: 1, endLine: 600 }), "copilot")).toBeUndefined();
  expect(await send(call("run_in_terminal", { command: "cat big.txt" }), "claude")).toBeUndefined();
  expect(repo.log().map(([, outcome, , detail]) => [outcome, detail.match(/client=\S+/)[0]])).toEqual(
    Array(2).fill(["would_redirect", "client=vscode"]),
  );
});

describe("what is asked for and what is delivered", () => {
  const repo = gated(undefined, { "150k.txt": lines(1500, 100), "30k.txt": lines(750), "31k.txt": lines(775) });
  test.each([
    ["claude", "Read", { file_path: "150k.txt" }, 1500, expect.closeTo(100_000, -4), "redirect"],
    ["claude", "Read", { file_path: "150k.txt", offset: 10 }, 1491, 370, "pass"],
    ["claude", "Read", { file_path: "150k.txt", limit: 1400 }, 1400, 370, "pass"],
    ["claude", "Read", { file_path: "huge.txt", offset: 9000 }, 1001, 370, "pass"],
    ["claude", "Read", { file_path: "huge.txt", limit: 500 }, 500, 20_000, "redirect"],
    ["claude", "Bash", { command: "cat 30k.txt" }, 750, 30_000, "redirect"],
    ["claude", "Bash", { command: "cat 31k.txt" }, 775, 2200, "pass"],
    ["claude", "Bash", { command: "cat 30k.txt absent" }, 750, 10_000, "pass"],
    ["claude", "Bash", { command: "cat 30k.txt", run_in_background: true }, 750, 0, "pass"],
    ["copilot", "view", { path: "big.txt" }, 600, 148, "pass"],
    ["copilot", "view", { path: "big.txt", view_range: [11] }, 590, 20_480, "redirect"],
    ["copilot", "view", { path: "big.txt", view_range: [591, 9999] }, 10, 400, "pass"],
    ["copilot", "view", { path: "big.txt", view_range: [500, 1] }, 0, 0, "pass"],
    ["copilot", "view", { path: "150k.txt", view_range: [1, -1] }, 1500, 20_480, "pass"],
    ["copilot", "view", { path: "huge.txt", forceReadLargeFiles: true }, 10_000, 400_000, "redirect"],
    ["copilot", "bash", { command: "cat big.txt" }, 600, 800, "pass"],
    ["vscode", "read_file", { filePath: "huge.txt" }, 10_000, 80_000, "audit"],
    ["vscode", "read_file", { filePath: "huge.txt", startLine: 1, endLine: 3000 }, 3000, 120_000, "audit"],
    ["vscode", "read_file", { filePath: "huge.txt", offset: 5, limit: 10 }, 10, 400, "pass"],
    ["codex", "Bash", { command: "cat huge.txt" }, 10_000, 40_000, "redirect"],
  ])("%s %s %j", (client, tool, input, requested_lines, delivered_bytes, decision) => {
    const stdin = JSON.stringify(repo.payload(tool, input));
    expect(repo.runJson(`explain --client ${client}`, { stdin, env: COPILOT })).toMatchObject({
      requested_lines,
      delivered_bytes,
      decision,
    });
  });

  test("follows the client's variables", () => {
    const stdin = JSON.stringify(repo.payload("Bash", { command: "cat 31k.txt" }));
    expect(repo.runJson("explain", { stdin, env: { BASH_MAX_OUTPUT_LENGTH: "50000" } }).decision).toBe("redirect");
  });
});
