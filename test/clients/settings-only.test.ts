/** A client that has logs and settings but no hooks, added to the table and run through the real commands. */
import { expect, test } from "bun:test";
import { readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { Repo } from "../support/repo.ts";
import { withLongConversations } from "../support/transcripts.ts";

const source = (file) => JSON.stringify(join(import.meta.dir, "../../src", file));

/** The config's schema is composed at build time, so the client takes over the id, and with it the keys, of another. */
const PROGRAM = `
import { codex } from ${source("clients/codex/client.ts")};
import { claudeLogs } from ${source("clients/claude/logs.ts")};
import { clientHome } from ${source("lib/home.ts")};
const home = clientHome("DIARY_HOME", ".diary");
const logs = { ...claudeLogs, folders: (env) => [env.HOME + "/diary"], appFolders: undefined };
const compaction = {
  minimum: 100_000, maximum: 900_000, recommended: [200_000], meaning: "", reserve: 0,
  findDefaultPoint: () => 900_000,
  listOverrides: () => [],
  locateSetting: (env) => ({ file: home(env) + "/settings.json", path: ["compaction", "at"], dialect: "jsonc" }),
};
const load = { logs: async () => logs, compaction: async () => compaction };
Object.assign(codex, { name: "Diary", home, hooks: undefined, load });
await import(${source("main.ts")});
`;
const SETTINGS = '{\n  "theme": "dark", // mine\n}\n';

function start() {
  const repo = withLongConversations(new Repo({ "~/program.ts": PROGRAM, "~/.diary/settings.json": SETTINGS }));
  renameSync(join(repo.home, ".claude"), join(repo.home, "diary"));
  const run = (args) => {
    const command = [process.execPath, join(repo.home, "program.ts"), ...args.split(" ")];
    const { exitCode, stdout, stderr } = Bun.spawnSync(command, { cwd: repo.root, env: repo.env });
    return { code: exitCode, out: `${stdout}`, err: `${stderr}` };
  };
  const read = () => readFileSync(join(repo.home, ".diary/settings.json"), "utf8");
  return { repo, run, read };
}

test("a client that has only settings is optimized, checked, paused and undone", () => {
  const { repo, run, read } = start();
  expect(run("optimize --yes")).toMatchObject({ code: 0, out: expect.stringContaining("Start a new Diary session") });
  const changed = read();
  expect(Bun.JSONC.parse(changed)).toEqual({ theme: "dark", compaction: { at: 200_000 } });
  expect(JSON.parse(run("status --json").out)).toMatchObject({
    ok: true,
    state: "on",
    clients: [{ name: "Diary", scope: "user" }],
    levers: [{ id: "context_window", on: true }],
  });
  expect(run("doctor")).toMatchObject({ code: 0 });
  expect(run("setup --scope user --client codex")).toMatchObject({ code: 2, err: expect.stringContaining("no hook") });

  run("disable --scope user");
  expect(read()).toBe(SETTINGS);
  run("enable --scope user");
  expect(read()).toBe(changed);

  repo.write({ "~/.diary/settings.json": SETTINGS });
  expect(run("doctor")).toMatchObject({ code: 1, out: expect.stringContaining("not in effect without compaction.at") });
  run("optimize --yes --only context_window");
  expect(read()).toBe(changed);

  expect(run("optimize --undo --yes")).toMatchObject({ code: 0 });
  expect(read()).toBe(SETTINGS);
  expect(JSON.parse(run("status --json").out).state).toBe("not set up");
});

test("remove takes it out alone, and leaves a client with hooks set up", () => {
  const { run, read } = start();
  run("optimize --yes");
  run("setup --scope user --client claude --yes");
  expect(read()).not.toBe(SETTINGS);
  expect(run("remove --scope user --client codex --yes")).toMatchObject({ code: 0 });
  expect(read()).toBe(SETTINGS);
  expect(JSON.parse(run("status --json").out).clients).toMatchObject([{ client: "claude" }]);
});
