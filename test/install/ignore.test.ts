import { expect, test } from "bun:test";
import { remove, setup } from "../support/install.ts";
import { CONFIG, LOG, lines, Repo } from "../support/repo.ts";

const RESULTS = ".token-optimizer/benchmark.jsonl";
const untracked = (repo) => repo.git("ls-files", "--others", "--exclude-standard").split("\n").filter(Boolean);

test("private files stay out of git through a partial remove, a full one, a new setup and a purge", () => {
  const repo = setup(setup(new Repo({ "big.txt": lines(600) }), "claude"), "codex");
  repo.readFile("big.txt");
  repo.write({ [RESULTS]: "{}\n", ".token-optimizer/state/other": "" });
  const shown = () => untracked(repo).filter((name) => name.startsWith(".token-optimizer/"));
  const committed = [".token-optimizer/install.json", ".token-optimizer/installed.sha256"];
  remove(repo, "codex");
  expect(shown()).toEqual(committed);
  expect(untracked(remove(repo))).toEqual(["big.txt"]);
  expect(repo.has(LOG)).toBe(true);
  expect(repo.run("remove").out).toContain("Nothing to change.");
  expect(setup(repo, "claude").has(".token-optimizer/.gitignore")).toBe(false);
  expect(shown()).toEqual(committed);
  repo.run("remove --purge");
  expect([untracked(repo), repo.has(LOG), repo.has(RESULTS)]).toEqual([["big.txt"], false, true]);
});

test.each([[{}], [{ ".gitignore": "" }], [{ ".gitignore": "dist\r\n" }]])(
  "a log outside our folder stays ignored until it is purged, given %j",
  (files) => {
    const repo = new Repo({ "big.txt": lines(600), [CONFIG]: "log: my reads.log\nworker_model: haiku\n", ...files });
    const before = repo.snapshot();
    setup(repo, "claude").readFile("big.txt");
    expect(remove(repo).has("my reads.log")).toBe(true);
    expect(untracked(repo)).toEqual([".gitignore", CONFIG, "big.txt"]);
    repo.run("remove --purge");
    expect(repo.snapshot()).toEqual(before);
  },
);
