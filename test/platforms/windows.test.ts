/** What is particular to Windows. These run there, and under Wine through `bun run check:platforms`. */
import { Database } from "bun:sqlite";
import { describe, expect, test } from "bun:test";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { codexDriver } from "../../src/clients/codex/driver.ts";
import { pointAtModel } from "../../src/clients/shared/session.ts";
import { run } from "../../src/lib/scratch.ts";
import { conversation_count as RELEASED_COUNT } from "../fixtures/history-0.3.0/report.json";
import { Account, CLIENT_PACKAGES, IS_WINDOWS } from "../support/account.ts";
import { lines } from "../support/repo.ts";
import { answer, claudeLog, usage } from "../support/transcripts.ts";

const BESIDE_BINARY = "~/AppData/Local/token-optimizer";
const DATA = "~/AppData/Local/token-optimizer-data";
const CODEX = join(CLIENT_PACKAGES, "@openai/codex-win32-x64/vendor/x86_64-pc-windows-msvc/bin/codex.exe");
const LOG_LINE = "2026-12-01T12:00:00Z\tredirect\tfull_file_read\tRead client=claude conversation=1\tbig.txt\n";

const toGitBash = (path) => path.replace(/^(\w):/, (_, drive) => `/${drive.toLowerCase()}`).replaceAll("\\", "/");
const list = (account, folder) => fs.readdirSync(account.path(folder)).sort();

/** The reason of the hook's denial, if it denies. Each call is a conversation of its own. */
async function callHook(account, tool_name, tool_input) {
  const call = { session_id: crypto.randomUUID(), cwd: account.root, tool_name, tool_input };
  const reply = await account.run("hook --platform=claude", { stdin: JSON.stringify(call) });
  return reply ? JSON.parse(reply).hookSpecificOutput.permissionDecisionReason : undefined;
}

/** The files that 0.3.0 left after `setup --scope user`, some work and a `report`. The history's logs are gone. */
function restoreRelease(config = "") {
  const account = new Account();
  const [configFile, state] = ["~/AppData/Roaming/token-optimizer/config.yaml", BESIDE_BINARY].map(account.path);
  account.write({
    "~/.token-optimizer/user/places.json": JSON.stringify({ config: configFile, state }),
    "~/AppData/Roaming/token-optimizer/config.yaml": `mode: audit\n${config}`,
    [`${BESIDE_BINARY}/decisions.log`]: LOG_LINE,
    [`${BESIDE_BINARY}/state/claude.fired`]: "",
    [`${BESIDE_BINARY}/LICENSE`]: "the archive's",
    [`${BESIDE_BINARY}/mine.cmd`]: "the user's",
    "big.txt": lines(600),
  });
  writeReleasedHistory(account);
  return account;
}

function writeReleasedHistory(account) {
  using database = new Database(account.path(`${BESIDE_BINARY}/history.sqlite`));
  database.run(fs.readFileSync(join(import.meta.dir, "../fixtures/history-0.3.0/history.sql"), "utf8"));
  database.run("UPDATE parts SET path = replace(replace(path, '/home/user', ?), '/', '\\')", [account.home]);
}

const countConversations = async (account) => (await account.runJson("report --all-projects")).conversation_count;

describe.if(IS_WINDOWS)("the files that 0.3.0 kept beside the binary", () => {
  const NOT_OURS = ["LICENSE", "mine.cmd", "token-optimizer.exe"];

  test.each([
    ["a command", (account) => account.run("--version")],
    ["a hook", (account) => callHook(account, "Read", { file_path: "big.txt" })],
    [
      "parallel hooks",
      (account) => Promise.all([1, 2, 3].map(() => callHook(account, "Read", { file_path: "big.txt" }))),
    ],
  ])("outlast that release's uninstall, once the new binary has run as %s", async (_, runOnce) => {
    const account = restoreRelease();
    await runOnce(account);
    expect(list(account, BESIDE_BINARY)).toEqual(NOT_OURS);

    const binary = account.path("~/kept.exe");
    fs.renameSync(account.path(`${BESIDE_BINARY}/token-optimizer.exe`), binary);
    fs.rmSync(account.path(BESIDE_BINARY), { recursive: true });
    expect((await account.runJson("report --all-projects", { binary })).conversation_count).toBe(RELEASED_COUNT);
    expect(account.read(`${DATA}/decisions.log`)).toContain(LOG_LINE);
    expect(account.has(`${DATA}/state/claude.fired`)).toBe(true);
  });

  test("move under the names that the config gave them", async () => {
    const account = restoreRelease("log: logs/mine.log\nstate_dir: scratch\n");
    account.write({ [`${BESIDE_BINARY}/logs/mine.log`]: LOG_LINE, [`${BESIDE_BINARY}/scratch/claude.fired`]: "" });
    await callHook(account, "Read", { file_path: "big.txt" });
    expect(account.read(`${DATA}/logs/mine.log`)).toMatch(/^.*\tredirect\t.*\n.*\twould_redirect\t.*\n$/);
    expect(account.has(`${DATA}/scratch/claude.fired`)).toBe(true);
  });

  test("replace nothing if 0.3.0 runs again and makes new ones", async () => {
    const account = restoreRelease();
    await account.run("--version");
    account.write({ [`${BESIDE_BINARY}/decisions.log`]: LOG_LINE, [`${BESIDE_BINARY}/history.sqlite`]: "the second" });
    expect(await countConversations(account)).toBe(RELEASED_COUNT);
    expect(account.read(`${DATA}/decisions.log`)).toBe(LOG_LINE + LOG_LINE);
    const aside = list(account, DATA).find((name) => name.startsWith("from-0.3.0"));
    expect(account.read(`${DATA}/${aside}/history.sqlite`)).toBe("the second");
  });

  test("a history that is open is used where it is, and moves later", async () => {
    const account = restoreRelease();
    {
      using open = new Database(account.path(`${BESIDE_BINARY}/history.sqlite`));
      open.run("SELECT count(*) FROM parts");
      expect(await countConversations(account)).toBe(RELEASED_COUNT);
      expect(account.has(`${DATA}/history.sqlite`)).toBe(false);
    }
    expect(await countConversations(account)).toBe(RELEASED_COUNT);
    expect(list(account, BESIDE_BINARY)).toEqual(NOT_OURS);
  });
});

describe.if(IS_WINDOWS)("on Windows", () => {
  test("an install goes to the profile, whatever HOME says, and remove takes all of it back", async () => {
    const account = new Account();
    await account.run("setup --scope user --client claude --client codex --client copilot --mode audit --yes");
    expect(["~/.claude/settings.json", "~/.codex/hooks.json", "~/.copilot/agents"].filter(account.has)).toHaveLength(3);
    expect(fs.existsSync(account.env.HOME)).toBe(false);
    expect((await account.runJson("remove --scope user")).preserved).toEqual([]);
    expect(list(account, "~/")).toEqual(["AppData", "my repo", "tmp"]);
  });

  test("an install that 0.3.0 made under HOME can still be removed", async () => {
    const account = new Account();
    const { HOME } = account.env;
    const [folder, agent] = [join(HOME, ".claude"), join(HOME, ".claude/agents/platform-bulk-reader.md")];
    const text = "---\nname: platform-bulk-reader\n---\n<!-- OWNERSHIP MARKER: token-optimizer -->\n";
    const agents = { [agent]: { hashes: [Bun.SHA256.hash(text, "hex")], repositories: [HOME] } };
    const record = { version: 1, clients: ["claude"], created: [folder], blanks: {}, config: {} };
    account.write({
      "~/../elsewhere/.claude/agents/platform-bulk-reader.md": text,
      "~/../elsewhere/.token-optimizer/agents.json": JSON.stringify({ version: 1, agents, created: [dirname(agent)] }),
      "~/../elsewhere/.token-optimizer/user/install.json": JSON.stringify(record),
    });
    await account.run("remove --scope user");
    expect(fs.readdirSync(HOME)).toEqual([]);
  });

  test("a binary of another name is tried without a link", async () => {
    const account = new Account();
    const binary = account.path("~/download.exe");
    fs.renameSync(account.path(`${BESIDE_BINARY}/token-optimizer.exe`), binary);
    await account.run("setup --client claude --mode redirect --yes", { binary });
    expect(account.read(".token-optimizer.yaml")).toMatch(/^mode: redirect/m);
  });

  test("Codex follows neither HOME nor USERPROFILE, and its offline run still reads the scratch home", async () => {
    const { home, root, env, folder } = new Account();
    const offline = pointAtModel(codexDriver, { folder, home, repo: root }, { url: "http://127.0.0.1:9" }, env);
    fs.writeFileSync(join(home, ".codex/config.toml"), "the-scratch-config");
    const { stderr } = await run([CODEX, "features", "list"], { cwd: root, env: offline.env, timeoutSeconds: 120 });
    expect(stderr).toContain("the-scratch-config");
  });

  test("a client that npm installed as a batch file gets any argument whole", async () => {
    const account = new Account({ "client.cmd": '@"%dp0%\\show.js" %*\r\n', "show.js": "console.log(Bun.argv[2])" });
    fs.copyFileSync(process.execPath, account.path("node.exe"));
    const prompt = 'Say "done" & stop,\nat 100%';
    expect(await account.run([prompt], { binary: account.path("client.cmd") })).toBe(`${prompt}\n`);
  });

  test("the hook's empty files are known as ours, though Windows has no private mode", async () => {
    const account = new Account({ "big.txt": lines(600) });
    await account.run("setup --scope user --client claude --mode audit --yes");
    account.write({ [`${DATA}/decisions.log`]: "" });
    await callHook(account, "Read", { file_path: "big.txt" });
    expect(account.read(`${DATA}/decisions.log`)).toContain("would_redirect");
    await account.run("remove --scope user --purge");
    expect(account.has(DATA)).toBe(false);
  });

  test("the read gate knows Git Bash's paths", async () => {
    const files = { "big.txt": lines(600), "~/tmp/big.txt": lines(600), ".token-optimizer/state/.keep": "" };
    const account = new Account({ ".token-optimizer.yaml": "mode: redirect\ncost_gate: false\n", ...files });
    const folder = toGitBash(account.root);
    const holds = async (command) => Boolean(await callHook(account, "Bash", { command }));
    for (const command of [
      `cat "${folder}/big.txt"`,
      `cat "/cygdrive${folder}/BIG.txt"`,
      `cd "${folder}" && cat big.txt`,
      `cat "${folder}"/*.txt`,
      "cat /tmp/big.txt",
    ])
      expect([command, await holds(command)]).toEqual([command, true]);
    // This is in Git's own folder, and not at the root of the drive.
    expect(await holds(`cat "${folder.slice(2)}/big.txt"`)).toBe(false);
    expect(await callHook(account, "Read", { file_path: `${folder}/big.txt` })).toContain("held back");
  });

  test("a resume command runs in PowerShell, and is POSIX in Git Bash", async () => {
    const account = new Account({ "it's [here]/.keep": "" });
    const [cwd, id] = [account.path("it's [here]"), crypto.randomUUID()];
    claudeLog(account, id, [answer("first", usage(100), { cwd, sessionId: id })]);
    const spell = async (env) => (await account.runJson(`report --conversation ${id}`, { env })).resume_command;

    const script = `function claude { [IO.File]::WriteAllText("$PWD/ran.txt", "$args") }; ${await spell({})}`;
    const encoded = Buffer.from(script, "utf16le").toString("base64");
    const options = { cwd: account.home, env: account.env, timeoutSeconds: 120 };
    await run(["powershell", "-NoProfile", "-EncodedCommand", encoded], options);
    expect(account.read("it's [here]/ran.txt").trim()).toBe(`--resume ${id}`);
    expect(await spell({ MSYSTEM: "MINGW64" })).toEndWith(`\\it'\\''s [here]' && claude --resume ${id}`);
  });

  test("a binary that is off PATH is reported with advice that fits Windows", async () => {
    const account = new Account();
    const env = { PATH: account.env.PATH.replace(`${account.bin};`, "") };
    const { notes } = await account.runJson("setup --client claude --mode audit --yes", { env });
    expect(notes.join()).toContain(`open a new terminal. If that does not help, run: & '${account.bin}`);
  });
});
