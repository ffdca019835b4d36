/** Reading the decision log back. */

import { existsSync, statSync } from "node:fs";
import { mayHoldLog } from "../core/own-files.ts";
import { UserError } from "../lib/errors.ts";
import { shortHash } from "../lib/text.ts";
import { logFiles, parseDetails, unescapeField } from "./log.ts";

export interface DecisionLog {
  lines: DecisionLine[];
  /** Outcome to count, by name. */
  decisions: Record<string, number>;
  /** Lines that are not log lines, such as the rest of a multi-line command that optimize.sh logged. */
  skipped_lines: number;
}

export interface DecisionLine {
  time: number;
  outcome: string;
  /** Ours always have `client` and `conversation`. optimize.sh's lines have no details. */
  details: Record<string, string | undefined>;
  target: string | undefined;
}

const LINE_START = /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ)\t([a-z_]+)\t/i;

export async function readDecisionLog(logPaths: string[], since = 0, until = Infinity): Promise<DecisionLog> {
  const lines: DecisionLine[] = [];
  let skipped = 0;
  for (const path of listLogs(logPaths)) {
    if (!statSync(path).isFile()) throw new UserError(`${path} is not a regular file`);
    for await (const line of linesOf(path)) {
      const logged = parseLine(line);
      skipped += Number(!logged && line.trim() !== "");
      if (logged && !(logged.time < since || logged.time >= until)) lines.push(logged);
    }
  }
  return countOutcomes(lines, skipped);
}

/** The lines with one outcome. The others are not parsed. */
export async function readOutcome(logPaths: string[], outcome: string, since = 0): Promise<DecisionLine[]> {
  const lines: DecisionLine[] = [];
  for (const path of listLogs(logPaths).filter((file) => statSync(file).isFile())) {
    for await (const line of linesOf(path)) {
      const logged = line.includes(`Z\t${outcome}\t`) && parseLine(line);
      if (logged && logged.time >= since) lines.push(logged);
    }
  }
  return lines;
}

/** Leaves out those lines of the user's log that are about neither this repository nor these conversations. */
export function keepRepositoryLines(log: DecisionLog, root: string, conversations = new Set<unknown>()): DecisionLog {
  const own = [undefined, shortHash(root)];
  const lines = log.lines.filter(
    ({ details }) => own.includes(details.repository) || conversations.has(details.conversation),
  );
  return countOutcomes(lines, log.skipped_lines);
}

function listLogs(logPaths: string[]): string[] {
  return logPaths.flatMap(logFiles).filter((file) => existsSync(file) && mayHoldLog(file));
}

function countOutcomes(lines: DecisionLine[], skipped: number): DecisionLog {
  const outcomes = [...Map.groupBy(lines, ({ outcome }) => outcome)].sort(([a], [b]) => (a < b ? -1 : 1));
  const decisions = Object.fromEntries(outcomes.map(([outcome, own]) => [outcome, own.length]));
  return { lines, decisions, skipped_lines: skipped };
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
  const details = parseDetails(detail);
  const isOurs = Boolean(details.client && details.conversation);
  const target = isOurs ? unescapeField(last) : last;
  return {
    time: Date.parse(time),
    outcome: outcome.toLowerCase(),
    details: isOurs ? details : {},
    target: last && last !== "-" ? target : undefined,
  };
}
