/** install.ps1 and `token-optimizer install`, on Windows. `powershell` is 5.1 there, and PowerShell 7 under Wine. */
import { describe, expect, test } from "bun:test";
import * as fs from "node:fs";
import { join } from "node:path";
import { version } from "../../package.json";
import { run } from "../../src/lib/scratch.ts";
import { Account, IS_WINDOWS } from "../support/account.ts";
import { BINARY } from "../support/repo.ts";
import { answer, claudeLog, usage } from "../support/transcripts.ts";

const SCRIPT = fs.readFileSync(join(import.meta.dir, "../../install.ps1"), "utf8");
const ARCHIVE = "token-optimizer-windows-x64.zip";
const RELEASE = "~/my release";
const INSTALLED = "~/AppData/Local/token-optimizer/token-optimizer.exe";
/** The user's PATH is in the registry, of which a test has no scratch copy. So only a throwaway machine sets this. */
const MAY_EDIT_PATH = IS_WINDOWS && Boolean(process.env.TOKEN_OPTIMIZER_MAY_EDIT_PATH);

const zip = (content) =>
  new Bun.Archive({ "token-optimizer.exe": content, LICENSE: "text" }, { format: "zip" }).bytes();
const REAL_ARCHIVE = IS_WINDOWS && (await zip(fs.readFileSync(BINARY)));

/** An account with no binary yet, and a copy of a release. */
function prepare(archive = REAL_ARCHIVE) {
  const account = new Account({
    [`${RELEASE}/install.ps1`]: SCRIPT,
    [`${RELEASE}/${ARCHIVE}`]: archive,
    // As an editor on Windows would save it.
    [`${RELEASE}/SHA256SUMS`]: `\uFEFF${Bun.SHA256.hash(archive, "hex").toUpperCase()}  ${ARCHIVE}\r\n`,
  });
  fs.rmSync(account.bin, { recursive: true });
  account.env.PATH = account.env.PATH.replace(`${account.bin};`, "");
  return account;
}

async function runPowerShell({ root, env }, ...args) {
  const command = ["powershell", "-NoProfile", "-ExecutionPolicy", "Bypass", ...args];
  const { exitCode, stdout, stderr } = await run(command, { cwd: root, env, timeoutSeconds: 300 });
  return { exitCode, output: stdout + stderr };
}

const install = (account, ...args) => runPowerShell(account, "-File", account.path(`${RELEASE}/install.ps1`), ...args);
const evaluate = (account, text) =>
  runPowerShell(account, "-OutputFormat", "Text", "-EncodedCommand", Buffer.from(text, "utf16le").toString("base64"));
const saying = (exitCode, text) => ({ exitCode, output: expect.stringContaining(text) });

test("the script is ASCII, and has none of the operators that PowerShell 7 added", () => {
  expect(SCRIPT).toMatch(/^[\n -~]*$/);
  expect(SCRIPT).not.toMatch(/&&|\|\||\?\?|\?\.| \? |\$Is(Windows|Linux)|::new\(/);
});

describe.if(IS_WINDOWS)("install.ps1", () => {
  test("installs offline, upgrades a binary that is running, and uninstalls without the history", async () => {
    const account = prepare();
    expect(await install(account, "--from", `../${RELEASE.slice(2)}`, "--no-path")).toEqual(
      saying(0, `Installed token-optimizer ${version}`),
    );

    // Bun stands in for an older binary, and runs until its input ends.
    fs.copyFileSync(process.execPath, account.path(INSTALLED));
    const waiting = Bun.spawn([account.path(INSTALLED), "-e", "await Bun.stdin.text()"], { stdin: "pipe" });
    expect(await install(account, "-NoPath")).toEqual(saying(0, `in place of ${Bun.version}`));
    expect(await account.run("--version")).toBe(`${version}\n`);
    expect([waiting.exitCode, fs.readdirSync(account.bin).length]).toEqual([null, 2]);
    await waiting.stdin.end();
    await waiting.exited;

    await claudeLog(account, "one", [answer("first", usage(100))]).run("report");
    expect(await install(account, "--uninstall", "--no-path")).toEqual(saying(0, "Removed"));
    expect(fs.existsSync(account.bin)).toBe(false);
    expect(account.has("~/AppData/Local/token-optimizer-data/history.sqlite")).toBe(true);
  });

  test("an uninstall keeps the history that 0.3.0 has beside its binary", async () => {
    const history = "~/AppData/Local/token-optimizer/history.sqlite";
    const account = prepare().write({ [INSTALLED]: "old", [history]: "mine" });
    expect(await install(account, "--uninstall", "--no-path")).toEqual(saying(0, "stays"));
    expect([account.has(INSTALLED), account.read(history)]).toEqual([false, "mine"]);
  });

  test("downloads a version when it is piped, and an error then leaves the session open", async () => {
    const account = prepare();
    const files = {
      "/install.ps1": "install.ps1",
      "/v9.9.9/SHA256SUMS": "SHA256SUMS",
      [`/v9.9.9/${ARCHIVE}`]: ARCHIVE,
    };
    using server = Bun.serve({
      hostname: "127.0.0.1",
      port: 0,
      fetch({ url }) {
        const name = files[new URL(url).pathname.replace(version, "9.9.9")];
        return name
          ? new Response(fs.readFileSync(account.path(`${RELEASE}/${name}`)))
          : new Response("", { status: 404 });
      },
    });
    const { output } = await evaluate(
      account,
      `$script = (New-Object Net.WebClient).DownloadString('${server.url}install.ps1')
      try { $script | iex } catch { "caught $_" }
      & ([scriptblock]::Create($script)) --base-url '${server.url}v0.0.1' --version v${version} --prefix tools --no-path
      "left [$Name] $ErrorActionPreference"`,
    );
    expect(output).toContain("caught install.ps1: this script has no download address");
    expect(output).toContain("left [] Continue");
    expect(account.has("tools/bin/token-optimizer.exe")).toBe(true);
  });

  test("after any error the old binary is still there", async () => {
    const account = prepare(await zip("no program")).write({ [INSTALLED]: "old" });
    expect(await install(account, "--no-path")).toEqual(saying(1, "does not run here"));
    account.write({ [`${RELEASE}/${ARCHIVE}`]: "cut short" });
    expect(await install(account, "--no-path")).toEqual(saying(1, "does not match SHA256SUMS"));
    expect(await install(account, "--from", "nowhere")).toEqual(saying(1, "has no SHA256SUMS"));
    expect(await install(account, "--form", ".")).toEqual(saying(2, "unknown option --form"));
    expect([fs.readdirSync(account.bin), account.read(INSTALLED)]).toEqual([["token-optimizer.exe"], "old"]);
  });
});

describe.if(MAY_EDIT_PATH)("the user's PATH", () => {
  const KEY = "[Microsoft.Win32.Registry]::CurrentUser.CreateSubKey('Environment')";
  const OWN = "%USERPROFILE%\\mine;C:\\Ελλάς";

  async function readPath(account) {
    const value = `${KEY}.GetValue('Path', '', 'DoNotExpandEnvironmentNames')`;
    await evaluate(account, `[IO.File]::WriteAllText("$PWD\\path.txt", "$(${KEY}.GetValueKind('Path')) $(${value})")`);
    return account.read("path.txt");
  }

  test.each([
    ["install.ps1", (account) => install(account)],
    ["token-optimizer install", (account) => account.run("install", { binary: BINARY })],
  ])("gets the folder once from %s, and is as before after an uninstall", async (_, runInstall) => {
    const account = prepare();
    await evaluate(account, `${KEY}.SetValue('Path', '${OWN}', 'ExpandString')`);
    await runInstall(account);
    await runInstall(account);
    expect(await readPath(account)).toBe(`ExpandString ${OWN};${account.bin}`);
    await install(account, "--uninstall");
    expect(await readPath(account)).toBe(`ExpandString ${OWN}`);
  });
});
