import { describe, expect, test } from "bun:test";
import { compareGroups } from "../../src/analysis/report/proof.ts";
import { groupOf } from "../../src/config/mode.ts";
import { seededRandom } from "../../src/lib/statistics.ts";
import { shortHash } from "../../src/lib/text.ts";
import { defaultConfig } from "../../src/project/repository.ts";
import { gated } from "../support/repo.ts";
import { answer, claudeLog, usage } from "../support/transcripts.ts";

const TRIALS = Number(process.env.RUNS ?? 40);

/** Log-normal, as conversations' costs are: most are cheap, and a few cost many times the median. */
function costs(random, count, factor) {
  const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  return Array.from({ length: count }, () => factor * Math.exp(normal()));
}

/** The share of simulated teams that get each verdict. */
function verdicts(gatedCount, holdoutCount, factor) {
  const random = seededRandom(Number(process.env.SEED ?? 1));
  const all = Array.from({ length: TRIALS }, () =>
    compareGroups({ gated: costs(random, gatedCount, factor), holdout: costs(random, holdoutCount, 1) }),
  );
  return (verdict) => all.filter((proof) => proof.verdict === verdict).length / TRIALS;
}

describe("on simulated conversations", () => {
  test("a planted saving or loss is found", () => {
    expect(verdicts(200, 200, 0.6)("cheaper")).toBeGreaterThan(0.85);
    expect(verdicts(200, 200, 1.7)("dearer")).toBeGreaterThan(0.85);
  });

  test.each([
    [20, 20],
    [100, 100],
    [180, 20],
  ])("an absent one is not, with %d and %d", (...sizes) => {
    expect(verdicts(...sizes, 1)("no clear difference")).toBeGreaterThan(0.85);
  });

  test("equal costs differ by nothing, and 19 are not enough", () => {
    expect(compareGroups({ gated: Array(30).fill(0.1), holdout: Array(23).fill(0.1) }).verdict).toBe(
      "no clear difference",
    );
    expect(compareGroups({ gated: Array(500).fill(1), holdout: Array(19).fill(9) })).toEqual({
      verdict: "not enough data",
      conversations: { gated: 500, holdout: 19 },
      mean_usd: { gated: 1, holdout: 9 },
    });
  });
});

test("the holdout has the share asked for, and keeps its members when it grows", () => {
  const ids = Array.from({ length: 5000 }, (_, index) => shortHash(`session-${index}`));
  const heldOut = (holdout_percent) =>
    ids.filter((id) => groupOf(id, { ...defaultConfig(), mode: "outline", holdout_percent }) === "holdout");
  expect([0, 10, 50, 100].map((percent) => heldOut(percent).length / ids.length)).toEqual([
    0,
    expect.closeTo(0.1, 1),
    expect.closeTo(0.5, 1),
    1,
  ]);
  expect(new Set(heldOut(10)).isSubsetOf(new Set(heldOut(50)))).toBe(true);
});

test("the hook audits the holdout, and report compares what the two groups really cost", () => {
  const repo = gated("mode: redirect\nholdout_percent: 50");
  expect(repo.run("report").out).toContain("not enough data");
  claudeLog(repo, "before-the-install", [answer("early", usage(9e8))]);
  let denials = 0;
  for (let index = 0; index < 60; index++) {
    const denied = Boolean(repo.readFile("big.txt", {}, { session_id: `s${index}` }));
    denials += Number(denied);
    claudeLog(repo, `s${index}`, [answer(`m${index}`, usage((denied ? 70_000 : 100_000) + 1000 * (index % 7)))]);
  }
  const { decisions, holdout } = repo.runJson("report");
  expect(decisions).toEqual({ redirect: denials, would_redirect: 60 - denials });
  expect(holdout).toMatchObject({ verdict: "cheaper", conversations: { gated: denials, holdout: 60 - denials } });
  expect(holdout.saving_usd).toEqual({
    low: expect.closeTo(0.09, 1),
    mean: expect.closeTo(0.12, 1),
    high: expect.closeTo(0.15, 1),
  });
});

test("a holdout's Explore keeps its model, and explain names the reason", () => {
  const repo = gated("mode: redirect\nholdout_percent: 100");
  expect(repo.reply(repo.payload("Agent", { subagent_type: "Explore" }))).toBeUndefined();
  expect(repo.log()[0][3]).toContain("group=holdout");
  const stdin = JSON.stringify(repo.payload("Read", { file_path: "big.txt" }));
  expect(repo.runJson("explain", { stdin })).toMatchObject({ decision: "audit", mode_override: { rule: "holdout" } });
});
