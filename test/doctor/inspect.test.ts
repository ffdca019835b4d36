import { expect, test } from "bun:test";
import { setup } from "../support/install.ts";
import { lines, Repo } from "../support/repo.ts";

const flat = (command) => JSON.stringify({ hooks: { preToolUse: [{ bash: command }] } });

function busy() {
  const repo = new Repo({
    ...Object.fromEntries(Array.from({ length: 12 }, (_, n) => [`src/f ${n}.ts`, lines(1000 + n)])),
    "logo.bin": `\0${lines(9000)}`,
    ".github/hooks/governance.json": flat("./ai-governance.sh\u001b[2J"),
    ".github/hooks/broken.json": "{",
    "settings.json": flat("old"),
    "~/.copilot/config.json": `// comment\n${flat("older")}`,
    "~/.claude/agents/helper.md": "---\nname: helper\ndescription: Ready: yes\nmodel: sonnet\n---\n",
    "~/.codex/config.toml": '[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ntype = "command"\ncommand = "notify"\n',
  }).fakeClient("claude", "2.1.358 (Claude Code)");
  repo.git("add", ".");
  repo.env.PATH += ":/usr/bin:/bin";
  return setup(setup(repo, "claude"), "copilot-cli");
}

test("it finds clients, agents, live and dead hooks, duplicates and large files, and changes nothing", () => {
  const repo = busy();
  const before = repo.snapshot();
  const found = repo.runJson("inspect");
  expect(found.clients[0]).toMatchObject({ client: "claude", version: "2.1.358" });
  expect(found.agents).toContainEqual(expect.objectContaining({ name: "helper", model: "sonnet", ours: false }));
  expect(
    Object.fromEntries(found.hooks.map(({ path, dead }) => [path.replace(repo.home, "~"), Boolean(dead)])),
  ).toEqual({
    ".claude/settings.json": false,
    ".github/hooks/broken.json": true,
    ".github/hooks/governance.json": false,
    ".github/hooks/preToolUse.json": false,
    "settings.json": true,
    "~/.copilot/config.json": true,
    "~/.codex/config.toml": false,
  });
  expect(found.duplicates[0]).toContain("Copilot CLI loads the hook 2 times");
  expect(found.notes).toEqual([expect.stringContaining("The two compose")]);
  expect(found.largest_files).toHaveLength(10);
  expect(found.largest_files[0]).toEqual({ path: "src/f 11.ts", bytes: 40_440, lines: 1011 });
  expect(repo.snapshot()).toEqual(before);
});

test("the text ends in the summary, and a command cannot drive the terminal", () => {
  const { out } = busy().run("inspect");
  expect(out).toMatch(
    /client: +claude.*\nversion: +2\.1\.358.*\nagents found: 4 .*\nhooks found: +6 .*\nconfig: +present \(enabled: true, mode: audit\)/,
  );
  expect(out).not.toContain("\u001b");
});

test("it works with no git and no config", () => {
  expect(new Repo().runJson("inspect")).toMatchObject({ largest_files: null, config: { present: false, mode: null } });
});
