/** Which runs a benchmark makes, and in what order. */
import type { Detected } from "../clients/shared/detect.ts";
import type { Installable } from "../core/client.ts";
import type { Driver } from "../core/driver.ts";
import type { Prices } from "../core/prices.ts";
import { usageError } from "../lib/errors.ts";
import { shuffled } from "../lib/statistics.ts";
import type { Env, Fields } from "../lib/values.ts";
import { findCap } from "../project/interceptors.ts";
import { defaultConfig } from "../project/repository.ts";
import { ARMS, type Arm, type ArmId, type CacheCondition } from "./arms.ts";
import { identifyRun } from "./record.ts";
import type { Suite, Task } from "./suite.ts";

export interface BenchmarkRun {
  task: Task;
  arm: ArmId;
  /** The run's number, counted from 1. */
  index: number;
}

/** What all runs share. */
export interface BenchmarkPlan {
  client: Installable;
  driver: Driver;
  detected: Detected;
  /** The parent's model. Undefined means the client's default. */
  parentModel: string | undefined;
  workerModel: string;
  cacheState: CacheCondition;
  /** Our own scripted model, or something on loopback that may be one. */
  scripted: "built-in" | "loopback" | undefined;
  fields: string[];
  prices: Prices | undefined;
  env: Env;
}

export interface TaskSelection {
  tasks: Task[];
  arms: ArmId[] | undefined;
  runs: number | undefined;
  seed: number;
}

/** Each round has every task in every arm once, so that a benchmark which is stopped early is still balanced. */
export function listRuns(
  suite: Suite,
  { tasks, arms = suite.arms, runs = suite.runs, seed }: TaskSelection,
  plan: BenchmarkPlan,
): BenchmarkRun[] {
  const usable = arms.filter((arm) => !findArmObstacle(arm, plan));
  const mix = <T>(items: T[], ...salt: (string | number)[]): T[] =>
    suite.randomize ? shuffled(items, Bun.hash.crc32([seed, ...salt].join())) : items;
  return Array.from({ length: runs }, (_, round) => round + 1).flatMap((index) =>
    mix(tasks, index).flatMap((task) => mix(usable, index, task.id).map((arm) => ({ task, arm, index }))),
  );
}

/** Why this client cannot run an arm, if it cannot. */
export function findArmObstacle(id: ArmId, { client, driver, detected }: BenchmarkPlan): string | undefined {
  const arm: Arm = ARMS[id];
  if (arm.instruction?.includes("{{agent}}") && !driver.task.nativeAgent) {
    return `${client.name} has no built-in discovery agent`;
  }
  return findCap({ ...defaultConfig(), ...arm.settings }, client, detected.version);
}

/** Finds the rows that record a run. A run that never reached a model does not count, so it is made again. */
export function findRunRows(run: BenchmarkRun, plan: BenchmarkPlan, rows: Fields[]): Fields[] {
  const identity = Object.entries(identifyRun(run, plan));
  return rows.filter(
    (row) => row.outcome !== "not_started" && identity.every(([key, value]) => !(key in row) || row[key] === value),
  );
}

/** `families` is a comma-separated list. */
export function selectTasks({ tasks }: Suite, families = "all"): Task[] {
  const known = [...new Set(tasks.map(({ family }) => family.toLowerCase()))].sort();
  const wanted = families
    .toLowerCase()
    .split(",")
    .map((family) => family.trim());
  const stray = wanted.find((family) => family !== "all" && !known.includes(family));
  if (stray !== undefined) throw usageError(`--suite must be all, or some of ${known.join(", ")}, not ${stray}`);
  return tasks.filter(({ family }) => wanted.includes("all") || wanted.includes(family.toLowerCase()));
}
