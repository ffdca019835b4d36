/** `optimize` with no client on PATH, or with a stand-in. test/e2e/optimize.test.ts has the real ones. */
import { expect, test } from "bun:test";
import { Repo } from "../support/repo.ts";
import { withLongConversations } from "../support/transcripts.ts";

const SETTINGS = "../home/.claude/settings.json";
const CONFIG = "../home/.config/token-optimizer/config.yaml";
const MINE = '{\r\n\t"theme": "dark"\r\n}\r\n';

/** The history of the logs is kept outside the snapshots. */
function start(files = {}) {
  const repo = withLongConversations(new Repo({ [SETTINGS]: MINE, ...files }));
  repo.env.XDG_DATA_HOME = `${repo.folder}/data`;
  return repo;
}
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
  expect(settings).toMatchObject({ theme: "dark", autoCompactWindow: 250_000 });
  expect(Object.keys(settings.hooks).sort()).toEqual(["PreCompact", "SessionStart", "UserPromptSubmit"]);
  expect(Object.keys(repo.snapshot()).filter((path) => /agents|skills/.test(path))).toEqual([]);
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
    out: expect.stringMatching(/\+.*autoCompactWindow/),
    err: expect.stringMatching(/pass --yes/),
  });
  expect(repo.run("optimize --json").code).toBe(2);
  expect(repo.run("optimize --dry-run --yes")).toMatchObject({
    code: 0,
    out: expect.stringMatching(/autoCompactWindow/),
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
  const repo = start({ [CONFIG]: "# mine\n" });
  const before = repo.snapshot();
  repo.run("optimize --yes");
  const { levers } = repo.runJson("optimize --set context_window_claude=150000 --yes");
  expect(levers[0].in_plan.saving_usd.expected).toBeGreaterThan(0);
  expect(repo.json(SETTINGS).autoCompactWindow).toBe(150_000);
  expect(repo.runJson("optimize --set context_window_claude=150000").changes).toEqual([]);
  repo.run("optimize --undo");
  expect(repo.snapshot()).toEqual(before);
});

test("a value that the user chose stays, whether before or after", () => {
  const chosen = start({ [SETTINGS]: '{ "autoCompactWindow": 390000 }' });
  expect(chosen.runJson("optimize --yes").changes).toEqual([]);
  expect(start({ [CONFIG]: "context_window_claude: 390000\n" }).runJson("optimize --yes").changes).toEqual([]);

  const repo = start();
  repo.run("optimize --yes");
  repo.write({ [SETTINGS]: repo.read(SETTINGS).replace("250000", "300000").replace("dark", "light") });
  expect(repo.runJson("optimize --yes").trials).toEqual([]);
  repo.run("optimize --undo");
  expect(repo.json(SETTINGS)).toEqual({ theme: "light", autoCompactWindow: 300_000 });
});

test("disable, enable and remove cover what it set", () => {
  const repo = start();
  const before = repo.snapshot();
  repo.run("optimize --yes");
  repo.run("disable");
  expect(repo.json(SETTINGS).autoCompactWindow).toBeUndefined();
  expect(repo.run("optimize --yes")).toMatchObject({ code: 1, err: expect.stringMatching(/enable --scope user/) });
  repo.run("enable");
  expect(repo.json(SETTINGS).autoCompactWindow).toBe(250_000);
  repo.run("remove --scope user");
  expect(repo.snapshot()).toEqual(before);
});

test("undo leaves what setup installed, whichever came first", () => {
  const repo = start();
  repo.run("setup --scope user --client claude");
  const setUp = repo.snapshot();
  repo.run("optimize --holdout 10 --yes");
  expect(repo.read(CONFIG)).toContain("holdout_percent: 10");
  repo.run("optimize --undo");
  expect(repo.read(CONFIG)).not.toContain("holdout_percent: 10");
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
