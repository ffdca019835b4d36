/** `cost-state` rows: the client's running totals, which a resume or a fork carries on from. */
import { readdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import type { UsageRecord } from "../../../core/logs.ts";
import { plainId, type Tokens } from "../../../core/prices.ts";
import { attempt } from "../../../lib/errors.ts";
import { eachRow } from "../../../lib/json-lines.ts";
import { asCount, asFields, type Fields } from "../../../lib/values.ts";

export type Counts = Tokens & { webSearches: number };

export interface CostState {
  /** When the count began. All states that carry on from each other share it. */
  startTime: number;
  usd: number;
  /** By the model's plain id. */
  counts: Map<string, Counts>;
}

/** A state in another transcript, which this one's totals include. */
export interface InheritedState extends CostState {
  path: string;
}

export const COST_STATE_MARK = '"cost-state"';
export const NO_COUNTS: Counts = { input: 0, cacheWrite: 0, cacheWrite1h: 0, cacheRead: 0, output: 0, webSearches: 0 };
const UNITS = Object.keys(NO_COUNTS) as (keyof Counts)[];

export function parseCostState(row: Fields): CostState {
  const counts = new Map<string, Counts>();
  for (const [model, value] of Object.entries(asFields(row.modelUsage))) {
    const count = (key: string): number => asCount(asFields(value)[key]) ?? 0;
    addCounts(counts, model, {
      input: count("inputTokens"),
      cacheWrite: count("cacheCreationInputTokens"),
      cacheWrite1h: count("cacheCreationEphemeral1hInputTokens"),
      cacheRead: count("cacheReadInputTokens"),
      output: count("outputTokens"),
      webSearches: count("webSearchRequests"),
    });
  }
  return { startTime: asCount(row.startTime) ?? 0, usd: Number(row.totalCostUSD) || 0, counts };
}

export function countsOf({ tokens, terms }: UsageRecord): Counts {
  return { ...tokens, webSearches: terms?.webSearches ?? 0 };
}

export function addCounts(totals: Map<string, Counts>, model: string, counts: Counts): void {
  const id = plainId(model);
  totals.set(
    id,
    combineCounts(totals.get(id) ?? NO_COUNTS, counts, (a, b) => a + b),
  );
}

/** No unit goes below zero. */
export function subtractCounts(from: Counts, taken = NO_COUNTS): Counts {
  return combineCounts(from, taken, (a, b) => Math.max(0, a - b));
}

function combineCounts(a: Counts, b: Counts, combine: (a: number, b: number) => number): Counts {
  const result = { ...a };
  for (const unit of UNITS) result[unit] = combine(a[unit], b[unit]);
  return result;
}

/** The states of the same count in the transcripts beside this one that it may carry on from, the dearest first. */
export function findEarlierStates(path: string, state: CostState): InheritedState[] {
  const folder = listFolder(dirname(path), path);
  const born = folder.find((file) => file.path === path)?.born ?? 0;
  return folder
    .filter((file) => file.path !== path && file.written >= state.startTime)
    .flatMap((file) => {
      file.states ??= readStates(file.path);
      const isOlder = file.born < born || (file.born === born && file.path < path);
      return file.states.filter(
        ({ startTime, usd }) => startTime === state.startTime && (usd < state.usd || (usd === state.usd && isOlder)),
      );
    })
    .sort((a, b) => b.usd - a.usd);
}

interface Transcript {
  path: string;
  born: number;
  written: number;
  states?: InheritedState[];
}

const folders = new Map<string, Transcript[]>();

/** A folder is listed once, and again only if the transcript being read has changed since. */
function listFolder(folder: string, current: string): Transcript[] {
  const known = folders.get(folder);
  const written = attempt(() => statSync(current).mtimeMs);
  if (known?.some((file) => file.path === current && file.written === written)) return known;
  const files = (attempt(() => readdirSync(folder)) ?? []).flatMap((name) => {
    const path = join(folder, name);
    const stats = name.endsWith(".jsonl") ? attempt(() => statSync(path)) : undefined;
    return stats?.isFile() ? [{ path, born: stats.birthtimeMs, written: stats.mtimeMs }] : [];
  });
  folders.set(folder, files);
  return files;
}

function readStates(path: string): InheritedState[] {
  const states: InheritedState[] = [];
  visitRows(path, [COST_STATE_MARK], (row) => {
    if (row.type === "cost-state") states.push({ ...parseCostState(row), path });
  });
  return states;
}

/** A file that cannot be read has no rows here. It is reported when its own turn comes. */
export function visitRows(path: string, marks: string[], visit: (row: Fields) => void): void {
  attempt(() =>
    eachRow(path, marks, (row) => {
      if (row) visit(row);
      return true;
    }),
  );
}
