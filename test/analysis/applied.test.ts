import { expect, test } from "bun:test";
import { relative } from "node:path";
import { userRecordsFolder } from "../../src/core/user-scope.ts";
import { shortHash } from "../../src/lib/text.ts";
import { APPLIED_NAME } from "../../src/store/applied.ts";
import { USER_CONFIG, USER_LOG } from "../support/folders.ts";
import { Repo } from "../support/repo.ts";
import { answer, claudeLog, usage } from "../support/transcripts.ts";

const HOUR = 3_600_000;
const APPLIED = Date.now() - 48 * HOUR;
const at = (hours) => new Date(APPLIED + hours * HOUR).toISOString();

/** Caches 100,000 tokens, for five minutes ($0.50) or since the lever for an hour ($0.80), and reads them ($0.02). */
function talk(repo, session, hour, pauseMinutes) {
  const written = { ...usage(0, 100_000), cache_creation: { ephemeral_1h_input_tokens: hour < 0 ? 0 : 100_000 } };
  claudeLog(repo, session, [
    answer(`${session}-1`, written, { timestamp: at(hour) }),
    answer(`${session}-2`, usage(0, 0, 100_000), { timestamp: at(hour + pauseMinutes / 60) }),
  ]);
}

function optimized() {
  const repo = new Repo({ [USER_CONFIG]: "cache_ttl: 1h\n" });
  repo.run("setup --scope user --client claude --mode audit");
  const range = (expected) => ({ low: 0, expected, high: 2 * expected });
  const lever = {
    lever: "cache_ttl",
    client: "claude",
    change: "Keep the cache for an hour",
    values: { cache_ttl: "1h" },
    former: {},
    applied_utc: at(0),
    predicted: { usd_per_month: range(30), share_of_bill: range(0.2) },
  };
  return repo.write({
    [`~/${relative(repo.home, userRecordsFolder(repo.env))}/${APPLIED_NAME}`]: JSON.stringify({
      version: 1,
      levers: [lever],
    }),
  });
}

test("report and status give the saving on new conversations outside the holdout, beside the prediction", () => {
  const repo = optimized();
  expect(repo.runJson("report").applied).toMatchObject([{ lever: "cache_ttl", conversations: 0 }]);
  expect(repo.runJson("report").next_command).toBe("token-optimizer status");
  talk(repo, "earlier", -5, 10);
  talk(repo, "under-way", -0.1, 10);
  talk(repo, "new", 1, 10);
  talk(repo, "held-out", 2, 10);
  const side = `group=holdout client=claude conversation=${shortHash("held-out")}`;
  repo.write({ [USER_LOG]: `${at(2).slice(0, 19)}Z\tassigned\t-\t${side}\t-\n` });

  // Two writes for five minutes would have cost $1.00, and a fifth of the bill was predicted: $0.82 / 0.8 * 0.2.
  const [realised, predicted] = [expect.closeTo(0.18, 6), expect.closeTo(0.205, 6)];
  for (const command of ["report", `report --since ${at(-24).slice(0, 10)}`]) {
    expect(repo.runJson(command).applied).toMatchObject([
      { conversations: 1, realised_saving_usd: realised, predicted_saving_usd: { expected: predicted } },
    ]);
  }
  const status = repo.runJson("status");
  expect(status.saving_usd).toEqual(realised);
  expect(status.levers.find(({ id }) => id === "cache_ttl")).toMatchObject({
    on: true,
    predicted_saving_usd: predicted,
  });
  expect(repo.run("report").out).toContain("1 of 1 requests after a pause");
  expect(repo.run("report").out + repo.run("status").out).not.toContain("--undo");
});

test.each(["report", "status"])("%s names a lever that keeps losing money, with its undo", (command) => {
  const repo = optimized();
  talk(repo, "no-pause", 1, 1);
  expect(repo.run(command).out).not.toContain("--undo");
  for (const hour of [2, 3, 4, 5]) talk(repo, `no-pause-${hour}`, hour, 1);
  const { out } = repo.run(command);
  expect(out).toContain("cache_ttl has lost an estimated $1.50");
  expect(out).toContain("token-optimizer optimize --undo --only cache_ttl");
});

test("a saving counts once in merged exports, and only in its period", () => {
  const repo = optimized();
  talk(repo, "earlier", -5, 20);
  talk(repo, "pause", 1, 20);
  repo.run("report --export a.json");
  talk(repo, "later-pause", 3, 20);
  repo.run("report --all-projects --export b.json");
  const { realised_saving_usd: saved } = repo.runJson("report").applied[0];
  const findSaving = (flags = "") => repo.runJson(`report --merge a.json b.json${flags}`).statement.realised_saving_usd;
  expect(saved).toBeGreaterThan(0);
  expect(findSaving()).toBeCloseTo(saved, 8);
  expect(findSaving(` --until ${at(-1).slice(0, 16)}`)).toBeNull();
  expect(repo.read("b.json")).not.toContain("Keep the cache");
});
