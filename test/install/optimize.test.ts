/** `optimize` with no client on PATH, or with a stand-in. test/e2e/optimize.test.ts has the real ones. */

import { expect, test } from "bun:test";
import { openUser } from "../../src/project/user.ts";
import { USER_CONFIG } from "../support/folders.ts";
import { Repo } from "../support/repo.ts";
import { withLongConversations } from "../support/transcripts.ts";

const SETTINGS = "../home/.claude/settings.json";
const MINE = '{\r\n\t"theme": "dark"\r\n}\r\n';

/** The history of the logs is kept outside the snapshots. */
function start(files = {}) {
  const repo = withLongConversations(new Repo({ [SETTINGS]: MINE, ...files }));
  repo.env.XDG_DATA_HOME = `${repo.folder}/data`;
  return repo;
}
/** Claude Code gets its window from the mod, which asks for it in our config. */
const readWindow = (repo) => openUser(repo.env).config.context_window_claude;
const listApplied = (repo) => repo.runJson("optimize --dry-run").applied_earlier.map(({ lever }) => lever);

test("it applies the forecast's plan and no more, once, and undo gives back every byte", () => {
  const repo = start();
  const before = repo.snapshot();
  const { plan } = repo.runJson("forecast --all-projects");
  const done = repo.runJson("optimize --yes");
  expect(done).toMatchObject({ applied: true, plan });
  expect(done.trials).toMatchObject([
    { lever: "context_window", result: "unconfirmed", evidence: expect.stringMatching(/no claude on PATH/) },
  ]);
  const settings = repo.json(SETTINGS);
  expect(settings).toEqual({ theme: "dark", hooks: expect.anything() });
  expect(readWindow(repo)).toBe(250_000);
  expect(Object.keys(settings.hooks).sort()).toEqual(["PreCompact", "SessionStart", "UserPromptSubmit"]);
  expect(Object.keys(repo.snapshot()).filter((path) => /agents|SKILL/.test(path))).toEqual([]);
  expect(repo.runJson("status").levers.map(({ id }) => id)).toEqual(["context_window"]);
  expect(repo.run("doctor").code).toBe(0);

  const after = repo.snapshot();
  const again = repo.runJson("optimize");
  expect(again.changes).toEqual([]);
  expect(again.applied_earlier).toMatchObject([{ predicted: { usd_per_month: plan.monthly_saving_usd } }]);
  expect(repo.snapshot()).toEqual(after);
  expect(repo.run("optimize --undo").code).toBe(0);
  expect(repo.snapshot()).toEqual(before);
});

test("without a terminal it shows the diff and needs --yes, and a dry run changes nothing", () => {
  const repo = start();
  const before = repo.snapshot();
  expect(repo.run("optimize")).toMatchObject({
    code: 2,
    out: expect.stringMatching(/\+context_window_claude/),
    err: expect.stringMatching(/pass --yes/),
  });
  expect(repo.run("optimize --json").code).toBe(2);
  expect(repo.run("optimize --dry-run --yes")).toMatchObject({
    code: 0,
    out: expect.stringMatching(/context_window_claude/),
  });
  expect(repo.snapshot()).toEqual(before);
});

test("a quality lever is applied only when named, and can be undone alone", () => {
  const repo = start();
  repo.run("optimize --yes");
  const without = repo.read(SETTINGS);
  expect(without).not.toContain("model");
  repo.run("optimize --with model --yes");
  expect(repo.json(SETTINGS).model).toBe("sonnet");
  repo.run("optimize --undo --only model");
  expect(repo.read(SETTINGS)).toBe(without);
  expect(listApplied(repo)).toEqual(["context_window"]);
});

test("--set asks for a setting, and undo goes back to before the first run", () => {
  const repo = start({ [USER_CONFIG]: "# mine\n" });
  const before = repo.snapshot();
  repo.run("optimize --yes");
  const { levers } = repo.runJson("optimize --set context_window_claude=150000 --yes");
  expect(levers[0].in_plan.saving_usd.expected).toBeGreaterThan(0);
  expect(readWindow(repo)).toBe(150_000);
  expect(repo.runJson("optimize --set context_window_claude=150000").changes).toEqual([]);
  repo.run("optimize --undo");
  expect(repo.snapshot()).toEqual(before);
});

test("a value that the user chose stays, whether before or after", () => {
  const chosen = start({ [SETTINGS]: '{ "autoCompactWindow": 390000 }' });
  expect(chosen.runJson("optimize --yes").changes).toEqual([]);
  expect(start({ [USER_CONFIG]: "context_window_claude: 390000\n" }).runJson("optimize --yes").changes).toEqual([]);

  const repo = start();
  repo.run("optimize --yes --with model");
  repo.write({ [SETTINGS]: repo.read(SETTINGS).replace("sonnet", "opus").replace("dark", "light") });
  expect(repo.runJson("optimize --yes").trials).toEqual([]);
  repo.run("optimize --undo");
  expect(repo.json(SETTINGS)).toEqual({ theme: "light", model: "opus" });
});

test.each([
  ["--with effort", "maxEffortLevel", "high", "low"],
  ["--with model", "model", "opus", "sonnet"],
])("%s replaces the user's own %s until it is undone", (flags, key, own, wanted) => {
  const repo = start({ [SETTINGS]: `{\r\n\t"${key}": ${JSON.stringify(own)}\r\n}\r\n` });
  const before = repo.snapshot();
  const seen = ["optimize --yes", `optimize --yes ${flags}`, "optimize --yes", "disable", "enable"].map((command) => {
    repo.run(command);
    return repo.json(SETTINGS)[key];
  });
  expect(seen).toEqual([own, wanted, wanted, own, wanted]);
  repo.run("optimize --undo");
  expect(repo.snapshot()).toEqual(before);
});

test.each([
  ["--with context_window", { autoCompactWindow: 390_000 }, "context_window_claude", 250_000],
  ["--set context_window_claude=200000", { autoCompactWindow: 390_000 }, "context_window_claude", 200_000],
  ["--set cache_ttl=1h", { promptCacheTtl: "5m" }, "cache_ttl", "1h"],
])("%s is given to the mod, and the user's own %j stays in their file", (flags, own, key, wanted) => {
  const repo = start({ [SETTINGS]: JSON.stringify(own) });
  const before = repo.snapshot();
  const seen = ["optimize --yes", `optimize --yes ${flags}`, "optimize --yes"].map((command) => {
    repo.run(command);
    return openUser(repo.env).config[key];
  });
  expect(seen).toEqual([undefined, wanted, wanted]);
  expect(repo.json(SETTINGS)).toMatchObject(own);
  repo.run("optimize --undo");
  expect(repo.snapshot()).toEqual(before);
});

test("--only is no consent, and no flag overrules a variable or raises a lower choice", () => {
  const repo = start({ [SETTINGS]: '{ "autoCompactWindow": 390000, "model": "haiku" }' });
  const before = repo.snapshot();
  expect(repo.run("optimize --yes --only context_window").out).toContain("optimize --with context_window");
  repo.env.CLAUDE_CODE_EFFORT_LEVEL = "high";
  repo.run("optimize --yes --with effort,model");
  expect(repo.snapshot()).toEqual(before);
});

test("a lever's key that the user set in our config stays, and status lists the lever", () => {
  const repo = start({ [USER_CONFIG]: "cache_ttl: 1h\n" });
  repo.run("setup --scope user --client claude");
  const { levers } = repo.runJson("optimize --yes");
  expect(levers.find(({ id }) => id === "cache_ttl")).toMatchObject({ verdict: "blocked", needs_consent: true });
  expect(repo.read(USER_CONFIG)).toContain("cache_ttl: 1h");
  expect(repo.run("status").out).toMatch(/cache_ttl +as set in your config +no estimate yet/);
});

test("the prediction shows before any new conversation, and the plan is offered again once it is switched off", () => {
  const repo = start();
  const { plan } = repo.runJson("optimize --yes");
  const monthly = `~$${plan.monthly_saving_usd.expected.toFixed(2)}`;
  expect(repo.run("status").out).toContain(monthly);
  expect(repo.run("report --all-projects").out).toContain(monthly);
  expect(repo.runJson("forecast --all-projects").plan.levers).toEqual([]);
  repo.run("disable");
  expect(repo.runJson("forecast --all-projects").plan).toEqual(plan);
});

test("the window is left out where hooks are off, since nothing would be carried over a summary", () => {
  const { trials, changes } = start({ [SETTINGS]: '{ "disableAllHooks": true }' }).runJson("optimize --yes");
  expect(trials).toMatchObject([{ result: "failed", evidence: expect.stringMatching(/off: disableAllHooks/) }]);
  expect(changes).toEqual([]);
});

test("--set applies a setting for which the history gives no reason", () => {
  const repo = start();
  repo.run("optimize --yes --set subagent_cache_ttl=1h --set side_requests_off=[recaps]");
  expect(repo.json(SETTINGS)).toMatchObject({ awaySummaryEnabled: false });
  expect(repo.read(USER_CONFIG)).toContain("subagent_cache_ttl: 1h");
});

test("doctor checks the user's levers in a repository that has its own install", () => {
  const repo = start();
  for (const command of ["optimize --yes", "setup --scope repo --client claude"]) repo.run(command);
  expect(repo.run("doctor --verbose").out).toMatch(/context window: +compacts at 217,000/);
  repo.write({ [SETTINGS]: '{ "autoCompactWindow": 250000 }' });
  expect(repo.run("doctor")).toMatchObject({
    code: 1,
    out: expect.stringMatching(/BROKEN .*carry-over \(user-wide\)/),
  });
  expect(repo.run("doctor --scope repo").code).toBe(0);
});

test("disable, enable and remove cover what it set", () => {
  const repo = start();
  const before = repo.snapshot();
  repo.run("optimize --yes --with model");
  repo.run("disable");
  expect(repo.json(SETTINGS).model).toBeUndefined();
  expect(repo.run("optimize --yes")).toMatchObject({ code: 1, err: expect.stringMatching(/enable --scope user/) });
  repo.run("enable");
  expect(repo.json(SETTINGS).model).toBe("sonnet");
  repo.run("remove --scope user");
  expect(repo.snapshot()).toEqual(before);
});

test("undo leaves what setup installed, whichever came first", () => {
  const repo = start();
  repo.run("setup --scope user --client claude");
  const setUp = repo.snapshot();
  repo.run("optimize --holdout 10 --yes");
  expect(repo.read(USER_CONFIG)).toContain("holdout_percent: 10");
  repo.run("optimize --undo");
  expect(repo.read(USER_CONFIG)).not.toContain("holdout_percent: 10");
  expect(repo.read(SETTINGS)).toBe(setUp["/home/.claude/settings.json"].replace(/^\d+ /, ""));

  const later = start();
  for (const command of ["optimize --yes", "setup --scope user", "optimize --undo"]) later.run(command);
  expect(later.read(SETTINGS)).toBe(repo.read(SETTINGS));
});

test("a lever that cannot be tried in the installed client is left out", () => {
  const repo = start();
  repo.fakeClient("claude", "2.1.358");
  const { trials, plan, changes } = repo.runJson("optimize --yes");
  expect(trials).toMatchObject([
    { lever: "context_window", result: "failed", evidence: expect.stringMatching(/sent no request/) },
  ]);
  expect([plan.levers, changes]).toEqual([[], []]);
});

test("a holdout is refused where hooks are off, since the mod could not apply the levers", () => {
  const repo = start();
  repo.run("optimize --yes");
  repo.write({ [SETTINGS]: repo.read(SETTINGS).replace("{", '{ "disableAllHooks": true,') });
  const before = repo.snapshot();
  expect(repo.run("optimize --holdout 20 --yes").err).toMatch(/would stop context_window: .*disableAllHooks/);
  expect(repo.snapshot()).toEqual(before);
});

test.each([
  ["--only window", /no lever "window"/],
  ["--with model --without model", /both asked for and left out/],
  ["--set context_window=1", /Use context_window_claude or/],
  ["--set context_window_claude=1", /--set context_window_claude must be/],
  ["--set cache_ttl", /KEY=VALUE/],
  ["--holdout 101", /--holdout must be/],
  ["--undo --with model", /--undo cannot take --with/],
])("optimize %s is bad usage", (flags, err) => {
  expect(new Repo().run(`optimize ${flags}`)).toMatchObject({ code: 2, err: expect.stringMatching(err) });
});

test("a diff of the home folder says so, and remove says where the history stays", () => {
  const repo = start();
  expect(repo.run("optimize --yes").out).toMatch(/^In .*home:\n\w+ \./m);
  expect(repo.run("remove --scope user --purge").out).toContain(`stays in ${repo.folder}/data/token-optimizer/history`);
});
