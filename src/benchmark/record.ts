/** One run, as a row of the results. */
import { version } from "../../package.json";
import { UNAVAILABLE } from "../core/figure.ts";
import type { UsageRecord } from "../core/logs.ts";
import { isSameModel } from "../core/model-names.ts";
import { PRICES_DATE } from "../core/prices.ts";
import { sum } from "../lib/statistics.ts";
import type { Fields } from "../lib/values.ts";
import { ARMS, type Arm } from "./arms.ts";
import { scoreAnswer } from "./criteria.ts";
import type { BenchmarkPlan, BenchmarkRun } from "./plan.ts";
import type { RunObservation } from "./trial.ts";

export const UNITS = { input: "input", cache_write: "cacheWrite", cache_read: "cacheRead", output: "output" } as const;
export const ACTORS = ["parent", "worker"] as const;
export const SCRIPTED = "scripted";

/** Returns the fields that identify a run. A row is that run if it agrees on all of these fields that it has. */
export function identifyRun({ task, arm, index }: BenchmarkRun, plan: BenchmarkPlan): Fields {
  const installs = (ARMS[arm] as Arm).settings !== undefined;
  return {
    client: plan.client.id,
    task_id: task.id,
    arm,
    run_index: index,
    cache_state: plan.cacheState,
    parent_model_requested: plan.parentModel ?? "default",
    worker_model_requested: installs ? plan.workerModel : arm === "native" ? "default" : "none",
    model_verification_source: plan.scripted ? SCRIPTED : "client usage log",
  };
}

/** Makes a run's row, with exactly the manifest's fields. Whatever is not known is "unavailable", never zero. */
export function buildRunRow(run: BenchmarkRun, plan: BenchmarkPlan, seen: RunObservation): Fields {
  const { requests, spawns, answer, finished } = seen;
  const [parent, workers] = ACTORS.map((actor) => requests.filter((request) => request.actor === actor)) as [
    UsageRecord[],
    UsageRecord[],
  ];
  const logged = parent.length > 0;
  const identity = identifyRun(run, plan);
  const completed = finished.exitCode === 0 && answer !== undefined;
  const { score, verdict } = completed
    ? scoreAnswer(answer, run.task.criteria)
    : { score: undefined, verdict: undefined };
  const swapped = workers.find(({ model }) => !isSameModel(`${identity.worker_model_requested}`, model));

  const known: Fields = {
    ...identity,
    client_version: plan.detected.version,
    plugin_version: version,
    // No commit holds a workspace, so every file in it counts as dirty.
    dirty_file_hashes: Object.fromEntries(
      Object.entries(run.task.files).map(([name, bytes]) => [name, Bun.SHA256.hash(bytes, "hex")]),
    ),
    parent_model_resolved: joinModelNames(parent),
    worker_model_resolved: joinModelNames(workers) ?? (logged && spawns.length === 0 ? "none" : undefined),
    model_fallback_reason: swapped ? `the worker ran on ${swapped.model}` : logged ? "none" : undefined,
    elapsed_seconds: Number((finished.milliseconds / 1000).toFixed(2)),
    delegation_count: logged ? spawns.length : undefined,
    retries: logged ? spawns.length - new Set(spawns).size : undefined,
    ...(logged && buildTokenFields("parent", parent)),
    ...(logged && (workers.length > 0 || spawns.length === 0) && buildTokenFields("worker", workers)),
    external_service_charges: 0,
    pricing_date: PRICES_DATE,
    evidence_verdict: verdict,
    evidence_score: score && Number(score.toFixed(4)),
    outcome: completed ? "completed" : finished.exitCode === null ? "timeout" : logged ? "failed" : "not_started",
  };
  return Object.fromEntries(
    plan.fields.map((field) => [field, (Object.hasOwn(known, field) ? known[field] : undefined) ?? UNAVAILABLE]),
  );
}

/**
 * Joins the models' names. Several make a name with no price, which is right, as the row's sums cannot be split by
 * model.
 */
function joinModelNames(requests: UsageRecord[]): string | undefined {
  return [...new Set(requests.map(({ model }) => model))].sort().join("+") || undefined;
}

function buildTokenFields(actor: string, requests: UsageRecord[]): Fields {
  return Object.fromEntries(
    Object.entries(UNITS).map(([unit, key]) => [
      `${actor}_${unit}_tokens`,
      sum(requests.map(({ tokens }) => tokens[key])),
    ]),
  );
}
