import { describe, expect, test } from "bun:test";
import { chmodSync, lstatSync, statSync } from "node:fs";
import { sha256 } from "../../src/lib/text.ts";
import { CLIENTS, setup } from "../support/install.ts";
import { CONFIG, lines, Repo } from "../support/repo.ts";

const SETTINGS = ".claude/settings.json";
const READER = ".claude/agents/platform-bulk-reader.md";
const COPILOT_READER = ".github/agents/platform-bulk-reader.agent.md";
const CODEX_READER = ".codex/agents/platform-bulk-reader.toml";
const MANIFEST = ".token-optimizer/installed.sha256";
const THEIRS = { matcher: "Write", hooks: [{ type: "command", command: "ai-governance.sh" }] };

const frontmatter = (text) => Bun.YAML.parse(text.split("---\n")[1]);

test.each(CLIENTS)("for %s it shows the diff, lists what it owns, and changes nothing the second time", (client) => {
  const repo = new Repo();
  expect(repo.run(`setup --client ${client}`)).toMatchObject({ code: 0, out: expect.stringContaining("+mode: audit") });
  const entries = repo
    .read(MANIFEST)
    .trimEnd()
    .split("\n")
    .map((line) => line.split("  "));
  expect(entries.length).toBeGreaterThanOrEqual(4);
  for (const [hash, name] of entries) {
    expect(sha256(repo.read(name))).toBe(hash);
    expect(repo.read(name)).toContain("OWNERSHIP MARKER: token-optimizer");
  }
  const once = repo.snapshot();
  expect(repo.run(`setup --platform=${client}`).out).toContain("Nothing to change.");
  expect(repo.snapshot()).toEqual(once);
});

test("--dry-run writes nothing, and a mistyped flag stops it", () => {
  const repo = new Repo();
  const before = repo.snapshot();
  expect(repo.runJson("setup --client claude --dry-run")).toMatchObject({
    applied: false,
    changes: expect.arrayContaining([expect.objectContaining({ path: SETTINGS, action: "create" })]),
  });
  for (const args of [
    "--client claude --dryrun",
    "--client emacs",
    "--client claude --mode loud",
    "--client claude --agents",
    "--yes",
  ]) {
    expect(repo.run(`setup ${args}`).code).toBe(2);
  }
  expect(repo.snapshot()).toEqual(before);
});

test("from a subfolder it installs at the root, and a fresh clone works", () => {
  const repo = new Repo({ "sub/big.txt": lines(600) });
  repo.run("setup --client claude", { cwd: repo.path("sub") });
  repo.edit(CONFIG, (text) => text.replace("mode: audit", "mode: redirect")).readFile("sub/big.txt");
  repo.git("add", ".");
  repo.git("commit", "-m", "set up");
  expect(repo.git("ls-files", ".token-optimizer").split("\n")).toEqual([".token-optimizer/install.json", MANIFEST, ""]);
  repo.git("clone", ".", "../clone");
  expect(repo.readFile("../clone/sub/big.txt", {}, { cwd: repo.path("../clone") })).toBeString();
});

describe("a settings file", () => {
  test.each([
    ['{"model":"opus",}', `${SETTINGS}:1: not valid JSON: a trailing comma`],
    ['{\n// note\n"model":"opus"}', `${SETTINGS}:2: not valid JSON: a comment`],
    ['{\n"hooks": []}', `${SETTINGS}:2: hooks must be an object`],
    ['{"hooks": {"PreToolUse": {}}}', "hooks.PreToolUse must be a list"],
    [Buffer.from("\uFEFF{}", "utf16le"), "is not UTF-8 text"],
  ])("that cannot be edited stops everything (%#)", (text, message) => {
    const repo = new Repo({ [SETTINGS]: text });
    const before = repo.snapshot();
    expect(repo.run("setup --client claude")).toMatchObject({ code: 1, err: expect.stringContaining(message) });
    expect(repo.snapshot()).toEqual(before);
  });

  test("keeps its byte-order mark, line endings, tabs, ending and mode", () => {
    const style = (document) => `\uFEFF${JSON.stringify(document, null, "\t").replaceAll("\n", "\r\n")}`;
    const repo = new Repo({ [SETTINGS]: style({ hooks: { PreToolUse: [THEIRS] }, model: "opus" }) });
    chmodSync(repo.path(SETTINGS), 0o640);
    const text = setup(repo, "claude").read(SETTINGS);
    expect(text).toBe(style(JSON.parse(text.slice(1))));
    expect(JSON.parse(text.slice(1)).hooks.PreToolUse).toEqual([
      THEIRS,
      expect.objectContaining({ matcher: "Read|Bash|PowerShell|Grep|Glob|Edit|Write|Agent|Task" }),
    ]);
    expect(statSync(repo.path(SETTINGS)).mode & 0o777).toBe(0o640);
  });

  test("that is a link stays one", () => {
    const repo = setup(new Repo({ "shared.json": "{}" }).link(SETTINGS, "../shared.json"), "claude");
    expect(lstatSync(repo.path(SETTINGS)).isSymbolicLink()).toBe(true);
    expect(repo.json("shared.json").hooks).toBeDefined();
  });

  test("outside the repository is edited only once its path is named", () => {
    const repo = new Repo({ "~/dotfiles/settings.json": "{}" });
    const target = `${repo.home}/dotfiles/settings.json`;
    const before = repo.link(SETTINGS, target).snapshot();
    expect(repo.run("setup --client claude --yes")).toMatchObject({ code: 1, err: expect.stringContaining(target) });
    expect(repo.run(`setup --client claude --allow-outside ${repo.home}/dot`).code).toBe(1);
    expect(repo.snapshot()).toEqual(before);
    expect(repo.run(`setup --client claude --allow-outside ${target}`).code).toBe(0);
    expect(repo.json(SETTINGS).hooks).toBeDefined();
    expect(repo.run(`remove --allow-outside ${target}`).code).toBe(0);
    expect(repo.snapshot()).toEqual(before);
  });
});

describe("the worker's model", () => {
  test("is valid for each client that shares a repository, and stays out of the coordinator", () => {
    const repo = new Repo();
    for (const client of ["claude", "copilot-cli", "codex"]) setup(repo, client);
    setup(repo, "copilot-cli", { model: "gpt-5-mini" });
    expect(frontmatter(repo.read(READER))).toMatchObject({ model: "haiku", tools: "Read, Grep, Glob" });
    expect(frontmatter(repo.read(COPILOT_READER))).toMatchObject({ model: "gpt-5-mini", tools: ["read", "search"] });
    expect(frontmatter(repo.read(".github/agents/platform-coordinator.agent.md"))).not.toHaveProperty("model");
    expect(Bun.TOML.parse(repo.read(CODEX_READER))).toMatchObject({
      model: "gpt-6-luna",
      developer_instructions: expect.stringContaining("Verdict"),
    });
    expect(Bun.YAML.parse(repo.read(CONFIG))).toMatchObject({
      worker_model: "haiku",
      worker_model_copilot: "gpt-5-mini",
      worker_model_codex: "gpt-6-luna",
    });
  });

  test("suits both Copilot CLI and VS Code, in whichever order they are set up", () => {
    const repo = setup(setup(new Repo(), "vscode"), "copilot-cli");
    expect(frontmatter(repo.read(COPILOT_READER)).model).toEqual(["claude-haiku-5.5", "Claude Haiku 5.5 (copilot)"]);
  });

  test.each([
    ["claude", "claude-haiku-4.5"],
    ["copilot", "haiku"],
    ["codex", "haiku"],
    ["claude", "x\ntools:Bash"],
  ])("on %s cannot be %j", (client, model) => {
    expect(new Repo().run(["setup", "--client", client, "--model", model]).code).toBe(2);
  });
});

describe("a re-run", () => {
  test("keeps the user's edits and a recorded probe", () => {
    const repo = setup(new Repo(), "claude").write({ ".token-optimizer/probe/fixture.json": '{"probe_version":1}' });
    repo.edit(CONFIG, (text) => text.replace("max_lines: 350", "max_lines: 500 # ours are long"));
    repo
      .edit(READER, (text) => `${text}Be brief.\n`)
      .edit(SETTINGS, (text) => text.replace('"timeout": 5', '"timeout": 3'));
    const edited = repo.snapshot();
    expect(repo.run("setup").out).toContain(`preserved (locally modified): ${READER}`);
    expect(repo.snapshot()).toEqual(edited);

    repo.run("setup --mode advisory --model sonnet");
    expect(repo.read(CONFIG)).toMatch(/mode: advisory.*worker_model: sonnet.*max_lines: 500 # ours are long/s);
    expect(repo.read(READER)).toMatch(/model: sonnet.*Be brief/s);
    expect(repo.runJson("remove").preserved).toEqual(
      [READER, CONFIG].map((path) => ({ path, why: "locally modified" })),
    );
  });

  test("never overwrites a file that is not ours", () => {
    const repo = new Repo({ [READER]: "mine" });
    expect(repo.run("setup --client claude --model sonnet").out).toContain(`preserved (not ours): ${READER}`);
    expect(repo.read(READER)).toBe("mine");
  });

  test("refuses a broken config", () => {
    expect(new Repo({ [CONFIG]: "\nmode: loud" }).run("setup --client claude")).toMatchObject({
      code: 1,
      err: expect.stringContaining(":2: mode"),
    });
  });
});

describe("--mode redirect writes audit, and says why,", () => {
  test.each([
    ["claude", undefined, "there is no claude on PATH"],
    ["claude", "9.9.9", "the probe failed"],
    ["copilot", "GitHub Copilot CLI 1.0.59.", "only from 1.0.102 on, and this is 1.0.59"],
    ["copilot", "no idea", "its version is unknown"],
    ["vscode", undefined, "does not say which agent"],
  ])("on %s at %p", (client, version, why) => {
    const repo = version ? new Repo().fakeClient(client, version) : new Repo();
    expect(repo.run(`setup --client ${client} --mode redirect`)).toMatchObject({
      code: 0,
      out: expect.stringContaining(why),
    });
    expect(repo.read(CONFIG)).toContain("\nmode: audit\n");
  });

  test("but a capped client does not take redirect from another", () => {
    const repo = setup(new Repo(), "claude", { mode: "redirect" });
    expect(repo.run("setup --client vscode --mode redirect").out).toMatch(/capped to audit.*unverified/s);
    expect(repo.read(CONFIG)).toContain("\nmode: redirect\n");
  });
});

test("Codex's entry goes last, its instructions go where it reads them, and the trust step is printed", () => {
  const repo = new Repo({
    ".codex/hooks.json": JSON.stringify({ hooks: { PreToolUse: [THEIRS] } }),
    "AGENTS.override.md": "Mine.\n",
  });
  expect(repo.run("setup --client codex").out).toContain("/hooks");
  expect(repo.json(".codex/hooks.json")).toEqual({
    hooks: { PreToolUse: [THEIRS, expect.objectContaining({ matcher: "Bash" })] },
  });
  expect(repo.read("AGENTS.override.md")).toMatch(/^Mine\.\n\n<!-- token-optimizer:begin.*platform-bulk-reader/s);
  expect(repo.has("AGENTS.md")).toBe(false);
});

test("disable and enable flip the switch and the instruction blocks, and nothing else", () => {
  const repo = setup(setup(new Repo({ "big.txt": lines(600) }), "codex", { mode: "redirect" }), "copilot-cli");
  const enabled = repo.edit(CONFIG, (text) => text.replace("enabled: true", "enabled: true # for now")).snapshot();
  expect(repo.run("disable --client codex").out).toMatch(/needs no restart.*Codex reads AGENTS.md.*restart/s);
  expect(repo.read(CONFIG)).toContain("enabled: false # for now");
  for (const name of ["AGENTS.md", ".github/agents/platform-coordinator.agent.md"]) {
    expect(repo.read(name)).not.toContain("delegate");
  }
  expect(repo.readFile("big.txt")).toBeUndefined();
  expect(JSON.stringify(repo.snapshot())).not.toContain("disableAllHooks");
  repo.run("enable");
  expect(repo.snapshot()).toEqual(enabled);
});
