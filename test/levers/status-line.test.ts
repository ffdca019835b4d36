import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { repoWithClients } from "../support/clients.ts";
import { BINARY, Repo } from "../support/repo.ts";
import { HAS_TMUX, openScreen } from "../support/tmux.ts";

const SETUP = "setup --scope user --client claude --client copilot-cli";
const lineIn = (repo, folder) => JSON.parse(readFileSync(`${repo.home}/${folder}/settings.json`, "utf8")).statusLine;
const OWN = { type: "command", command: "mine" };

test("setup adds it only when asked, keeps the user's own, and takes it out again", () => {
  const repo = new Repo({
    "~/.claude/settings.json": "{}\n",
    "~/.copilot/settings.json": JSON.stringify({ statusLine: OWN }),
  });
  const before = repo.snapshot();
  repo.run(SETUP);
  expect(lineIn(repo, ".claude")).toBeUndefined();
  expect(repo.run(`${SETUP} --statusline on`).out).toContain("preserved (your own value)");
  expect(lineIn(repo, ".claude").command).toContain("token-optimizer statusline");
  expect(lineIn(repo, ".copilot")).toEqual(OWN);
  expect(repo.run(SETUP).out).toContain("Nothing to change.");
  repo.run(`${SETUP} --statusline off`);
  expect([lineIn(repo, ".claude"), lineIn(repo, ".copilot")]).toEqual([undefined, OWN]);
  repo.run(`${SETUP} --statusline on`);
  repo.run("remove --scope user --purge");
  expect(repo.snapshot()).toEqual(before);
});

test("optimize offers the row, adds nothing else with it, and takes it back", () => {
  const repo = repoWithClients({ "~/.claude/settings.json": "{}\n" });
  const offer = "token-optimizer optimize --only statusline";
  expect(repo.run("optimize --yes").out).toContain(offer);
  expect(repo.run("optimize --only statusline").code).toBe(2);
  const paths = repo.runJson("optimize --only statusline --yes").changes.map(({ path }) => path);
  expect(paths.filter((path) => !path.includes("token-optimizer/"))).toEqual([
    ".claude/settings.json",
    ".copilot/settings.json",
  ]);
  const read = () => readFileSync(`${repo.home}/.claude/settings.json`, "utf8");
  expect(Object.keys(JSON.parse(read()))).toEqual(["statusLine"]);
  expect(repo.run("optimize --yes").out).not.toContain(offer);
  expect(repo.run("doctor").code).toBe(0);
  expect(repo.run("status").out).toMatch(/statusline .*changes no request/);
  expect(repo.run("report").out).not.toContain("statusline");
  repo.run("optimize --undo --yes");
  expect(read()).toBe("{}\n");
});

test("setup with only this flag installs nothing else, also beside another lever, and off leaves no trace", () => {
  const repo = repoWithClients({ "~/.claude/settings.json": "{}\n" });
  const listOthers = (command) =>
    repo
      .runJson(command)
      .changes.map(({ path }) => path)
      .filter((path) => !path.includes("token-optimizer/"));
  const read = () => readFileSync(`${repo.home}/.claude/settings.json`, "utf8");
  expect(listOthers("setup --scope user --statusline off")).toEqual([]);
  expect(listOthers("setup --scope user --statusline on")).toEqual([".claude/settings.json", ".copilot/settings.json"]);
  expect(Object.keys(JSON.parse(read()))).toEqual(["statusLine"]);
  repo.run("setup --scope user --statusline off");
  expect(read()).toBe("{}\n");

  repo.run("setup --scope user --client codex");
  expect(listOthers("setup --scope user --statusline on")).toEqual([".claude/settings.json", ".copilot/settings.json"]);
  expect(listOthers("setup --scope user --statusline off")).toEqual([
    ".claude/settings.json",
    ".copilot/settings.json",
  ]);
  expect(read()).toBe("{}\n");
});

test("a repository cannot have one", () => {
  expect(new Repo().run("setup --client claude --statusline on")).toMatchObject({
    code: 2,
    err: expect.stringContaining("needs --scope user"),
  });
});

test.skipIf(!HAS_TMUX)("a first setup on a terminal asks", async () => {
  const repo = new Repo();
  const env = { ...repo.env, PATH: "/usr/bin:/bin" };
  using screen = openScreen([BINARY, "setup", "--scope=user", "--client=claude"], {
    cwd: repo.root,
    env,
  });
  await screen.see("under the prompt?");
  screen.press("y", "Enter");
  await screen.see("Apply these changes?");
  screen.press("y", "Enter");
  await screen.see("Start a new");
  expect(lineIn(repo, ".claude").command).toContain("token-optimizer statusline");
});
