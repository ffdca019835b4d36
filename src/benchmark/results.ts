/** The results file: one JSON object a line, appended as each run ends. */

import { existsSync } from "node:fs";
import { join } from "node:path";
import { costAt, type Prices, priceOf, ratesAt } from "../core/prices.ts";
import { RESULTS_FILE } from "../core/project.ts";
import { attempt, UserError } from "../lib/errors.ts";
import { isInRepository, readText, realTarget } from "../lib/files.ts";
import { sum } from "../lib/statistics.ts";
import { toJson } from "../lib/text.ts";
import { type Fields, isFields } from "../lib/values.ts";
import { appendToFile } from "../lib/write.ts";
import { ACTORS, UNITS } from "./record.ts";

export interface Runs {
  rows: Fields[];
  /** Lines that are not runs, such as one that an interruption cut short. */
  skipped: number;
}

const MAX_RESULTS_BYTES = 64 * 1024 * 1024;

export function locateResults(root: string): string {
  return join(root, RESULTS_FILE);
}

/** Returns the results file's path, after checking that a clone has not put a link in its place. */
export function locateOwnResults(root: string): string {
  const path = locateResults(root);
  const real = attempt(() => realTarget(path));
  if (!real || !isInRepository(root, real) || real !== path)
    throw new UserError(`${path} is a link, or is in a linked folder; name another file with --out`);
  return path;
}

export function readRuns(path: string, mustExist = false): Runs {
  if (mustExist && !existsSync(path)) throw new UserError(`${path} does not exist`);
  const lines = (readText(path, MAX_RESULTS_BYTES) ?? "").split("\n").filter((line) => line.trim() !== "");
  const rows = lines
    .map((line): unknown => attempt(() => JSON.parse(line)))
    .filter(isFields)
    .filter(({ arm }) => typeof arm === "string");
  return { rows, skipped: lines.length - rows.length };
}

/** Starts a new line if the last was cut short. */
export function appendRun(path: string, row: Fields): void {
  const isOpen = !(readText(path, MAX_RESULTS_BYTES) || "\n").endsWith("\n");
  appendToFile(path, `${isOpen ? "\n" : ""}${toJson(row)}\n`);
}

/** Both actors' four units, added up. Undefined if any is unavailable. */
export function countRunTokens(row: Fields): number | undefined {
  return sumIfKnown(ACTORS.flatMap((actor) => Object.keys(UNITS).map((unit) => row[`${actor}_${unit}_tokens`])));
}

/** Prices a run at the base rates, without those for long contexts or the 1-hour cache, since a row has only sums. */
export function priceBenchmarkRun(row: Fields, prices: Prices | undefined): number | undefined {
  const costs = ACTORS.map((actor) => {
    const counts = Object.keys(UNITS).map((unit) => row[`${actor}_${unit}_tokens`]);
    const tokens = sumIfKnown(counts);
    const price = priceOf(`${row[`${actor}_model_resolved`]}`, prices);
    if (!tokens || !price) return tokens === 0 ? 0 : undefined;
    const [input = 0, cacheWrite = 0, cacheRead = 0, output = 0] = counts as number[];
    return costAt({ input, cacheWrite, cacheRead, output, cacheWrite1h: 0 }, ratesAt(price, 0));
  });
  return sumIfKnown([...costs, row.external_service_charges ?? 0]);
}

function sumIfKnown(values: unknown[]): number | undefined {
  return values.every((value) => typeof value === "number") ? sum(values) : undefined;
}
