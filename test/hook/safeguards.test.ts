import { describe, expect, test } from "bun:test";
import { rmSync, symlinkSync } from "node:fs";
import { findOtherHook } from "../../src/clients/copilot/other-hooks.ts";
import { installableNamed, setup } from "../support/install.ts";
import { CONFIG, gated, program, Repo } from "../support/repo.ts";

const SOURCE = program(25);
const outlining = (files = {}) => gated("mode: outline\n", { "app.py": SOURCE, ...files });

function outline(repo, options) {
  const tool_response = { type: "text", file: { filePath: repo.path("app.py"), content: SOURCE, startLine: 1 } };
  const extra = { hook_event_name: "PostToolUse", tool_response };
  return repo.reply(repo.payload("Read", { file_path: repo.path("app.py") }, extra), options);
}

describe("an overwrite of an outlined file", () => {
  const write = (repo, name = "app.py", extra = {}) =>
    repo.hook(repo.payload("Write", { file_path: repo.path(name), content: "" }, extra));
  const outlined = () => {
    const repo = outlining();
    expect(outline(repo)).toBeDefined();
    return repo;
  };

  test("is refused once, through a link too", () => {
    const repo = outlined().link("link.py", "app.py");
    expect([write(repo, "big.txt"), write(repo, "app.py", { agent_id: "a" })]).toEqual([undefined, undefined]);
    expect(write(repo, "link.py")).toContain("refused this write");
    expect(write(repo)).toBeUndefined();
  });

  test("is refused to a fork, and not if the file is gone", () => {
    expect(write(outlined(), "app.py", { agent_id: "a", agent_type: "fork" })).toContain("refused");
    const repo = outlined();
    rmSync(repo.path("app.py"));
    expect(write(repo)).toBeUndefined();
  });

  test.each([
    [251, false],
    [252, true],
  ])("after lines 1 to 250 and from %d on were read: refused %p", (from, refused) => {
    const repo = outlined();
    repo.bash(`sed -n '${from},500p' app.py`);
    repo.readFile("app.py", { limit: 250 });
    expect(Boolean(write(repo))).toBe(refused);
  });

  test.each([
    ["cat > app.py <<'EOF'\nx\nEOF", true],
    ['cat <<EOF >"app.py"\nx\nEOF', true],
    ["apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: app.py\n+x\n*** End Patch\nEOF", true],
    ["cat >> app.py <<EOF\nx\nEOF", false],
    ["cat > app.py$N <<EOF\nx\nEOF", false],
    ["echo 'cat > app.py '", false],
  ])("in the shell, %j: refused %p", (command, refused) => {
    expect(Boolean(outlined().bash(command))).toBe(refused);
  });
});

describe("another hook on results", () => {
  const hooks = (matcher) => JSON.stringify({ hooks: { PostToolUse: [{ matcher, hooks: [{ command: "mask" }] }] } });
  const plugin = (manifest) => ({
    "~/.claude/skills/p/.claude-plugin/plugin.json": JSON.stringify({ name: "p", ...manifest }),
  });
  const SKILL = "---\r\nhooks:\r\n  PostToolUse:\r\n    - hooks:\r\n        - command: mask\r\n---\r\n";

  test.each([
    ["local settings", { ".claude/settings.local.json": `\uFEFF${hooks("*")}` }],
    ["a list of tools", { ".claude/settings.json": hooks("Edit, Read") }],
    ["a skill", { ".claude/skills/s/SKILL.md": SKILL }],
    ["a skill with a space after its dashes", { ".claude/skills/s/SKILL.md": SKILL.replace("---", "--- ") }],
    ["a plugin's manifest", plugin(JSON.parse(hooks("R.*")))],
    ["a file that a manifest names", { ...plugin({ hooks: ["./h.json"] }), "~/.claude/skills/p/h.json": hooks() }],
    ["a mod", { ...plugin(), "~/.claude/skills/p/hooks/hooks.json": '{"modules":["./mod.js"]}' }],
  ])("in %s turns the outline into a redirect", (_, files) => {
    const repo = outlining(files);
    expect(outline(repo)).toBeUndefined();
    expect(repo.readFile("app.py")).toContain("held back this read");
    expect(repo.readFile("app.py")).toBeUndefined();
  });

  test.each(["skills", "commands", "agents"])("in a linked folder of %s is found", (kind) => {
    const repo = outlining({ "dotfiles/SKILL.md": SKILL, [`.claude/${kind}/.keep`]: "" });
    symlinkSync(repo.path("dotfiles"), repo.path(`.claude/${kind}/mine`));
    expect(outline(repo)).toBeUndefined();
  });

  test("in a linked folder of Copilot hooks is found", () => {
    const hooks = JSON.stringify({ version: 1, hooks: { postToolUse: [{ type: "command", bash: "mask" }] } });
    const repo = outlining({ "dotfiles/mask.json": hooks }).link(".github/hooks/mine", "../../dotfiles");
    const search = { root: repo.root, cwd: repo.root, env: repo.env, kinds: ["file"] };
    expect(findOtherHook(search)).toBe(repo.path(".github/hooks/mine/mask.json"));
  });

  test("in a linked Copilot extension is found", () => {
    const repo = outlining({ "dotfiles/extension.mjs": "", ".github/extensions/.keep": "" });
    symlinkSync(repo.path("dotfiles"), repo.path(".github/extensions/mine"));
    const search = { root: repo.root, cwd: repo.root, env: repo.env, kinds: ["file"] };
    expect(findOtherHook(search)).toBe(".github/extensions/mine/extension.mjs");
  });

  test("on other tools changes nothing", () => {
    expect(outline(outlining({ ".claude/settings.json": hooks("Edit|Write|Bash") }))).toBeDefined();
  });
});

test("Claude Code gets no outline if its version is hidden", () => {
  expect(outline(outlining(), { env: { CLAUDECODE: "1", AI_AGENT: "mine" } })).toBeUndefined();
});

test("a Copilot model that the user chose stays", () => {
  const repo = setup(new Repo({ [CONFIG]: "worker_model: claude-haiku-4.5\n" }), "copilot-cli", { version: "1.0.102" });
  expect(repo.read(".github/agents/platform-bulk-reader.agent.md")).toContain("model: claude-haiku-4.5");
});

test.each([
  ["gpt-6-luna", "GPT-6 Luna"],
  ["gpt-5-mini", "GPT-5 mini"],
  ["gpt-5.3-codex", "GPT-5.3-Codex"],
  ["claude-haiku-5.5", "Claude Haiku 5.5"],
])("VS Code knows %s as %s", (id, name) => {
  expect(installableNamed("vscode").agents.spellModel(id)).toEqual([id, `${name} (copilot)`]);
});
