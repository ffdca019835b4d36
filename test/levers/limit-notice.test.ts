import { expect, test } from "bun:test";
import { appendFileSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { historyPath } from "../../src/ledger/history/database.ts";
import { findReadingsFolder, listCapturedReadings } from "../../src/store/limit-readings.ts";
import { STATE_FOLDER, USER_CONFIG, USER_LOG } from "../support/folders.ts";
import { codexLimits } from "../support/limit-logs.ts";
import { Repo } from "../support/repo.ts";
import { answer, jsonl, usage } from "../support/transcripts.ts";

const HOUR = 3_600_000;
const RESET = 1000 * Math.floor(Date.now() / 1000) + 4 * HOUR;
const rowsOf = (context, model) =>
  [usage(0, 33_000), usage(0, 0, context)].map((used, index) =>
    answer(`${index}`, used, { timestamp: new Date().toISOString(), model }),
  );

function open(rows = [], config = "") {
  const repo = new Repo({ [USER_CONFIG]: config, "log.jsonl": jsonl(rows) });
  const origin = { session_id: "session", cwd: repo.root, transcript_path: repo.path("log.jsonl") };
  return {
    repo,
    origin,
    list: () => listCapturedReadings(repo.env).sort((a, b) => a.time - b.time),
    /** An idle conversation's last request was half an hour ago. */
    draw(used_percentage, { resetsAt = RESET, isIdle = false, session_id = "session", env } = {}) {
      const prompt_cache = { ttl: "1h", expires_at: (Date.now() + (isIdle ? HOUR / 2 : HOUR)) / 1000 };
      const rate_limits = { five_hour: { used_percentage, resets_at: resetsAt / 1000 } };
      const payload = { ...origin, session_id, exceeds_200k_tokens: false, prompt_cache, rate_limits };
      return repo.run("statusline", { stdin: JSON.stringify(payload), env }).out.trim();
    },
    send(usedPercent, { resetsAt = RESET, interactive = true } = {}) {
      const state = { limits: [{ name: "five_hour", minutes: 300, usedPercent, resetsAt }] };
      const facts = { kind: "limits", interactive, state };
      return repo.reply({ ...origin, hook_event_name: "Mod", protocol: 1, facts })?.effects;
    },
  };
}

const listShares = (list) => list().map(({ usedPercent }) => usedPercent);

test("only a change is kept, whether the mod or the status line brings it", () => {
  const { draw, send, list } = open();
  send(14);
  draw(14.000000000000002);
  draw(15);
  send(15);
  expect(listShares(list)).toEqual([14, 15]);
});

test("an idle conversation's old share is not kept, and a true fall is", () => {
  const { draw, list } = open();
  draw(40);
  draw(30, { isIdle: true });
  draw(38);
  draw(8);
  draw(40, { isIdle: true });
  draw(9);
  expect(listShares(list)).toEqual([40, 8, 9]);
});

test("profiles and accounts stay apart", () => {
  const { repo, draw } = open();
  draw(40);
  draw(10, { env: { CLAUDE_CONFIG_DIR: join(repo.home, "work") }, session_id: "work" });
  draw(20, { resetsAt: RESET - HOUR, session_id: "other" });
  const windows = repo.runJson("limits").windows.map(({ profile, used_percent }) => [profile, used_percent]);
  const usual = join(repo.home, ".claude");
  expect(windows.sort()).toEqual([
    [usual, 20],
    [usual, 40],
    [join(repo.home, "work"), 10],
  ]);
});

test("what is no percentage, or of no open window, is not kept", () => {
  const { draw, send, list } = open();
  for (const share of [-1, 101, 1798776881, "50", null]) {
    expect(draw(share)).not.toContain("limit");
    expect(send(share)).toBeUndefined();
  }
  expect(draw(90, { resetsAt: RESET - 5 * HOUR })).toEndWith("5h limit 90%");
  draw(50, { resetsAt: 1000 * RESET });
  expect(list()).toEqual([]);
});

test("readings outlast the history, the state and a torn line", () => {
  const { repo, draw } = open();
  draw(20);
  const folder = findReadingsFolder(repo.env);
  appendFileSync(join(folder, readdirSync(folder)[0]), '{"usedPercent":900}\n{"client":"cla');
  draw(30);
  repo.run("limits");
  for (const path of [historyPath(repo.env), repo.path(`${STATE_FOLDER}/state`), repo.path(USER_LOG)])
    rmSync(path, { recursive: true, force: true });
  expect(repo.runJson("limits").windows).toMatchObject([{ used_percent: 30 }]);
});

test("the row stays where nothing can be kept, and nothing is kept while we are off", () => {
  const { repo, draw, list } = open();
  expect(draw(20, { env: { XDG_DATA_HOME: repo.path("log.jsonl") } })).toEndWith("5h limit 20%");
  draw(20, { env: { TOKEN_OPTIMIZER_MODE: "off" } });
  expect(list()).toEqual([]);
});

test("the user is told once a window, when it will not last", () => {
  const { send } = open(rowsOf(250_000));
  expect([send(30), send(60, { resetsAt: RESET - 3 * HOUR }), send(60, { interactive: false })]).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
  const [{ kind, toUser, toModel }] = send(60);
  expect([kind, toModel]).toEqual(["tell", undefined]);
  expect(toUser).toMatch(
    /^You have used 60% of your 5-hour limit. At this pace it runs out in about 4\dm, 3h\d\dm bef/,
  );
  expect(toUser).toContain("sends 250,000 tokens again, so a shorter context probably helps most");
  expect([send(70), send(70, { resetsAt: RESET + 40_000 })]).toEqual([undefined, undefined]);
  expect(send(70, { resetsAt: RESET - HOUR })).toHaveLength(1);
});

test("in a small conversation the advice is a smaller model, where there is one", () => {
  expect(open(rowsOf(40_000)).send(60)[0].toUser).toContain("/model sonnet");
  expect(open(rowsOf(40_000, "claude-sonnet-5-6")).send(60)[0].toUser).toEndWith("run: token-optimizer limits");
});

test("with the notice off, the readings are still kept", () => {
  const { send, list } = open([], "limit_notice: off\n");
  expect([send(60), listShares(list)]).toEqual([undefined, [60]]);
});

test("Codex's prompt gets it from the log", () => {
  const { repo, origin } = open([codexLimits(Date.now(), [60, RESET], [5, RESET + 48 * HOUR])]);
  const payload = JSON.stringify({ ...origin, hook_event_name: "UserPromptSubmit", prompt: "Go" });
  const prompt = () => repo.run("hook --platform=codex", { stdin: payload }).out;
  expect(JSON.parse(prompt())).toEqual({ systemMessage: expect.stringContaining("60% of your 5-hour limit") });
  expect(prompt()).toBe("");
});
