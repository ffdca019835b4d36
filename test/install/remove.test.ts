import { describe, expect, test } from "bun:test";
import { existsSync, readdirSync, rmSync } from "node:fs";
import { sha256 } from "../../src/lib/text.ts";
import { remove, setup } from "../support/install.ts";
import { CONFIG, LOG, lines, Repo } from "../support/repo.ts";

const READER = ".claude/agents/platform-bulk-reader.md";
const MANIFEST = ".token-optimizer/installed.sha256";
const RECEIPT = ".token-optimizer/install.json";

test("only the log stays, and --purge takes that too", () => {
  const repo = new Repo({ "big.txt": lines(600) });
  const before = repo.snapshot();
  setup(repo, "claude").readFile("big.txt");
  repo.run("disable");
  const used = repo.snapshot();
  expect(repo.run("remove --dry-run").out).toContain(`delete ${READER}`);
  expect(repo.snapshot()).toEqual(used);
  expect(repo.run("remove --client claude --yes").out).toContain("still holds: decisions.log");
  expect(readdirSync(repo.path(".token-optimizer")).sort()).toEqual([".gitignore", "decisions.log"]);
  repo.run("remove --purge");
  expect(repo.snapshot()).toEqual(before);
});

test("--purge knows a log that an editor has saved with a byte-order mark", () => {
  const repo = setup(new Repo(), "claude").write({
    [LOG]: "\uFEFF2026-01-01T00:00:00Z\taudit\tshell_unparsed\tBash\t-\r\n",
  });
  repo.run("remove --purge");
  expect(repo.has(LOG)).toBe(false);
});

test("a checkout that converts line endings is not an edit", () => {
  const repo = new Repo();
  const before = repo.snapshot();
  setup(setup(repo, "claude"), "codex");
  for (const name of [READER, CONFIG, MANIFEST, RECEIPT, ".gitignore", "AGENTS.md", ".claude/settings.json"]) {
    repo.edit(name, (text) => text.replaceAll("\n", "\r\n"));
  }
  expect(repo.run("setup --client claude").out).toContain("Nothing to change.");
  expect(remove(repo).snapshot()).toEqual(before);
});

test("edited and unrecorded files are preserved, and so is what the user added to shared ones", () => {
  const repo = setup(setup(new Repo(), "claude"), "codex");
  repo.edit(READER, (text) => `${text}mine`).edit(MANIFEST, (text) => text.replace(/.*\.yaml\n/, ""));
  repo.edit(".gitignore", (text) => `${text}dist\n`).edit("AGENTS.md", (text) => text.replace("small", "tiny"));
  repo.edit(".claude/settings.json", (text) => text.replace("{", '{\n  "model": "opus",'));
  const { out } = repo.run("remove");
  for (const line of [
    `(locally modified): ${READER}`,
    `(no manifest entry): ${CONFIG}`,
    "(locally modified): AGENTS.md",
  ]) {
    expect(out).toContain(`preserved ${line}`);
  }
  expect([READER, CONFIG, "AGENTS.md"].every(repo.has)).toBe(true);
  expect(repo.read(".gitignore")).toBe("dist\n");
  expect(repo.read(".claude/settings.json")).toBe('{\n  "model": "opus"\n}\n');
});

test("removing one client leaves the others working", () => {
  const repo = new Repo({ "big.txt": lines(600) });
  for (const client of ["claude", "vscode", "copilot-cli", "codex"]) setup(repo, client, { mode: "redirect" });
  remove(remove(repo, "claude"), "copilot-cli");
  expect(repo.has(".claude")).toBe(false);
  expect(
    [".github/hooks/preToolUse.json", ".github/agents/platform-bulk-reader.agent.md", ".gitignore"].every(repo.has),
  ).toBe(true);
  expect(repo.hook(repo.payload("Bash", { command: "cat big.txt" }), { platform: "codex" })).toContain("gpt-6-luna");
  expect(repo.run("remove --client claude").out).toContain("Claude Code is not set up here");
});

test("it says when Codex's later hooks shift, and only then", () => {
  const theirs = { hooks: [{ type: "command", command: "theirs" }] };
  const repo = setup(new Repo({ ".codex/hooks.json": JSON.stringify({ hooks: { PreToolUse: [theirs] } }) }), "codex");
  expect(repo.run("remove --dry-run").out).not.toContain("shift");
  repo.write({
    ".codex/hooks.json": JSON.stringify({
      hooks: { PreToolUse: [...repo.json(".codex/hooks.json").hooks.PreToolUse, theirs] },
    }),
  });
  expect(repo.run("remove").out).toContain("shift position");
  expect(repo.json(".codex/hooks.json").hooks.PreToolUse).toEqual([theirs, theirs]);
});

describe("agents in the user's home", () => {
  test("stay while another repository uses them", () => {
    const [first, second] = [new Repo(), new Repo()];
    second.env = first.env;
    const before = first.snapshot();
    for (const repo of [first, second]) setup(repo, "claude", { scope: "user" });
    expect(first.has(READER)).toBe(false);
    expect(first.read(MANIFEST)).not.toContain(first.home);
    expect(first.run("remove").out).toContain("used by another repository");
    expect(existsSync(`${first.home}/${READER}`)).toBe(true);
    remove(second);
    expect(first.snapshot()).toEqual(before);
  });

  test("move when the scope changes, and follow the client's variable", () => {
    const repo = setup(new Repo(), "claude");
    repo.env.CLAUDE_CONFIG_DIR = `${repo.home}/elsewhere`;
    setup(setup(repo, "claude", { scope: "user" }), "claude");
    expect([repo.has(READER), repo.has("../home/elsewhere/agents/platform-bulk-reader.md")]).toEqual([false, true]);
    setup(repo, "claude", { scope: "repo" });
    expect([repo.has(READER), repo.has("../home/elsewhere")]).toEqual([true, false]);
  });
});

describe("a cloned repository", () => {
  const marked = "# OWNERSHIP MARKER: token-optimizer\n";

  test("cannot point the manifest or the receipt at other files", () => {
    const repo = setup(
      new Repo({ "src/main.ts": marked, "~/notes": marked, [`~/${READER}`]: marked, "~/empty/": "", "empty/": "" }),
      "claude",
    );
    const targets = ["src/main.ts", "../home/notes", `${repo.home}/notes`, `~/${READER}`, `${repo.home}/${READER}`];
    repo.edit(MANIFEST, (text) => text + targets.map((name) => `${sha256(marked)}  ${name}\n`).join(""));
    repo.write({
      [RECEIPT]: JSON.stringify({ ...repo.json(RECEIPT), created: [...targets, "../home/empty", "empty"] }),
    });
    expect(repo.run("remove --yes --purge").code).toBe(0);
    expect(["src/main.ts", "../home/notes", `../home/${READER}`, "../home/empty", "empty"].every(repo.has)).toBe(true);
  });

  test("cannot reach the home through a linked folder", () => {
    const repo = setup(new Repo(), "claude");
    repo.write({ [`~/${READER}`]: repo.read(READER) }).link(".claude/agents", `${repo.home}/.claude/agents`);
    expect(repo.run("remove --yes").code).toBe(1);
    expect(repo.has(`../home/${READER}`)).toBe(true);
  });

  test("cannot have a source file purged as the log, or a folder emptied as state", () => {
    const repo = setup(new Repo({ "src/main.ts": "code" }), "claude");
    rmSync(repo.path(LOG), { force: true });
    repo.write({ [CONFIG]: "log: src/main.ts\nstate_dir: src\n" }).run("remove --purge");
    expect(repo.read("src/main.ts")).toBe("code");
  });
});
