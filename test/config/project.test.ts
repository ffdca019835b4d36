import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { locateProblems } from "../../src/config/problems.ts";
import { openProject } from "../../src/project/open.ts";
import { CONFIG, gated, Repo } from "../support/repo.ts";

test("the config is found from a subfolder and a submodule, but not from another repository", () => {
  const repo = gated("mode: off", { "a/b/": "", "sub/.git": "gitdir: ../.git/modules/sub\n", "other/.git/": "" });
  expect(openProject(repo.path("a/b")).root).toBe(repo.root);
  expect(openProject(repo.path("sub")).root).toBe(repo.root);
  expect(openProject(repo.path("other")).configPath).toBeUndefined();
});

test("a worktree uses its own config, or else the main checkout's", () => {
  const repo = new Repo({ "a.txt": "a" });
  repo.git("add", ".");
  repo.git("commit", "-m", "first");
  repo.git("worktree", "add", "../tree");
  const tree = join(repo.folder, "tree");
  repo.write({ [CONFIG]: "max_lines: 1" });
  expect(openProject(tree)).toMatchObject({ root: repo.root, config: { max_lines: 1 } });
  repo.write({ [`../tree/${CONFIG}`]: "max_lines: 2" });
  expect(openProject(tree)).toMatchObject({ root: tree, config: { max_lines: 2 } });
});

test("a byte-order mark is ignored", () => {
  expect(openProject(gated("\uFEFFmode: off\r\n").root)).toMatchObject({ config: { mode: "off" }, problems: [] });
});

test.each([
  "log: ../home/stolen",
  "log: out/stolen",
  "log: dangling",
  "log: .git/hooks/pre-commit",
  "log: .GIT/config",
  "state_dir: out",
  "state_dir: ../home",
  "state_dir: .",
])("%s is an error, and nothing is written there", (line) => {
  const repo = gated(`mode: redirect\n${line}`).link("out", "../home").link("dangling", "../home/stolen");
  expect(repo.readFile("big.txt")).toBeUndefined();
  expect(repo.outcomes()).toEqual(["degraded optimizer_unavailable"]);
  expect(readdirSync(repo.home)).toEqual([".local"]);
  expect(readdirSync(repo.path(".git")).sort()).toEqual(["HEAD", "objects", "refs"]);
});

test("a data folder that is a link to elsewhere gets nothing", () => {
  const repo = gated().link(".token-optimizer", "../home");
  expect(repo.readFile("big.txt")).toBeUndefined();
  expect(readdirSync(repo.home)).toEqual([".local"]);
});

test("log: /dev/null keeps the gate and drops the log", () => {
  const repo = gated("mode: redirect\nlog: /dev/null");
  expect(repo.readFile("big.txt")).toBeString();
  expect(repo.log()).toEqual([]);
});

test.each([
  ["mode: audit\r\n\r\nMax_Lines: 0\r\n", `${CONFIG}:3: max_lines: must be a whole number from 1 to 100000000`],
  ["mode: audit\ncolour: red\n", `${CONFIG}:2: colour: unknown key, ignored`],
  ["mode: audit\nlog: ../x\n", `${CONFIG}:2: log: must stay inside the repository`],
  ["mode: audit\nexempt_paths: [a\n", `${CONFIG}:2: not valid YAML`],
  [Buffer.from("\uFEFFmode: audit\n", "utf16le"), "UTF-8"],
  ["#".repeat(300_000), "over the limit of 262144 bytes"],
])("a problem names its line, key and cause (%#)", (text, message) => {
  expect(locateProblems(openProject(gated(text).root))[0].message).toContain(message);
});
