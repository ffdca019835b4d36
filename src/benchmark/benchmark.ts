/** Makes the runs that are still to do, one after the other, and stores each as it ends. */
import { exitProblem } from "../clients/shared/session.ts";
import { spendOf } from "../ledger/spend.ts";
import { dollars } from "../lib/format.ts";
import { sum } from "../lib/statistics.ts";
import type { Fields } from "../lib/values.ts";
import { type BenchmarkPlan, type BenchmarkRun, findRunRows } from "./plan.ts";
import { buildRunRow } from "./record.ts";
import { appendRun, priceBenchmarkRun, readRuns } from "./results.ts";
import { tryRun } from "./trial.ts";

export interface Progress {
  todo: BenchmarkRun[];
  /** What the runs that are done have cost, as far as is known. */
  spentUsd: number;
}

export interface BenchmarkOutcome {
  made: number;
  failed: number;
  spent_usd: number | undefined;
  /** Why the benchmark stopped with runs left, if it did. */
  stopped: string | undefined;
}

interface BenchmarkOptions {
  path: string;
  maxUsd: number | undefined;
  onRun(row: Fields, run: BenchmarkRun, costUsd: number | undefined): void;
}

/** The benchmark stops after this many failed starts, since a client that is not signed in fails every run. */
const MAX_FAILED_STARTS = 3;

export function measureProgress(runs: BenchmarkRun[], plan: BenchmarkPlan, path: string): Progress {
  const { rows } = readRuns(path);
  const done = runs.map((run) => findRunRows(run, plan, rows));
  return {
    todo: runs.filter((_, index) => done[index]?.length === 0),
    spentUsd: sum(done.flat().map((row) => priceBenchmarkRun(row, plan.prices) ?? 0)),
  };
}

export async function runBenchmark(
  { todo, spentUsd }: Progress,
  plan: BenchmarkPlan,
  { path, maxUsd, onRun }: BenchmarkOptions,
): Promise<BenchmarkOutcome> {
  const outcome: BenchmarkOutcome = { made: 0, failed: 0, spent_usd: spentUsd, stopped: undefined };
  let failedStarts = 0;
  for (const run of todo) {
    const stopped = explainBudgetStop(outcome.spent_usd, maxUsd);
    if (stopped) return { ...outcome, stopped };
    const seen = await tryRun(run, plan);
    const problem = exitProblem(seen.finished);
    const { cost_usd, unpriced_requests } = spendOf(seen.requests, plan.prices);
    const isKnown = unpriced_requests === 0 && (seen.requests.length > 0 || problem);
    const cost = isKnown ? (cost_usd ?? 0) : undefined;
    const row = buildRunRow(run, plan, seen);
    appendRun(path, row);
    onRun(row, run, cost);

    outcome.made++;
    outcome.failed += Number(Boolean(problem));
    outcome.spent_usd = cost === undefined || outcome.spent_usd === undefined ? undefined : outcome.spent_usd + cost;
    failedStarts = problem && seen.requests.length === 0 ? failedStarts + 1 : 0;
    if (failedStarts === Math.min(MAX_FAILED_STARTS, todo.length))
      return { ...outcome, stopped: `no run reached a model: ${problem}` };
  }
  return outcome;
}

function explainBudgetStop(spent: number | undefined, limit: number | undefined): string | undefined {
  if (limit === undefined) return undefined;
  if (spent === undefined)
    return "a run's cost is unavailable, so --max-usd cannot be kept; give its model a price in the config";
  return spent >= limit ? `${dollars(spent)} has been spent, and --max-usd is ${limit}` : undefined;
}
