/** Holds the forecast against a bill: one conversation in the real Claude Code, without the plan and then with it. */

import { expect, test } from "bun:test";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { playSession } from "../../src/clients/shared/session.ts";
import { assignGroup } from "../../src/config/switches.ts";
import { TRIAL_VARIABLE } from "../../src/levers/cache-ttl/threads.ts";
import { sum } from "../../src/lib/statistics.ts";
import { shortHash } from "../../src/lib/text.ts";
import { CLIENT_BIN, DRIVERS, repoWithClients, runAsync, scratchOf } from "../support/clients.ts";
import { FastClock } from "../support/fast-clock.ts";
import { USER_CONFIG } from "../support/folders.ts";
import { PromptCache } from "../support/prompt-cache.ts";
import { program } from "../support/repo.ts";
import { HAS_TMUX, openClient } from "../support/tmux.ts";

const [MINUTE, DAY] = [60_000, 86_400_000];
/** The minutes before each prompt: pauses that five minutes' cache outlasts, that an hour's does, and that neither does. */
const PAUSES = [0, 2, 12, 25, 90, 8];
const HISTORY_DAYS = 30;

/** Sends one prompt, in a run that keeps its transcript. Returns its requests. */
async function prompt(repo, args, script) {
  const { exitCode, stderr, turns } = await playSession({
    driver: DRIVERS.claude,
    executable: join(CLIENT_BIN, "claude"),
    scratch: scratchOf(repo),
    prompt: ["-p", ...args],
    script: { worker: [], ...script },
    // The scripted provider takes the one-hour cache, which a gateway is not trusted to.
    env: { PATH: repo.env.PATH, [TRIAL_VARIABLE]: "1" },
  });
  if (exitCode !== 0) throw new Error(stderr);
  return turns;
}

/** Each prompt has a file read and is answered. Returns the provider's bill, and the transcript on the provider's clock. */
async function converse(repo) {
  const [cache, session, rows] = [new PromptCache(), crypto.randomUUID(), []];
  let path = "";
  for (const [turn, pause] of PAUSES.entries()) {
    cache.now += pause * MINUTE;
    const main = [[DRIVERS.claude.readCall(repo.path(`part${turn}.py`))]];
    await prompt(repo, [`Explain part ${turn}.`, turn === 0 ? "--session-id" : "--resume", session], {
      main,
      meter: cache.meter,
    });
    [path] = new Bun.Glob(`.claude/projects/*/${session}.jsonl`).scanSync({ cwd: repo.home, dot: true });
    const written = readFileSync(join(repo.home, path), "utf8").trimEnd().split("\n");
    rows.push(...written.slice(rows.length).map((row) => convertTimes(row, (time) => time + cache.now)));
  }
  rmSync(join(repo.home, path));
  return { usd: cache.usd, path, session, text: `${rows.join("\n")}\n` };
}

function convertTimes(text, convert) {
  return text.replace(/(?<="timestamp":")[^"]+/g, (time) => new Date(convert(Date.parse(time))).toISOString());
}

/** Saves the conversation as if it had been held that many days ago, under ids of its own. */
function saveCopy(repo, { path, session, text }, daysAgo) {
  const id = crypto.randomUUID();
  const copy = convertTimes(text, (time) => time - daysAgo * DAY)
    .replaceAll(session, id)
    .replaceAll('"msg_', `"msg_${daysAgo}_`)
    .replace(/(?<="startTime":)\d+/g, (time) => time - daysAgo * DAY);
  repo.write({ [`~/${path.replace(session, id)}`]: copy });
}

/**
 * Holds a conversation, plans on a month of its copies, and holds it again under the plan. The forecast's expected
 * saving and the saving that `report` finds must each be within 3 points of the bill's.
 */
async function compareWithBill(repo, converseWithout, conversePlanned = converseWithout) {
  const without = await converseWithout(repo);
  for (let day = 1; day <= HISTORY_DAYS; day++) saveCopy(repo, without, day);

  // The gate's saving depends on what a model does with a denial, which a script cannot show.
  const optimized = await runAsync(repo, "optimize --yes --json --without read_gate");
  expect(optimized).toMatchObject({ exitCode: 0 });
  const { plan } = JSON.parse(optimized.stdout);
  const planned = await conversePlanned(repo);
  repo.write({ [`~/${planned.path}`]: planned.text });
  const { applied } = repo.runJson("report");

  const billed = 1 - planned.usd / without.usd;
  const realised = sum(applied.map(({ realised_saving_usd: usd }) => usd ?? 0)) / without.usd;
  const shares = JSON.stringify({ billed, realised, ...plan.share_of_bill });
  expect(Math.abs(plan.baseline_usd / HISTORY_DAYS / without.usd - 1)).toBeLessThan(0.01);
  expect(Math.abs(plan.share_of_bill.expected - billed), shares).toBeLessThan(0.03);
  expect(Math.abs(realised - billed), shares).toBeLessThan(0.03);
  return { levers: plan.levers, planned };
}

test("the plan saves on the provider's bill what was forecast, and report finds that saving", async () => {
  const files = Object.fromEntries(PAUSES.map((_, turn) => [`part${turn}.py`, program(15, `part${turn}`)]));
  const { levers } = await compareWithBill(repoWithClients(files), converse);
  expect(levers).toEqual(expect.arrayContaining(["cache_ttl", "prefix"]));
});

/** Each turn of a long conversation: how often it reads a large file, and the minutes of the pause after it. */
const LONG_TURNS = [
  [2, 1],
  [1, 7],
  [1, 1],
  [1, 8],
  [0, 150],
  [0, 1],
  [1, 7],
  [0, 2],
  [0, 240],
  [1, 1],
  [0, 7],
  [0, Infinity],
];
/** After a compaction the scripted agent does what the forecast's expected case assumes. No script can check that. */
const RECOVERY = { output: 4000, summaryTokens: 12_000, rereadTokens: 15_000, requests: 4 };

/** A line is 50 of the provider's tokens, with the number that the client gives it. */
function writeText(tokens) {
  return `${"".padEnd(144, "some words ")}\n`.repeat(tokens / 50);
}

/** Holds the long conversation at the client's prompt. Returns the bill, and the transcript on the provider's clock. */
async function converseAtPrompt(repo, clock) {
  const [cache, session, main, counts] = [new PromptCache(), crypto.randomUUID(), [], { pings: 0, summaries: 0 }];
  const read = (name, times) => Array(times).fill([DRIVERS.claude.readCall(repo.path(name))]);
  let [steps, isCompacted] = [[], false];
  // The script grows as the requests come, since the levers decide where a ping or a summary falls.
  const meter = ({ body, usage }) => {
    const last = JSON.stringify(body.messages.slice(-2));
    const [isPing, isSummary] = [last.includes("keeps the cache warm"), last.includes("create a detailed summary")];
    main.push(isPing ? "." : isSummary ? `<summary>${writeText(RECOVERY.summaryTokens)}</summary>` : steps.shift());
    counts.pings += isPing;
    counts.summaries += isSummary;
    isCompacted ||= isSummary;
    cache.now = clock.now;
    return cache.meter({ body, usage: isSummary ? { output: RECOVERY.output } : usage });
  };
  const env = { [TRIAL_VARIABLE]: "1" };
  using client = await openClient(repo, "claude", { main, meter, env, args: ["--session-id", session] });
  for (const [turn, [reads, minutes]] of LONG_TURNS.entries()) {
    const rereads = read("again.txt", isCompacted ? RECOVERY.requests : 0);
    steps = [...rereads, ...read("large.txt", reads), ...read("small.txt", 1), `Answer ${turn}.`];
    isCompacted = false;
    await clock.pass(async () => {
      await client.submit(`Explain part ${turn}.`);
      await client.see(`Answer ${turn}.`);
    }, minutes * MINUTE);
  }
  await client.submit("/exit");
  await client.see("Resume this session with");
  const [path] = new Bun.Glob(`.claude/projects/*/${session}.jsonl`).scanSync({ cwd: repo.home, dot: true });
  const text = convertTimes(readFileSync(join(repo.home, path), "utf8"), clock.convert);
  rmSync(join(repo.home, path));
  return { usd: cache.usd, path, session, text, ...counts };
}

test.skipIf(!HAS_TMUX)(
  "the same holds with pings and a compaction between turns in the run",
  async () => {
    const repo = repoWithClients({
      "small.txt": writeText(500),
      "large.txt": writeText(25_000),
      "again.txt": writeText(RECOVERY.rereadTokens / RECOVERY.requests),
    });
    using clock = new FastClock();
    const { levers, planned } = await compareWithBill(
      repo,
      () => converseAtPrompt(repo, new FastClock()),
      () => converseAtPrompt(repo, clock.attach(repo)),
    );
    expect(levers).toEqual(expect.arrayContaining(["keep_warm", "turn_compaction"]));
    expect(Math.min(planned.pings, planned.summaries)).toBeGreaterThan(0);
  },
  240_000,
);

test("the mod gives each conversation its side, applies the levers to one side only, and report knows both", async () => {
  const repo = repoWithClients({ [USER_CONFIG]: "cache_ttl: 1h\nholdout_percent: 50\n" });
  repo.run("setup --scope user --client claude --mode audit");
  const sessions = Array.from({ length: 100 }, () => crypto.randomUUID());
  for (const group of ["gated", "holdout"]) {
    const session = sessions.find((id) => assignGroup(shortHash(id), { holdout_percent: 50 }) === group);
    for (const flag of ["--session-id", "--resume"]) {
      const [turn] = await prompt(repo, ["Hello.", flag, session], { main: [] });
      expect(turn.text.includes('"ttl":"1h"')).toBe(group === "gated");
    }
  }
  expect(repo.runJson("report")).toMatchObject({
    decisions: { assigned: 2 },
    holdout: { conversations: { gated: 1, holdout: 1 } },
  });
});
