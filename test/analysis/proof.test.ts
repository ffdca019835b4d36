import { describe, expect, test } from "bun:test";
import { packGroups, unpackGroups } from "../../src/analysis/holdout/groups.ts";
import { compareGroups } from "../../src/analysis/holdout/proof.ts";
import { assignGroup } from "../../src/config/switches.ts";
import { mean, seededRandom, sum } from "../../src/lib/statistics.ts";
import { shortHash } from "../../src/lib/text.ts";
import { defaultConfig } from "../../src/project/repository.ts";
import { gated, LOG } from "../support/repo.ts";
import { answer, Conversation, claudeLog, OPUS, usage } from "../support/transcripts.ts";

const TRIALS = Number(process.env.RUNS ?? 40);

const normal = (random) => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
const side = (group, costs) => costs.map((usd) => ({ group, usd, cohort: 0 }));

/** Log-normal, as conversations' costs are: most are cheap, and a few cost many times the median. */
function costs(random, count, factor) {
  return Array.from({ length: count }, () => factor * Math.exp(normal(random)));
}

/** The share of simulated teams that get each verdict, from costs alone. */
function verdicts(gatedCount, holdoutCount, factor) {
  const random = seededRandom(Number(process.env.SEED ?? 1));
  const all = Array.from({ length: TRIALS }, () =>
    compareGroups([
      ...side("gated", costs(random, gatedCount, factor)),
      ...side("holdout", costs(random, holdoutCount, 1)),
    ]),
  );
  return (verdict) => all.filter((proof) => proof.verdict === verdict).length / TRIALS;
}

/** Teams with 200 conversations a side, whose cost follows their project and work. `plant` changes a gated one. */
function teams(plant, trials = 12) {
  const random = seededRandom(Number(process.env.SEED ?? 1));
  const draw = (group) => {
    const [cohort, size] = [Math.floor(3 * random()), Math.exp(normal(random))];
    const count = (rate) => Math.round(rate * size * Math.exp(0.3 * normal(random)));
    const work = {
      prompts: 1 + count(4),
      edits: count(8),
      interruptions: count(0.5),
      failed_calls: count(2),
      rereads: count(3),
    };
    return { group, cohort, work, usd: (1 + cohort) * size * Math.exp(0.3 * normal(random)) };
  };
  return Array.from({ length: trials }, () => {
    const unplanted = Array.from({ length: 200 }, () => draw("gated"));
    const gated = unplanted.map((one) => ({ ...one, ...plant(one) }));
    const truth = 1 - sum(gated.map(({ usd }) => usd)) / sum(unplanted.map(({ usd }) => usd));
    return { truth, ...compareGroups([...gated, ...Array.from({ length: 200 }, () => draw("holdout"))]) };
  });
}

const shareOf = (proofs, holds) => proofs.filter(holds).length / proofs.length;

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
    const equal = compareGroups([...side("gated", Array(30).fill(0.1)), ...side("holdout", Array(23).fill(0.1))]);
    expect(equal).toMatchObject({ verdict: "no clear difference", saving_usd: { mean: expect.closeTo(0, 6) } });
    expect(compareGroups([...side("gated", Array(500).fill(1)), ...side("holdout", Array(19).fill(9))])).toEqual({
      verdict: "not enough data",
      conversations: { gated: 500, holdout: 19 },
      mean_usd: { gated: 1, holdout: 9 },
    });
  });

  test.each([
    ["every conversation", ({ usd }) => ({ usd: 0.8 * usd })],
    ["long ones alone", ({ usd, work }) => ({ usd: work.edits > 15 ? 0.65 * usd : usd })],
  ])("a saving on %s is found at its size in the bill, where costs alone mostly miss it", (_, plant) => {
    const proofs = teams(plant);
    expect(shareOf(proofs, ({ verdict }) => verdict === "cheaper")).toBeGreaterThan(0.8);
    expect(shareOf(proofs, ({ plain_saving_share: plain }) => plain.low > 0)).toBeLessThan(0.7);
    expect(Math.abs(mean(proofs.map(({ truth, saving_share: saving }) => saving.mean - truth)))).toBeLessThan(0.04);
  });

  test("levers that double the work are not called a saving, though each piece of work is cheaper", () => {
    const proofs = teams(({ usd, work }) => ({
      usd: 1.2 * usd,
      work: { ...work, prompts: 2 * work.prompts, edits: 2 * work.edits },
    }));
    expect(shareOf(proofs, ({ verdict, work_differs }) => verdict !== "cheaper" && work_differs)).toBe(1);
  });

  test("more re-reads are named, and the other signs are not", () => {
    const named = teams(({ work }) => ({ work: { ...work, rereads: 2 * work.rereads } })).map(({ signs }) =>
      signs.filter(({ verdict }) => verdict !== "no clear difference").map(({ id, verdict }) => `${verdict} ${id}`),
    );
    expect(shareOf(named, (signs) => signs.join() === "more rereads")).toBeGreaterThan(0.8);
  });
});

test("exports with unlike costs and unlike holdouts show no effect when merged, with or without their facts", () => {
  const exportOf = (usd, gated, holdout) => ({
    groups: { gated: Array(gated).fill(usd), holdout: Array(holdout).fill(usd) },
  });
  const exports = [exportOf(1, 90, 10), packGroups(unpackGroups([exportOf(9, 50, 50)]))];
  const merged = packGroups(unpackGroups(exports));
  expect(compareGroups(unpackGroups([merged]))).toMatchObject({
    verdict: "no clear difference",
    conversations: { gated: 140, holdout: 60 },
  });
});

test("a conversation is charged its levers' own requests, and nothing from before it had a side", () => {
  const repo = gated("holdout_percent: 50");
  const later = { timestamp: "2026-12-02T12:00:00.000Z" };
  const talk = new Conversation(repo, "resumed").read("a.txt", "a").read("a.txt", "a").edit("a.txt").request();
  claudeLog(repo, "resumed", [
    answer("early", usage(9e6)),
    { type: "user", message: { content: "Change it" }, ...later },
    answer("first", usage(0), later),
    { type: "user", message: { content: "Go on" }, ...later },
    ...talk.rows.map((row) => ({
      ...row,
      ...later,
      message: { ...row.message, usage: row.message.usage && usage(250_000) },
    })),
  ]);
  const line = (outcome, detail) =>
    `2026-12-02T11:00:00Z\t${outcome}\t-\t${detail} client=claude conversation=${shortHash("resumed")}\t-\n`;
  repo.write({ [LOG]: line("assigned", "group=gated") + line("classifier", `model=${OPUS} tokens=125000,0,0,0,0`) });
  expect(JSON.parse(repo.run("report --export -").out)).toMatchObject({
    groups: { gated: [expect.closeTo(4.5, 6)], holdout: [] },
    group_facts: {
      gated: [{ cohort: 0, work: { prompts: 1, edits: 1, rereads: 1, failed_calls: 0, interruptions: 0 } }],
    },
  });
});

test("the holdout has the share asked for, and keeps its members when it grows", () => {
  const ids = Array.from({ length: 5000 }, (_, index) => shortHash(`session-${index}`));
  const heldOut = (holdout_percent) =>
    ids.filter((id) => assignGroup(id, { ...defaultConfig(), mode: "outline", holdout_percent }) === "holdout");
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
