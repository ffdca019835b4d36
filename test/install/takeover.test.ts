import { expect, test } from "bun:test";
import { sha256 } from "../../src/lib/text.ts";
import { CONFIG, LOG, lines, Repo } from "../support/repo.ts";

const MARKER = "# OWNERSHIP MARKER: platform-skills token-optimizer v1.41.0\n";
const SCRIPT = ".token-optimizer/optimize.sh";
const READER = ".claude/agents/platform-bulk-reader.md";
const COPILOT_HOOKS = ".github/hooks/preToolUse.json";
const THEIRS = { hooks: [{ type: "command", command: "ai-governance.sh" }] };
const OLD_LOG =
  "2026-01-01T00:00:00Z\twould_redirect\tshell_full_read\tcat\ta\t/r/a\n2026-01-01T00:00:01Z\taudit\tshell_unparsed\tcat <<E\nredirect\nE\t-\n";

function withOptimizeSh(shared = {}) {
  const owned = {
    [CONFIG]: `${MARKER}mode: redirect\nworker_model: claude-haiku-4.5\nmax_lines: 500 # tuned\n`,
    [SCRIPT]: `#!/usr/bin/env bash\n${MARKER}`,
    ".token-optimizer/probe/run-probe.sh": `#!/usr/bin/env bash\n${MARKER}`,
    [READER]: `---\n${MARKER}name: platform-bulk-reader\nmodel: claude-haiku-4.5\n---\nOld.\n`,
  };
  const ours = { hooks: [{ type: "command", command: `${SCRIPT} --mode=hook --platform=claude` }] };
  return new Repo({
    ...owned,
    ".token-optimizer/installed.sha256": Object.entries(owned)
      .map(([name, text]) => `${sha256(text)}  ${name}\n`)
      .join(""),
    ".token-optimizer/probe/fixture.json":
      '{"probe_version":1,"client_version":"2.1.358 (Claude Code)","delegation_verified":true}',
    [`.token-optimizer/state/${"a".repeat(64)}`]: "1",
    [LOG]: OLD_LOG,
    ".claude/settings.json": JSON.stringify({ hooks: { PreToolUse: [ours, THEIRS] } }, null, 2),
    ".gitignore": `dist\n${LOG}\n.token-optimizer/state/\n.token-optimizer/probe/\n!${SCRIPT}\n`,
    "big.txt": lines(600),
    ...shared,
  });
}

test("setup takes over the config, log, agent, probe record and hook entry", () => {
  const repo = withOptimizeSh().fakeClient("claude", "2.1.358 (Claude Code)");
  expect(repo.run("doctor").out).toContain("still runs optimize.sh");
  expect(repo.run("setup --client claude").code).toBe(0);
  expect(repo.has(SCRIPT)).toBe(false);
  expect(repo.read(CONFIG)).toEndWith(
    "mode: redirect\nworker_model: claude-haiku-4.5\nworker_model_claude: haiku\nmax_lines: 500 # tuned\n",
  );
  expect(repo.read(READER)).toContain("\nmodel: haiku\n");
  expect(repo.json(".claude/settings.json").hooks.PreToolUse).toEqual([
    THEIRS,
    expect.objectContaining({ matcher: expect.any(String) }),
  ]);
  expect(repo.readFile("big.txt")).toBeString();
  expect(repo.runJson("report")).toMatchObject({
    decisions: { would_redirect: 1, audit: 1, redirect: 1 },
    skipped_lines: 2,
  });
  expect(repo.run("doctor")).toMatchObject({ code: 0, out: expect.stringMatching(/delegation verified: +yes/) });
});

test.each([[["remove"]], [["setup --client claude", "remove"]]])(
  "%j leaves only the user's own things and the log",
  (commands) => {
    const repo = withOptimizeSh();
    for (const command of commands) repo.run(command);
    expect(repo.git("ls-files", "--others").trimEnd().split("\n")).toEqual([
      ".claude/settings.json",
      ".gitignore",
      ".token-optimizer/.gitignore",
      LOG,
      "big.txt",
    ]);
    expect([repo.read(".gitignore"), repo.read(LOG)]).toEqual(["dist\n", OLD_LOG]);
    expect(repo.json(".claude/settings.json")).toEqual({ hooks: { PreToolUse: [THEIRS] } });
  },
);

test("the script stays for as long as Copilot CLI, which fails closed, would run it", () => {
  const hooks = JSON.stringify({
    version: 1,
    hooks: { preToolUse: [{ type: "command", bash: `${SCRIPT} --mode=hook --platform=copilot` }] },
  });
  const repo = withOptimizeSh({ [COPILOT_HOOKS]: hooks, "settings.json": hooks });
  expect(repo.run("setup --client claude").out).toContain(`${SCRIPT} stays`);
  expect(repo.has(SCRIPT)).toBe(true);
  repo.run("setup --client copilot");
  expect(repo.has(SCRIPT)).toBe(false);
  expect(repo.read(COPILOT_HOOKS) + repo.read("settings.json")).not.toContain("optimize.sh");
});
