import { describe, expect, test } from "bun:test";
import { CONFIG, gated, lines, Repo } from "../support/repo.ts";

describe("redirect", () => {
  test("denies a file once, by whatever name or tool, and again in another conversation", () => {
    const repo = gated().link("alias.txt", "big.txt");
    expect(repo.readFile("big.txt")).toBeString();
    expect([repo.readFile("big.txt"), repo.readFile("alias.txt"), repo.bash("cat big.txt")]).toEqual([
      undefined,
      undefined,
      undefined,
    ]);
    expect(repo.readFile("big.txt", {}, { session_id: "other" })).toBeString();
    expect(repo.outcomes()).toEqual([
      "redirect full_file_read",
      ...Array(3).fill("redirect_exhausted recovery_bound"),
      "redirect full_file_read",
    ]);
  });

  test("gives the size, the next calls, the contract and the repeat, and no content", () => {
    const repo = gated("mode: redirect\nworker_model: cheap-one\nsummary_words: 77", {
      "big.txt": "SECRET\n".repeat(600),
    });
    const reason = repo.readFile("big.txt");
    const [ranged, worker] = [...reason.matchAll(/(?:Read|Agent)\((\{.*?\})\)/g)].map(([, json]) => JSON.parse(json));
    expect(ranged).toEqual({ file_path: repo.path("big.txt"), offset: 1, limit: 200 });
    expect(worker).toMatchObject({ subagent_type: "platform-bulk-reader", run_in_background: false });
    for (const part of [
      "600 lines, 4200 bytes",
      "cheap-one",
      "77 words",
      "complete, partial or blocked",
      "3 delegations",
      "1 retry",
      "120 seconds",
      "repeat the same call",
    ]) {
      expect(reason).toContain(part);
    }
    expect(reason).not.toContain("SECRET");
    expect(reason.length).toBeLessThan(1200);
  });

  test("suggests a range that itself passes, or bytes where one line is too long", () => {
    const repo = gated(undefined, { "wide.csv": lines(100, 900), "min.js": "x".repeat(50_000) });
    expect(repo.readFile("wide.csv", { offset: 20 })).toContain('"offset":20,"limit":36}');
    expect(repo.readFile("min.js")).toContain("head -c 4000");
  });

  test("holds back a shell read of several files, and none of them again", () => {
    const repo = gated(undefined, { "other.txt": lines(400, 10) });
    expect(repo.bash("cat small.txt big.txt")).toContain("2 files: 640 lines");
    expect(repo.bash("cat big.txt other.txt")).toBeUndefined();
    expect(repo.bash("cat other.txt")).toBeString();
  });

  test("never holds back a command that does more than read, or a search", () => {
    const repo = gated();
    expect(repo.bash("cat big.txt && touch done")).toBeUndefined();
    expect(
      repo.hook(repo.payload("Grep", { pattern: "x", output_mode: "content", head_limit: 50, "-C": 3 })),
    ).toBeUndefined();
    expect(repo.outcomes()).toEqual(["audit shell_side_effects", "audit search_head_limit"]);
    expect(repo.has("done")).toBe(false);
  });

  test("passes what the client would cap, and logs the delivered size", () => {
    const repo = gated();
    expect([repo.readFile("huge.txt"), repo.bash("cat huge.txt")]).toEqual([undefined, undefined]);
    expect(repo.outcomes()).toEqual(["capped client_cap", "capped client_cap"]);
    expect(repo.log()[0][3]).toContain("bytes=400000 delivered_bytes=370");
    expect(repo.readFile("huge.txt", { allow_large: true })).toContain("400000 bytes");
  });

  test.each([
    { agent_id: "a", agent_type: "Explore" },
    { agent_id: "a", agent_type: "fork" },
    { agent_id: "a", agent_type: "plugin:worker" },
    { agent_type: "platform-skills:platform-bulk-reader" },
    { agent_type: "my-reader" },
    { agent_type: "reviewer" },
  ])("passes a read by %j, and leaves the parent's denial unspent", (caller) => {
    const repo = gated("mode: redirect\nworker_agent: my-reader\nexempt_agent_types: [reviewer, platform-bulk-reader]");
    expect(repo.readFile("big.txt", {}, caller)).toBeUndefined();
    expect(repo.log()).toEqual([]);
    expect(repo.readFile("big.txt", {}, { agent_type: "boss" })).toContain("my-reader");
  });

  test("passes instruction files at any depth and in any letter case, inside the repository or not", () => {
    const names = [
      "CLAUDE.md",
      "a/b/agents.md",
      ".claude/skills/x/SKILL.md",
      ".claude/rules/go.md",
      "../home/.claude/skills/y/SKILL.md",
    ];
    const repo = gated(undefined, Object.fromEntries(names.map((name) => [name, lines(600)])));
    for (const name of names) expect(repo.readFile(name)).toBeUndefined();
    expect(repo.bash("cat CLAUDE.md")).toBeUndefined();
  });

  test.each([
    ["*.lock", true],
    ["docs/", true],
    ["/docs/*/*.lock", true],
    ["./docs/**", true],
    ["api/*.lock", false],
    ["*.md", false],
  ])("with exempt_paths %s, docs/api/a.lock passes: %p", (glob, passes) => {
    const repo = gated(`mode: redirect\nexempt_paths: ["${glob}"]`, { "docs/api/a.lock": lines(600) });
    expect(repo.readFile("docs/api/a.lock") === undefined).toBe(passes);
  });

  test("decides the same after cd, even out of the repository", () => {
    const repo = gated(undefined, { "sub/": "", "other.txt": lines(600) });
    expect(repo.bash("cat ../big.txt", { cwd: repo.path("sub") })).toBeString();
    const away = repo.payload("Read", { file_path: repo.path("other.txt") }, { cwd: repo.home });
    expect(repo.hook(away, { env: { CLAUDE_PROJECT_DIR: repo.root } })).toBeString();
  });
});

test.each([
  ["mode: audit", ["would_redirect full_file_read", "would_redirect shell_full_read"]],
  ["", ["would_redirect full_file_read", "would_redirect shell_full_read"]],
  ["mode: advisory", []],
  ["mode: off", []],
  ["mode: redirect\nenabled: false\nmax_lines: 0", []],
  ["mode: redirect\nmax_lines: 0", ["degraded optimizer_unavailable", "degraded optimizer_unavailable"]],
  ["mode: redirect\nversion: 2", ["degraded optimizer_unavailable", "degraded optimizer_unavailable"]],
  ["mode: redirect\nenabled: [", ["degraded optimizer_unavailable", "degraded optimizer_unavailable"]],
])("with %j nothing is denied", (config, outcomes) => {
  const repo = gated(config);
  expect([repo.readFile("big.txt"), repo.bash("cat big.txt")]).toEqual([undefined, undefined]);
  expect(repo.outcomes()).toEqual(outcomes);
});

test("TOKEN_OPTIMIZER_MODE=off, --platform=none and a missing config write nothing", () => {
  for (const [repo, options] of [
    [gated(), { env: { TOKEN_OPTIMIZER_MODE: "Off" } }],
    [gated(), { platform: "none" }],
    [new Repo({ "big.txt": lines(600), ".token-optimizer/": "" }), {}],
  ]) {
    const before = repo.snapshot();
    expect(repo.hook(repo.payload("Read", { file_path: "big.txt" }), options)).toBeUndefined();
    expect(repo.snapshot()).toEqual(before);
  }
});

test("an unknown platform audits", () => {
  const repo = gated();
  expect(repo.hook(repo.payload("Read", { file_path: "big.txt" }), { platform: "new" })).toBeUndefined();
  expect(repo.outcomes()).toEqual(["would_redirect full_file_read"]);
});

test("cumulative limits count only what was delivered, and never deny", () => {
  const repo = gated("mode: redirect\ncumulative_lines: 650");
  repo.readFile("big.txt");
  repo.readFile("big.txt", {}, { agent_id: "worker" });
  repo.readFile("big.txt");
  repo.bash("cat huge.txt | head -20");
  expect(repo.outcomes()).not.toContain("cumulative_exceeded cumulative_discovery");
  expect(repo.readFile("small.txt")).toBeUndefined();
  expect(repo.log().at(-1).slice(1, 4)).toEqual([
    "cumulative_exceeded",
    "cumulative_discovery",
    expect.stringMatching(/^lines=660 bytes=26400 /),
  ]);
  repo.write({ [CONFIG]: "mode: advisory\ncumulative_bytes: 1" }).readFile("big.txt", {}, { session_id: "other" });
  expect(repo.log().at(-1)[3]).toStartWith("lines=600 bytes=24000 ");
});
