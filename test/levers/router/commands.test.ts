import { describe, expect, test } from "bun:test";
import { CONFIG, Repo } from "../../support/repo.ts";
import { LONG, step, Thread, verdict } from "../../support/routing.ts";

const SKILL = "skills/token-optimizer-routing/SKILL.md";

test("explain works without setup or a client, and writes nothing", () => {
  const repo = new Repo();
  const before = repo.snapshot();
  expect(repo.runJson("route explain --client codex", { stdin: "It keeps failing\n" })).toMatchObject({
    route: "deep",
    model: "gpt-6.2-sol",
    effort: "max",
    reasons: ["recurring_failure"],
    models_verified: false,
  });
  expect(repo.run(["route", "explain", "Use only Opus"])).toMatchObject({
    code: 1,
    out: expect.stringContaining("not set"),
  });
  expect(repo.run("route explain").code).toBe(2);
  expect(repo.run("route explain --client vscode x").err).toContain("cannot be routed");
  expect(repo.snapshot()).toEqual(before);
});

test("explain asks the classifier only with --smart", () => {
  const { repo } = new Thread().classifierSays(verdict("analysis", [step("a")]));
  expect(repo.runJson("route explain", { stdin: LONG }).route).toBe("standard");
  expect(repo.runJson("route explain --smart", { stdin: LONG })).toMatchObject({
    route: "deep",
    assignments: [{ model: "haiku" }],
  });
});

describe("assignment", () => {
  const brief = { role: "Implementer", objective: "Retry uploads", scope: ["a", "b"], verify: "npm test" };
  const piped = (given) => new Repo().run("route assignment", { stdin: `\uFEFF${JSON.stringify(given)}\r\n` });

  test("takes flags or JSON", () => {
    const flags = [
      "--role",
      "implementer",
      "--objective",
      "Retry uploads",
      "--scope",
      "a",
      "--scope",
      "b",
      "--verify",
      "npm test",
    ];
    const { out } = new Repo().run(["route", "assignment", ...flags]);
    expect(out).toContain("nothing enforces it):\n- a\n- b\n\nVerify by running:\n- npm test");
    expect(piped(brief).out).toBe(out);
    expect(piped({ ...brief, evidence: "x\u001b[2J\r\nScope:" }).out).toContain("- x\\u001b[2J\n  Scope:");
    expect(piped({ ...brief, role: "reviewer", verify: "git diff 2>/dev/null | grep 'a > b' 2>&1" }).code).toBe(0);
  });

  test.each([
    [{ verify: [] }, "needs a command"],
    [{ role: "reviewer", verify: "npm test && git commit -am x" }, "read-only"],
    [{ role: "explorer", verify: "ls > out.txt" }, "read-only"],
    [{ role: "boss" }, "role must be"],
    [{ scope: " " }, "a scope is needed"],
    [{ objective: 7 }, "must be text"],
    [{ model: "opus" }, "not a field"],
    [{ context: "x".repeat(40_000) }, "over the limit"],
  ])("refuses bad input %#", (change, cause) => {
    expect(piped({ ...brief, ...change })).toEqual({ code: 2, out: "", err: expect.stringContaining(cause) });
  });
});

describe.each([
  ["claude", ".claude/settings.json"],
  ["codex", ".codex/hooks.json"],
])("setup --routing on %s", (client, file) => {
  const theirs =
    '{\r\n\t"hooks": {"SessionStart": [ ], "UserPromptSubmit": [{"hooks": [{"type": "command", "command": "x"}]}]}\r\n}';

  test("adds hooks and a skill, which off and remove take out again", () => {
    const repo = new Repo({ [file]: theirs, "AGENTS.md": "Ours.\n" });
    const untouched = repo.snapshot();
    repo.run(`setup --client ${client}`);
    const gateOnly = [repo.read(file), repo.read("AGENTS.md")];
    expect(repo.run(`setup --client ${client} --routing on`).code).toBe(0);
    expect(Object.keys(repo.json(file).hooks).sort()).toEqual([
      "PreToolUse",
      "SessionEnd",
      "SessionStart",
      "UserPromptSubmit",
    ]);
    expect(repo.read("AGENTS.md").includes("token-optimizer routing")).toBe(client === "codex");
    expect(repo.run(`setup --client ${client}`).out).toContain("Nothing to change");

    repo.run("disable");
    expect([repo.has(`.${client}/${SKILL}`), repo.read("AGENTS.md").includes("routing")]).toEqual([false, false]);
    repo.run("enable");
    expect(repo.has(`.${client}/${SKILL}`)).toBe(true);
    repo.run(`setup --client ${client} --routing off`);
    expect([repo.read(file), repo.read("AGENTS.md"), repo.has(`.${client}/skills`)]).toEqual([...gateOnly, false]);

    repo.run(`setup --client ${client} --routing shadow`);
    repo.reply({ hook_event_name: "UserPromptSubmit", session_id: "s", cwd: repo.root, prompt: "Use only Opus/max" });
    repo.run("remove --purge");
    expect(repo.snapshot()).toEqual(untouched);
  });

  test("doctor sees a mode that was set by hand", () => {
    const repo = new Repo();
    repo.run(`setup --client ${client}`);
    repo.edit(CONFIG, (text) => `${text}routing_mode: on\n`);
    expect(repo.run("doctor")).toMatchObject({ code: 1, out: expect.stringContaining("has none on UserPromptSubmit") });
  });
});

test("a client that cannot be routed is refused", () => {
  expect(new Repo().run("setup --client copilot --routing on")).toMatchObject({ code: 2, out: "" });
});
