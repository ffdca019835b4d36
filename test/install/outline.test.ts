import { expect, test } from "bun:test";
import { remove, setup } from "../support/install.ts";
import { CONFIG, Repo } from "../support/repo.ts";

const FILES = [".claude/settings.json", ".github/hooks/preToolUse.json", ".codex/hooks.json"];
const events = (repo) => FILES.map((file) => Object.keys(repo.json(file).hooks).join().toLowerCase());

test("the post-tool entry is there only in outline mode, for every client", () => {
  const repo = setup(setup(setup(new Repo(), "claude"), "copilot-cli"), "codex");
  const before = FILES.map(repo.read);
  expect(events(repo)).toEqual(Array(3).fill("pretooluse"));
  expect(events(setup(repo, "claude", { mode: "outline" }))).toEqual(Array(3).fill("pretooluse,posttooluse"));
  expect(FILES.map(setup(repo, "codex", { mode: "redirect" }).read)).toEqual(before);
});

test("empty lists of the user's come back", () => {
  const settings = '{"hooks": {"PreToolUse": [ ], "PostToolUse": [\n]}}';
  const repo = setup(new Repo({ [FILES[0]]: settings }), "claude", { mode: "outline" });
  expect(remove(repo).read(FILES[0])).toBe(settings);
});

test("without a probe, setup writes audit", () => {
  const repo = new Repo();
  expect(repo.run("setup --client claude --mode outline").out).toContain("audit, not outline");
  expect(repo.json(FILES[0]).hooks.PostToolUse).toBeUndefined();
});

test("doctor finds a mode that was set by hand, and another hook on results", () => {
  const theirs = { hooks: { PostToolUse: [{ matcher: "Read", hooks: [{ type: "command", command: "redact" }] }] } };
  const repo = setup(new Repo({ [FILES[0]]: JSON.stringify(theirs) }), "claude");
  repo.edit(CONFIG, (text) => text.replace("mode: audit", "mode: outline"));
  expect(repo.run("doctor")).toMatchObject({ code: 1, out: expect.stringContaining("so nothing is outlined") });
  expect(setup(repo, "claude").run("doctor")).toMatchObject({
    code: 0,
    out: expect.stringMatching(/redirect .*settings.json may have a hook that masks/),
  });
});

test("setup widens the matcher of 0.1.0, and leaves one that the user wrote", () => {
  const repo = setup(new Repo(), "claude");
  const current = repo.read(FILES[0]);
  repo.write({ [FILES[0]]: current.replace(/"Read\|.*?"/, '"Read|Bash|Grep|Glob"') });
  expect(repo.run("doctor").out).toContain("matcher of an earlier release");
  expect(setup(repo, "claude").read(FILES[0])).toBe(current);
  const own = current.replace(/"Read\|.*?"/, '"Read"');
  expect(setup(repo.write({ [FILES[0]]: own }), "claude").read(FILES[0])).toBe(own);
});
