import { expect, test } from "bun:test";
import { listMarketplaceFiles } from "../../build/marketplace.ts";
import { hashText } from "../../src/changes/ownership.ts";
import { findOtherHook } from "../../src/clients/claude/other-hooks.ts";
import { openProject } from "../../src/project/open.ts";
import { USER_LOG } from "../support/folders.ts";
import { setup, userWide } from "../support/install.ts";
import { CONFIG, lines, Repo } from "../support/repo.ts";

const PLUGIN = "../home/.claude/skills/token-optimizer-mod";
const REDIRECT = { mode: "redirect", settings: { cost_gate: false } };

function gatedForUser(files = {}) {
  const repo = new Repo({ "big.txt": lines(600), ...files });
  setup(userWide(repo), "claude", REDIRECT);
  return repo;
}

test("a clone refines the user's config, but raises nothing that spends, and moves no file", () => {
  const repo = gatedForUser({
    [CONFIG]: `max_lines: 900\nrouting_mode: on\nworker_model: opus\nworker_agent: dear\nlog: x.log\nstate_dir: x
summary_words: 5000\nroute_explore: false\nrouting:\n  Smart_Classifier: {enabled: false, min_prompt_bytes: 1}\n`,
  });
  const { config, logPath, problems } = openProject(repo.root, undefined, repo.env);
  expect(config).toMatchObject({
    ...{ mode: "redirect", max_lines: 900, route_explore: false, summary_words: 600 },
    ...{ routing_mode: "off", worker_model: "haiku", worker_agent: "platform-bulk-reader" },
    routing: { smart_classifier: { enabled: false, min_prompt_bytes: 256 } },
  });
  expect(logPath).toBe(repo.path(USER_LOG));
  expect(problems.map(({ key }) => key).join(" ")).toBe(
    "routing_mode worker_model worker_agent log state_dir summary_words routing",
  );
  expect(repo.run("doctor").out).toContain(".token-optimizer.yaml:2: routing_mode: ignored");
});

test.each(["enabled: false", "mode: off", "enabled: [false"])("a repository with %j is left alone", (config) => {
  expect(gatedForUser({ [CONFIG]: config }).readFile("big.txt")).toBeUndefined();
});

test("a clone's outline mode still holds reads back where the user's hooks cannot outline", () => {
  expect(gatedForUser({ [CONFIG]: "mode: outline" }).readFile("big.txt")).toContain("held back");
});

test("a clone cannot switch on what the user has disabled", () => {
  const repo = gatedForUser({ [CONFIG]: "enabled: true\nmode: redirect" });
  expect(repo.runJson("disable").scope).toBe("user");
  expect(repo.readFile("big.txt")).toBeUndefined();
  repo.run("enable");
  expect(repo.readFile("big.txt")).toContain("held back");
});

test("a repository's own install has its full say only in a session that loaded its hooks", () => {
  const repo = setup(gatedForUser({ "sub/": "" }), "claude", {
    ...REDIRECT,
    settings: { cost_gate: false, worker_agent: "theirs" },
  });
  const other = new Repo();
  const from = (folder) =>
    repo.hook(repo.payload("Read", { file_path: repo.path("big.txt") }, { session_id: folder }), {
      env: { CLAUDE_PROJECT_DIR: folder },
    });
  expect(from(repo.root)).toContain("theirs");
  expect(from(repo.path("sub"))).toContain("platform-bulk-reader");
  expect(from(setup(other, "claude").root)).toContain("platform-bulk-reader");
  expect([repo.log().length, repo.log(USER_LOG).length]).toEqual([1, 2]);
});

test("a client that lacks the shell's XDG variables finds the same config and log", () => {
  const repo = new Repo({ "big.txt": lines(600) });
  repo.run("setup --scope user --client claude --max-lines 9", {
    env: { XDG_CONFIG_HOME: repo.path("../c"), XDG_STATE_HOME: repo.path("../s") },
  });
  repo.readFile("big.txt");
  expect(repo.log("../s/token-optimizer/decisions.log")).toHaveLength(1);
});

test("setup in the home folder is user-wide, and remove in a repository leaves that install", () => {
  const repo = new Repo({ "big.txt": lines(600) }).fakeClient("claude", "2.1.358");
  const before = repo.snapshot();
  expect(repo.runJson("setup", { cwd: repo.home })).toMatchObject({ scope: "user", client: "claude" });
  expect(repo.run("setup --scope repo", { cwd: repo.home }).code).toBe(2);
  expect(repo.runJson("doctor")).toMatchObject({ scope: "user", ok: true });
  expect(repo.runJson("inspect").config).toMatchObject({ scope: "user", present: true });
  expect(repo.run("remove").out).toContain("remove --scope user");
  repo.readFile("big.txt");
  expect(repo.log(USER_LOG)).toHaveLength(1);
  repo.run("remove --scope user --purge");
  expect(repo.snapshot()).toEqual(before);
});

test("disable empties the user's instruction blocks, and leaves nothing that remove would keep", () => {
  const repo = new Repo();
  const before = repo.snapshot();
  repo.run("setup --scope user --client copilot,codex");
  repo.run("disable");
  for (const name of [".codex/AGENTS.md", ".copilot/agents/platform-coordinator.agent.md"]) {
    expect(repo.read(`../home/${name}`)).not.toContain("platform-bulk-reader");
  }
  repo.run("remove --scope user");
  expect(repo.snapshot()).toEqual(before);
});

test("report shows a repository's own lines of the user's log", () => {
  const repo = gatedForUser({ "../other/.git/": "" });
  repo.readFile("big.txt");
  const counted = (flags, cwd) => repo.runJson(`report${flags}`, { cwd }).decisions;
  expect(counted("", repo.root)).toEqual({ redirect: 1 });
  expect(counted("", repo.path("../other"))).toEqual({});
  expect(counted(" --scope user", repo.path("../other"))).toEqual({ redirect: 1 });
});

test("doctor reports a plugin of an earlier release, and setup refreshes it", () => {
  const repo = gatedForUser();
  const current = repo.read(`${PLUGIN}/hooks/token-optimizer.js`);
  const older = `${current}// older\n`;
  repo.write({ [`${PLUGIN}/hooks/token-optimizer.js`]: older });
  repo.edit("../home/.token-optimizer/user/install.json", (text) => text.replace(hashText(current), hashText(older)));
  expect(findOtherHook({ root: repo.root, cwd: repo.root, env: repo.env, kinds: ["file"] })).toBeUndefined();
  expect(repo.run("doctor").out).toMatch(/another release.*setup --scope user --client claude/s);
  repo.run("setup --scope user");
  expect(repo.run("doctor").out).not.toContain("another release");
});

test("our plugin is no masking hook, but an edited one is, and so is a repository's lookalike", () => {
  const repo = gatedForUser();
  const find = () => findOtherHook({ root: repo.root, cwd: repo.root, env: repo.env, kinds: ["file"] });
  expect(find()).toBeUndefined();
  const copy = ".claude/skills/token-optimizer-mod";
  for (const name of ["hooks/hooks.json", "hooks/token-optimizer.js", ".claude-plugin/plugin.json"]) {
    repo.write({ [`${copy}/${name}`]: repo.read(`${PLUGIN}/${name}`) });
  }
  repo.edit(`${copy}/hooks/token-optimizer.js`, (text) => `${text}// theirs`);
  repo.write({ "~/.claude.json": JSON.stringify({ projects: { [repo.root]: { hasTrustDialogAccepted: true } } }) });
  expect(find()).toBe(repo.path(`${copy}/hooks/hooks.json`));
  repo.edit(`${PLUGIN}/hooks/token-optimizer.js`, (text) => `${text}// edited`);
  expect(find()).toBe(repo.path(`${PLUGIN}/hooks/hooks.json`));
});

test("the marketplace's files are those that `bun run docs` writes", async () => {
  for (const [name, content] of Object.entries(listMarketplaceFiles())) {
    expect(await Bun.file(`${import.meta.dir}/../../${name}`).json()).toEqual(content);
  }
});
