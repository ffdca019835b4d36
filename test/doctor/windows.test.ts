import { expect, spyOn, test } from "bun:test";
import { isTracked } from "../../src/lib/git.ts";
import { cleanEnv, run } from "../../src/lib/scratch.ts";
import { Repo } from "../support/repo.ts";

test("a clean environment keeps what Windows needs, in any letter case, and nothing of the user's", () => {
  const env = cleanEnv(
    { home: "scratch" },
    { Path: "bin", PATHEXT: ".EXE", SYSTEMROOT: "win", TEMP: "mine", KEY: "mine" },
  );
  expect(env).toMatchObject({ PATH: "bin", PATHEXT: ".EXE", SystemRoot: "win", TEMP: "scratch" });
  expect(Object.values(env)).not.toContain("mine");
});

test.each([
  ["win32", false],
  ["linux", true],
])("on %s, whether a program is started detached is %p", async (platform, detached) => {
  const real = Object.getOwnPropertyDescriptor(process, "platform");
  const spawn = spyOn(Bun, "spawn");
  Object.defineProperty(process, "platform", { value: platform });
  try {
    const { exitCode } = await run([process.execPath, "--version"], { cwd: ".", env: {}, timeoutSeconds: 30 });
    expect([exitCode, spawn.mock.calls[0][1].detached]).toEqual([0, detached]);
  } finally {
    Object.defineProperty(process, "platform", real);
    spawn.mockRestore();
  }
});

test("git is started by its full path, since Windows would also look for it in the repository", () => {
  const spawn = spyOn(Bun, "spawnSync");
  try {
    const { root, path } = new Repo();
    isTracked(root, path("a.txt"));
    expect(spawn.mock.calls.map(([[program]]) => program)).toEqual([Bun.which("git")]);
  } finally {
    spawn.mockRestore();
  }
});
