/** Reading the decision log back. */

import { existsSync, statSync } from "node:fs";
import { mayHoldLog } from "../core/own-files.ts";
import { UserError } from "../lib/errors.ts";
import { logFiles, unescapeField } from "./log.ts";

export interface Decisions {
  /** Outcome to count, by name. */
  decisions: Record<string, number>;
  /** The files most often held back, or that would have been. */
  files: { path: string; count: number }[];
  /** Lines that are not log lines, such as the rest of a multi-line command that optimize.sh logged. */
  skipped_lines: number;
}

export interface DecisionLine {
  time: number;
  outcome: string;
  detail: string;
  target: string | undefined;
}

const LINE_START = /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ)\t([a-z_]+)\t/i;
const CATCHES = ["redirect", "outline", "would_redirect"];
const TOP_FILES = 10;

/** Streams the logs, so their size does not matter. */
export async function readDecisions(
  logPaths: string[],
  since?: number,
  visit?: (line: DecisionLine) => void,
): Promise<Decisions> {
  const outcomes = new Map<string, number>();
  const caught = new Map<string, number>();
  let skipped = 0;
  for (const path of logPaths.flatMap(logFiles).filter((file) => existsSync(file) && mayHoldLog(file))) {
    if (!statSync(path).isFile()) throw new UserError(`${path} is not a regular file`);
    for await (const line of linesOf(path)) {
      const logged = parseLine(line);
      skipped += Number(!logged && line.trim() !== "");
      if (!logged || logged.time < (since ?? 0)) continue;
      increment(outcomes, logged.outcome);
      if (logged.target && CATCHES.includes(logged.outcome)) increment(caught, logged.target);
      visit?.(logged);
    }
  }
  const files = [...caught].map(([path, count]) => ({ path, count }));
  return {
    decisions: Object.fromEntries([...outcomes].sort(([a], [b]) => (a < b ? -1 : 1))),
    files: files.sort((a, b) => b.count - a.count || (a.path < b.path ? -1 : 1)).slice(0, TOP_FILES),
    skipped_lines: skipped,
  };
}

async function* linesOf(path: string): AsyncIterable<string> {
  let rest = "";
  for await (const chunk of Bun.file(path).stream().pipeThrough(new TextDecoderStream())) {
    const lines = (rest + chunk).split(/\r\n?|\n/);
    rest = lines.pop() ?? "";
    yield* lines;
  }
  yield rest;
}

/** optimize.sh escaped nothing: its lines can have more than five fields, or be cut short. Ours name a client. */
function parseLine(line: string): DecisionLine | undefined {
  const [, time, outcome] = line.match(LINE_START) ?? [];
  if (!time || !outcome) return undefined;
  const [, , , detail = "", ...rest] = line.split("\t");
  const last = rest.at(-1) ?? "";
  const target = / client=\S+ conversation=\S+$/.test(detail) ? unescapeField(last) : last;
  return {
    time: Date.parse(time),
    outcome: outcome.toLowerCase(),
    detail,
    target: last && last !== "-" ? target : undefined,
  };
}

function increment(counts: Map<string, number>, key: string): void {
  counts.set(key, (counts.get(key) ?? 0) + 1);
}
