import { expect, test } from "bun:test";
import { CONFIG, Repo } from "../support/repo.ts";

const idsIn = ({ clients }) => clients.map((one) => one.client);
const setUpIn = (repo) => repo.json(".token-optimizer/install.json").clients;

test.each(["--client claude --client codex", "--client Claude,codex,claude", "--platform=all"])(
  "setup %s sets up both, and a second run changes nothing",
  (flags) => {
    const repo = new Repo().fakeClient("claude", "2.1.358").fakeClient("codex", "0.177.4");
    expect(idsIn(repo.runJson(`setup ${flags}`))).toEqual(["claude", "codex"]);
    expect(repo.runJson(`setup ${flags}`).changes).toEqual([]);
  },
);

test.each(["claude,codex", "codex,vscode,copilot,claude"])("one setup of %s equals one for each", (clients) => {
  const files = { [CONFIG]: "max_lines: 400\n" };
  for (const start of [{}, files]) {
    const [together, apart] = [new Repo(start), new Repo(start)];
    together.run(`setup --client ${clients} --holdout 10`);
    for (const client of clients.split(",")) apart.run(`setup --client ${client} --holdout 10`);
    expect(together.snapshot()).toEqual(apart.snapshot());
  }
});

test("a fault in one client's files leaves the other's untouched", () => {
  const repo = new Repo({ ".codex/hooks.json": "{ broken" });
  const before = repo.snapshot();
  expect(repo.run("setup --client claude --client codex").code).toBe(1);
  expect(repo.snapshot()).toEqual(before);
});

test("the other commands take several clients too", () => {
  const repo = new Repo();
  const before = repo.snapshot();
  repo.run("setup --client claude,codex,vscode");
  expect(idsIn(repo.runJson("inspect --client claude --client codex"))).toEqual(["claude", "codex"]);
  expect(repo.runJson("doctor --client claude,codex").clients).toHaveLength(2);
  expect(repo.runJson("doctor --client all").clients).toHaveLength(3);
  expect(repo.runJson("probe --client claude --client codex").results).toHaveLength(2);
  expect(repo.runJson("disable --client all").enabled).toBe(false);
  expect(repo.runJson("enable --client claude,codex").enabled).toBe(true);
  repo.run("remove --client claude --client codex");
  expect([setUpIn(repo), repo.has(".claude"), repo.has(".codex")]).toEqual([["vscode"], false, false]);
  repo.run("remove --client all");
  expect(repo.snapshot()).toEqual(before);
});
