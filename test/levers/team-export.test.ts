import { expect, test } from "bun:test";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { STATE_FOLDER, USER_CONFIG } from "../support/folders.ts";
import { Repo } from "../support/repo.ts";
import { waitFor } from "../support/tmux.ts";
import { answer, claudeLog, usage } from "../support/transcripts.ts";

function machine(config = "export_folder: ~/shared\nexport_label: Ana\n") {
  const repo = new Repo({ [USER_CONFIG]: config, "~/shared/": "" });
  claudeLog(repo, "talk", [answer("a", usage(1000), { timestamp: new Date().toISOString() })]);
  const [shared, state] = [join(repo.home, "shared"), repo.path(`${STATE_FOLDER}/state`)];
  const listClaims = () => (existsSync(state) ? readdirSync(state) : []).filter((name) => name.endsWith(".exporting"));
  const path = join(state, "last.export");
  return {
    repo,
    shared,
    listClaims,
    readRecord: () => (existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : {}),
    writeRecord: (record) => writeFileSync(path, JSON.stringify(record)),
    passAnHour: () => listClaims().map((name) => rmSync(join(state, name))),
    prompt: () => repo.reply({ hook_event_name: "UserPromptSubmit", session_id: "talk", cwd: repo.root, prompt: "Hi" }),
  };
}

test("with no recent request, --share says what it covers and advises no flag", () => {
  const repo = new Repo({ [USER_CONFIG]: "export_folder: ~/shared\n", "~/shared/": "" });
  const { code, err } = repo.run("report --share");
  expect([code, err]).toEqual([1, expect.stringContaining("covers every project, for this month and the 3 before")]);
  expect(err).not.toMatch(/--all-projects|--since/);
});

test("a prompt starts the export, once a day", async () => {
  const { repo, shared, prompt, readRecord, writeRecord, passAnHour, listClaims } = machine();
  expect(prompt()).toBeUndefined();
  await waitFor(() => readRecord().written_utc);
  expect(repo.runJson(`report --merge ${shared}`).statement.people).toMatchObject([{ person: "Ana", requests: 1 }]);

  expect(repo.runJson("status").team_export).toEqual({
    folder: "~/shared",
    written_utc: readRecord().written_utc,
    problem: null,
  });

  passAnHour();
  prompt();
  expect(listClaims()).toEqual([]);

  const yesterday = new Date(Date.now() - 25 * 3_600_000).toISOString();
  writeRecord({ ...readRecord(), read_utc: yesterday, written_utc: undefined, pid: process.pid });
  prompt();
  expect(listClaims()).toEqual([]);
  writeRecord({ ...readRecord(), pid: undefined });
  prompt();
  await waitFor(() => readRecord().written_utc);
  expect(readdirSync(shared)).toHaveLength(1);
});

test("a missing folder is not made, and is looked for again an hour later", async () => {
  const { repo, shared, prompt, readRecord, passAnHour } = machine();
  rmSync(shared, { recursive: true });
  prompt();
  await waitFor(() => readRecord().problem);
  expect([readRecord().problem, existsSync(shared)]).toEqual(["~/shared is missing, or is not a folder", false]);
  expect(repo.run("status").out).toMatch(/exported\sdaily\sto\s~\/shared.*is\smissing/s);
  mkdirSync(shared);
  passAnHour();
  prompt();
  await waitFor(() => readRecord().written_utc);
  expect(readRecord().problem).toBeUndefined();
});

test.each([false, true])("a repository cannot switch it on or move it (with its own install: %p)", (isInstalled) => {
  const { repo, shared, prompt, listClaims } = machine("mode: audit\n");
  repo.write({ ".token-optimizer.yaml": `export_folder: ${repo.path("out")}\n`, "out/": "" });
  if (isInstalled) repo.run("setup --scope repo --client claude --yes");
  prompt();
  expect([listClaims(), repo.run("report --share").code]).toEqual([[], 1]);
  repo.write({ [USER_CONFIG]: "export_folder: ~/shared\n" }).run("report --share");
  expect([readdirSync(repo.path("out")).length, readdirSync(shared).length]).toEqual([0, 1]);
});

test("a link in the export's place is replaced, and not followed", () => {
  const { repo, shared } = machine();
  repo.write({ "mine.json": "mine" }).run("report --share");
  const path = join(shared, readdirSync(shared)[0]);
  rmSync(path);
  symlinkSync(repo.path("mine.json"), path);
  expect([repo.run("report --share").code, repo.read("mine.json")]).toEqual([0, "mine"]);
});
