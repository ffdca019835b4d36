/** Each command is run in the real shell, where a program prints its folder, a variable and its arguments. */
import { expect, test } from "bun:test";
import { spellForPosix, spellForPowerShell } from "../../src/lib/shell-command.ts";
import { PWSH, runInPowerShell } from "../support/powershell.ts";
import { Repo } from "../support/repo.ts";

const FOLDER = "Zoë's [work] $HOME; ‘a’ `b`";
const WORDS = ["--resume", "a b", "it's", "$HOME", "@all", "a,b", "-x.y", "#1", "(c)", "1e3", "C:\\a\\b", "’"];
const SHOW = "console.log(JSON.stringify([process.cwd(), process.env.PROFILE, ...process.argv.slice(2)]))";

const repo = new Repo({ [`${FOLDER}/show.js`]: SHOW }).link("my bun", process.execPath);
const words = [repo.path("my bun"), "show.js", ...WORDS];
const folder = repo.path(FOLDER);
const CASES = [FOLDER, undefined].map((PROFILE) => [
  { folder, variables: { PROFILE } },
  [folder, PROFILE ?? null, ...WORDS],
]);

test.each(CASES)("sh runs the command as it was meant (%#)", (setting, expected) => {
  const env = { PATH: "/usr/bin:/bin", PROFILE: "mine" };
  const { stdout } = Bun.spawnSync(["sh", "-c", spellForPosix(words, setting)], { env });
  expect(JSON.parse(stdout)).toEqual(expected);
});

test.if(Boolean(PWSH))("PowerShell runs it as it was meant, and the user's variable is as before", () => {
  const scripts = CASES.map(
    ([setting]) => `$env:PROFILE = 'mine'; ${spellForPowerShell(words, setting, { PROFILE: "mine" })}; $env:PROFILE`,
  );
  const printed = runInPowerShell(repo, scripts).map((text) => text.trimEnd().split("\n"));
  expect(printed.map(([shown, after]) => [JSON.parse(shown), after])).toEqual(
    CASES.map(([, expected]) => [expected, "mine"]),
  );
});

test("a plain command needs no quotes, and has nothing that Windows PowerShell 5.1 lacks", () => {
  const setting = { folder: "C:\\src", variables: { CODEX_HOME: "C:\\work" } };
  expect(spellForPowerShell(["codex", "resume", "01-ab"], setting, {})).toBe(
    "cd -LiteralPath 'C:\\src' -ErrorAction Stop; $env:CODEX_HOME = 'C:\\work'; codex resume 01-ab; $env:CODEX_HOME = $null",
  );
});
