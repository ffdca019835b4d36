import { expect, spyOn, test } from "bun:test";
import { listDailyVerdicts } from "../../build/scripted-limits.ts";
import { writeTelemetry } from "../../build/team-telemetry.ts";
import * as learning from "../../src/analysis/meter/learn.ts";
import { Collection } from "../../src/analysis/team/collection.ts";
import { collectTelemetry } from "../../src/analysis/team/telemetry.ts";
import { surveyPlace } from "../../src/clients/shared/telemetry/places.ts";
import { readLearnedMeter } from "../../src/ledger/history/learned-meters.ts";
import { shortHash } from "../../src/lib/text.ts";
import { openUser } from "../../src/project/user.ts";
import { DATA_FOLDER, USER_CONFIG } from "../support/folders.ts";
import { Repo } from "../support/repo.ts";
import { answer, claudeLog, jsonl, usage } from "../support/transcripts.ts";

const SEEDS = [1, 2, 3, 4, 5];
const METERS = [
  ["usd", 1],
  ["reads_free", 0],
];
const HOUR = 3_600_000;

test.each(METERS)("%s is learned despite other use, and the other meter never is", (meter, readWeight) => {
  for (const seed of SEEDS) {
    const verdicts = listDailyVerdicts({ readWeight, conversationsPerDay: 6, elsewhere: 0.2 }, 60, seed);
    expect(new Set(verdicts.filter(Boolean))).toEqual(new Set([meter]));
  }
});

test.each(METERS)("heavy or steady use elsewhere does not pass for the opposite of %s", (meter, readWeight) => {
  const verdicts = [{ elsewhere: 1 }, { elsewhere: 0, background: 10 }].flatMap((other) =>
    SEEDS.flatMap((seed) => listDailyVerdicts({ readWeight, conversationsPerDay: 4, ...other }, 20, seed)),
  );
  expect(verdicts.filter((verdict) => verdict && verdict !== meter)).toEqual([]);
});

/** Each day has one window of 12 requests, of which every other one reads a large context. Each takes 5 points or more. */
function subscribe(days, pointsForReads) {
  const repo = new Repo({ [USER_CONFIG]: "" });
  for (let day = 1; day <= days; day++) {
    const start = Date.now() - day * 24 * HOUR;
    const window = { client: "claude", home: "~/.claude", minutes: 300, resetsAt: start + 5 * HOUR };
    const readings = [{ ...window, conversation: shortHash(`day-${day}`), time: start, usedPercent: 0 }];
    const rows = Array.from({ length: 12 }, (_, index) => {
      const { time, usedPercent } = readings[index];
      const [at, isLarge] = [time + (1 + (index % 3)) ** 2 * 60_000, index % 2];
      readings.push({ ...readings[0], time: at + 50, usedPercent: usedPercent + (isLarge ? pointsForReads : 5) });
      // At Opus's prices, the reads cost as much as the output.
      return answer(`${day}-${index}`, usage(0, 0, isLarge ? 200_000 : 0, 2000), {
        timestamp: new Date(at).toISOString(),
      });
    });
    claudeLog(repo, `day-${day}`, rows);
    const name = `${Math.round(window.resetsAt / 60_000)}-${"0".repeat(16)}.jsonl`;
    repo.write({ [`${DATA_FOLDER}/limits/${name}`]: jsonl(readings) });
  }
  return repo;
}

const findMeterRow = (repo) => repo.runJson("forecast --billing subscription").plan.meters[0];

test("the plan keeps both readings until the evidence is clear", () => {
  const repo = subscribe(1, 5);
  expect(Object.keys(findMeterRow(repo).readings)).toEqual(["usd", "reads_free"]);
  expect(repo.run("limits").out).toContain("not known yet");
});

test.each([
  ["reads_free", 5, "no, or hardly"],
  ["usd", 10, "yes, about as the API prices them"],
])("then it goes by %s, as does the notice", (meter, points, words) => {
  const repo = subscribe(5, points);
  expect(findMeterRow(repo).learned).toBe(meter);
  expect(repo.run("limits").out.replace(/\s+/g, " ")).toContain(words);
  // Reads are a third of the cost, and output the rest.
  const window = repo.runJson("limits").windows[0];
  expect(window.meter).toBe(meter);
  expect(window.causes[0]).toMatchObject({ id: "output", share: expect.closeTo(meter === "usd" ? 2 / 3 : 1, 6) });
  expect(readLearnedMeter("claude", `${repo.home}/.claude`, repo.env)).toBe(meter);
  repo.write({ "log.jsonl": jsonl([33_000, 250_000].map((size) => answer(`${size}`, usage(size)))) });
  const state = { limits: [{ name: "five_hour", minutes: 300, usedPercent: 60, resetsAt: Date.now() + 4 * HOUR }] };
  const origin = { session_id: "now", cwd: repo.root, transcript_path: repo.path("log.jsonl") };
  const facts = { kind: "limits", interactive: true, state };
  const [{ toUser }] = repo.reply({ ...origin, hook_event_name: "Mod", protocol: 1, facts }).effects;
  expect(toUser).toContain(meter === "usd" ? "a shorter context helps most" : "/model sonnet");
});

test("no meter is learned from this machine's readings for a sender of telemetry", async () => {
  using learnMeters = spyOn(learning, "learnMeters");
  const repo = new Repo({ "otel/": "" });
  writeTelemetry(repo.path("otel"), 1, 2);
  const collection = new Collection();
  const add = spyOn(collection, "add");
  const request = { places: [surveyPlace(repo.path("otel"))], project: openUser(repo.env), progress() {} };
  await collectTelemetry(collection, { ...request, scope: { history: { off: true } }, detail: "offers" });
  expect(add.mock.calls[0][1].plan.offers).not.toBeEmpty();
  expect(learnMeters).not.toHaveBeenCalled();
});
