import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { replaceFile, temporaryFor } from "../../src/lib/write.ts";
import { Repo } from "../support/repo.ts";

test("processes that replace one file at once all succeed, and none sees it half written", async () => {
  const repo = new Repo({ "out/": "" });
  const script = `
    import { replaceFile } from ${JSON.stringify(join(import.meta.dir, "../../src/lib/write.ts"))};
    for (let round = 0; round < 100; round++) {
      replaceFile("out/file", "x".repeat(100_000));
      if (Bun.file("out/file").size !== 100_000) process.exit(1);
    }`;
  const writers = [1, 2, 3].map(() => Bun.spawn([process.execPath, "-e", script], { cwd: repo.root }).exited);
  expect(await Promise.all(writers)).toEqual([0, 0, 0]);
  expect(readdirSync(repo.path("out"))).toEqual(["file"]);
});

test("a write clears what killed runs left of its file, and nothing else", () => {
  const ended = Bun.spawnSync(["/bin/sh", "-c", ":"]).pid;
  const left = [temporaryFor("a", ended), "a.token-optimizer-tmp", temporaryFor(temporaryFor("a", ended), ended)];
  const kept = [temporaryFor("a", process.ppid), temporaryFor("a.json", ended), "a.1"];
  const repo = new Repo(Object.fromEntries([...left, ...kept].map((name) => [`out/${name}`, "half"])));
  replaceFile(repo.path("out/a"), "whole");
  expect(readdirSync(repo.path("out")).sort()).toEqual(["a", ...kept].sort());
});
