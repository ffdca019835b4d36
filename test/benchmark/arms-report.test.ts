import { expect, test } from "bun:test";
import { Repo } from "../support/repo.ts";
import { jsonl } from "../support/transcripts.ts";

const tokens = (actor, input) =>
  Object.fromEntries(
    ["input", "cache_write", "cache_read", "output"].map((unit) => [
      `${actor}_${unit}_tokens`,
      unit === "input" ? input : 0,
    ]),
  );

/** A million parent tokens cost $4 here, and a million of the worker's $1. */
const run = (arm, parent, more = {}) => ({
  client: "claude",
  task_id: "task",
  arm,
  cache_state: "cold",
  parent_model_resolved: "claude-opus-5-6",
  worker_model_resolved: "claude-haiku-4-5",
  model_verification_source: "client usage log",
  ...tokens("parent", parent),
  ...tokens("worker", 0),
  retries: 0,
  outcome: "completed",
  ...more,
});

const repoWith = (rows) => new Repo({ ".token-optimizer/benchmark.jsonl": jsonl(rows) });
const reductions = (rows) =>
  repoWith(rows)
    .runJson("report")
    .benchmark.groups.flatMap(({ arms }) =>
      arms.filter(({ arm }) => arm !== "baseline").map(({ reduction }) => reduction),
    );

test("it gives medians, failures, retries and both formulas, with the worker and outside charges in the cost", () => {
  const delegated = (more) =>
    run("delegated", 500_000, { ...tokens("worker", 500_000), external_service_charges: 0.5, ...more });
  const repo = repoWith([
    ...[9e6, 1e6, 1e5].map((parent) => run("baseline", parent)),
    delegated({ retries: 2, evidence_score: 1 }),
    delegated({ outcome: "timeout", evidence_score: 0.5, evidence_verdict: "fail" }),
    '{"arm": "cut sho',
  ]);
  expect(repo.runJson("report").benchmark).toMatchObject({
    runs: 5,
    skipped_lines: 1,
    groups: [
      {
        arms: [
          { arm: "baseline", median_tokens: 1e6, median_cost_usd: expect.closeTo(4), median_score: null },
          {
            arm: "delegated",
            median_cost_usd: expect.closeTo(3),
            reduction: expect.closeTo(0.25),
            retries: 2,
            failures: 1,
            median_score: 0.75,
            failed_answers: 1,
          },
        ],
      },
    ],
  });
  expect(repo.run("report").out).toMatch(/25\.0%.*actor_cost = .*total_cost = /s);
});

test("cold is compared with cold and warm with warm, on the same tasks", () => {
  const warm = { cache_state: "warm" };
  expect(
    reductions([run("baseline", 100), run("outline", 50), run("baseline", 10, warm), run("outline", 12, warm)]),
  ).toEqual([expect.closeTo(0.5), expect.closeTo(-0.2)]);
  expect(reductions([run("baseline", 100), run("outline", 50, warm)])).toEqual([null]);
  expect(reductions([run("baseline", 100), run("outline", 50), run("baseline", 900, { task_id: "other" })])).toEqual([
    expect.closeTo(0.5),
  ]);
});

test.each([
  [[run("baseline", 0), run("outline", 5)], "baseline is zero or unavailable"],
  [[run("baseline", "unavailable"), run("outline", 5)], "baseline is zero or unavailable"],
  [["baseline", "outline"].map((arm) => run(arm, arm.length, { cache_state: "unknown" })), "cache state is unknown"],
  [
    ["baseline", "outline"].map((arm) => run(arm, arm.length, { model_verification_source: "scripted" })),
    "were scripted",
  ],
  [[run("baseline", 9), run("outline", 5, { parent_model_resolved: "claude-haiku-4-5" })], "different models"],
])("it gives no percentage, and says why (%#)", (rows, why) => {
  const { out } = repoWith(rows).run("report");
  expect(out).toContain(why);
  expect(out).not.toContain("%");
});
