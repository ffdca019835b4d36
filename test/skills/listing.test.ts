import { expect, test } from "bun:test";
import { ANSWERS, answers, described, installPlugins, listingOf, pathOf, USER_ANSWERS, withSkills } from "./support.ts";

const NO_BUILTINS = { [ANSWERS]: answers({ builtins: [] }) };

test("one bad skill never stops a scan, and each is named with its cause", () => {
  const repo = withSkills(
    {
      good: described("fine"),
      huge: described("x", "y".repeat(1_000_001)),
      "a/nested": described("x"),
      both: described("project"),
    },
    {
      ".claude/skills/lower/skill.md": "x",
      ".claude/skills/folder/SKILL.md/": "",
      [`~/${pathOf("both")}`]: described("user"),
    },
  );
  repo.link(".claude/skills/dangling", "nowhere").link(".claude/commands/loop", ".");
  const { skills, not_loaded } = repo.runJson("skills scan");
  // A disk that ignores letter case, as macOS's does, lets the client find that file too.
  const ignoresCase = repo.has(".claude/skills/lower/SKILL.md");
  const loaded = ["both user", "good project", ...(ignoresCase ? ["lower project"] : [])];
  expect(skills.map(({ name, source }) => `${name} ${source}`).sort()).toEqual(loaded);
  expect(Object.fromEntries(not_loaded.map(({ path, why }) => [path.split("/")[2], why]))).toEqual({
    a: expect.stringContaining("nested"),
    both: "it is shadowed by the user skill ~/.claude/skills/both/SKILL.md",
    dangling: expect.stringContaining("leads nowhere"),
    folder: "it is not a regular file",
    huge: expect.stringContaining("over the limit"),
    lower: ignoresCase ? undefined : expect.stringContaining("letter case"),
  });
});

test("a path may be a file, a skill or a whole collection, and namesakes stay", () => {
  const repo = withSkills(
    { installed: described("x") },
    {
      "lib/one/a/SKILL.md": described("1"),
      "lib/two/a/skill.md": described("2"),
      "lib/two/.claude/commands/git/go.md": described("3"),
      "lib/node_modules/b/SKILL.md": described("4"),
    },
  );
  expect(listingOf(repo, "lib")).toEqual(["- a: 1", "- a: 2", "- git:go: 3"]);
  expect(listingOf(repo, "lib/one/a lib/one/a/SKILL.md")).toEqual(["- a: 1"]);
  expect(repo.run("skills scan nowhere")).toMatchObject({
    code: 1,
    err: expect.stringContaining("nowhere does not exist"),
  });
});

test("a project can switch a user's plugin off, and an unknown plugin is reported", () => {
  const repo = withSkills(
    {},
    {
      "~/.claude/settings.json": JSON.stringify({ enabledPlugins: { "a@shop": true, "b@shop": true, "c@lost": true } }),
      ".claude/settings.local.json": JSON.stringify({ enabledPlugins: { "b@shop": false } }),
    },
  );
  installPlugins(repo, { a: { "skills/s/SKILL.md": described("x") }, b: { "skills/s/SKILL.md": described("y") } });
  expect(repo.runJson("skills budget")).toMatchObject({
    listing: "- a:s: x",
    not_loaded: [{ why: expect.stringContaining("c@lost") }],
  });
});

test("a settings file that the client would ignore is ignored, and said to be", () => {
  for (const text of ['{"skillOverrides":{"a":"off"},}', '{"skillOverrides":{"a":"off","b":"OFF"}}']) {
    const { listing, not_loaded } = withSkills({ a: described("x") }, { ".claude/settings.json": text }).runJson(
      "skills budget",
    );
    expect(listing).toBe("- a: x");
    expect(not_loaded).toEqual([
      { path: ".claude/settings.json", why: expect.stringContaining("ignores this whole file") },
    ]);
  }
});

test("a listing fits to the character, and a small entry fits after a large one is refused", () => {
  const repo = withSkills({ a: described("x".repeat(50)), b: described("y".repeat(10)) }, NO_BUILTINS);
  const whole = "- a: ".length + 50 + "\n- b: ".length + 10;
  expect(repo.run(`skills budget --strict --budget-chars ${whole}`).code).toBe(0);
  expect(repo.run(`skills budget --strict --budget-chars ${whole - 1}`).code).toBe(1);
  expect(repo.run(`skills budget --budget-chars ${whole - 1}`).code).toBe(0);
  expect(listingOf(repo, `--budget-chars ${whole - 1}`)[1]).toBe("- b");
  expect(listingOf(repo, "--budget-chars 30")).toEqual(["- a", `- b: ${"y".repeat(10)}`]);
});

test("recent use outranks much old use", () => {
  const used = (usageCount, days) => ({ usageCount, lastUsedAt: Date.now() - days * 86_400_000 });
  const repo = withSkills(
    { never: described("0123456789"), old: described("0123456789"), recent: described("0123456789") },
    { ...NO_BUILTINS, "~/.claude.json": JSON.stringify({ skillUsage: { old: used(20, 100), recent: used(5, 7) } }) },
  );
  expect(repo.runJson("skills budget --budget-chars 40").demoted).toEqual(["never", "old"]);
});

test("each source of the budget beats the one before", () => {
  const repo = withSkills({});
  const budget = (flags = "", env = {}) => repo.runJson(`skills budget --model haiku${flags}`, { env }).budget_chars;
  expect(budget()).toBe(30_000);
  repo.write({ [ANSWERS]: answers({ defaults: { budget_fraction: 0.02 } }) });
  expect(budget()).toBe(60_000);
  repo.write({ [USER_ANSWERS]: answers({ budget_fraction: 0.03 }) });
  expect(budget()).toBe(90_000);
  repo.write({ [ANSWERS]: answers({ budget_chars: 7 }) });
  expect(budget()).toBe(7);
  expect(budget(" --no-config")).toBe(30_000);
  repo.write({ "~/.claude/settings.json": '{"skillListingBudgetFraction":0.05}' });
  expect(budget()).toBe(150_000);
  repo.write({ ".claude/settings.json": '\uFEFF{"skillListingBudgetFraction":0.1}\r\n' });
  expect(budget()).toBe(300_000);
  expect(budget("", { SLASH_COMMAND_TOOL_CHAR_BUDGET: "11" })).toBe(11);
  expect(budget(" --budget-chars 12", { SLASH_COMMAND_TOOL_CHAR_BUDGET: "11" })).toBe(12);
});

test("the built-ins' share is labelled as assumed, and follows the settings", () => {
  const repo = withSkills({});
  expect(repo.runJson("skills budget")).toMatchObject({ builtin_chars: 6450, builtin_basis: "estimated" });
  expect(repo.run("skills budget").out).toContain("~6,450, assumed to be as in Claude Code 2.1.358");
  repo.write({ ".claude/settings.json": '{"disableBundledSkills":true}' });
  expect(repo.runJson("skills budget").builtin_chars).toBe(275);
});
