/** Reading the decision log back. */

import { existsSync, statSync } from "node:fs";
import { mayHoldLog } from "../core/own-files.ts";
import { UserError } from "../lib/errors.ts";
import { forEachBlock } from "../lib/json-lines.ts";
import { shortHash } from "../lib/text.ts";
import { listLogFiles, parseDetails, unescapeField } from "./log.ts";

export interface DecisionLog {
  lines: DecisionLine[];
  /** The count of each outcome. */
  decisions: Record<string, number>;
  /** Lines that are not log lines, such as the rest of a multi-line command that optimize.sh logged. */
  skipped_lines: number;
}

export interface DecisionLine {
  time: number;
  outcome: string;
  /** Our lines always have `client` and `conversation`. optimize.sh's lines have no details. */
  details: Record<string, string | undefined>;
  target: string | undefined;
  /** Set if later lines have been folded into this one: how many lines it stands for, and the time of the last. */
  repeats?: { count: number; lastTime: number };
}

const LINE_START = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ\t[a-z_]+\t/i;
/**
 * These outcomes say only that a call was seen. They can make up nearly all of a log that optimize.sh never rotated.
 */
const OBSERVATIONS = new Set(
  "would_redirect audit capped cumulative_exceeded not_worth_it degraded redirect_exhausted".split(" "),
);
const NEWLINE = 10;
const TIME_LENGTH = "2026-01-01T00:00:00Z".length;
const NO_DETAILS: DecisionLine["details"] = Object.freeze({});

/** Observations with the same outcome, author and target are folded into one line, so a huge log takes little memory. */
export function readDecisionLog(logPaths: string[], since = 0, until = Infinity): DecisionLog {
  const lines: DecisionLine[] = [];
  const observations = new Map<string, DecisionLine>();
  let skipped = 0;
  const addLine = (line: string): void => {
    const key = identifyObservation(line);
    const earlier = key ? observations.get(key) : undefined;
    const logged = earlier ?? parseLine(line);
    skipped += Number(!logged && line.trim() !== "");
    const time = earlier ? Date.parse(line.slice(0, TIME_LENGTH)) : (logged?.time ?? 0);
    if (!logged || time < since || time >= until) return;
    if (earlier) {
      earlier.repeats ??= { count: 1, lastTime: earlier.time };
      earlier.repeats.count++;
      if (time > earlier.repeats.lastTime) earlier.repeats.lastTime = time;
    } else {
      lines.push(logged);
      if (key) observations.set(key, logged);
    }
  };
  for (const path of listLogs(logPaths)) {
    if (!statSync(path).isFile()) throw new UserError(`${path} is not a regular file`);
    forEachLine(path, addLine);
  }
  return countOutcomes(lines, skipped);
}

/** How many lines of the log these stand for. */
export function countLines(lines: DecisionLine[]): number {
  return lines.reduce((total, { repeats }) => total + (repeats?.count ?? 1), 0);
}

/** The lines with one outcome. The others are not parsed. */
export function readOutcome(logPaths: string[], outcome: string, since = 0): DecisionLine[] {
  const mark = `Z\t${outcome}\t`;
  const lines: DecisionLine[] = [];
  for (const path of listLogs(logPaths).filter((file) => statSync(file).isFile())) {
    const addLine = (line: string): void => {
      const logged = line.includes(mark) && parseLine(line);
      if (logged && logged.time >= since) lines.push(logged);
    };
    forEachLine(path, addLine, mark);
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

/** An observation's outcome, and its line from the author on. Undefined for any other line. */
function identifyObservation(line: string): string | undefined {
  const outcome = line.slice(TIME_LENGTH + 1, line.indexOf("\t", TIME_LENGTH + 1));
  if (!OBSERVATIONS.has(outcome)) return undefined;
  const author = line.search(/ (repository|group|client)=/);
  return outcome + line.slice(author < 0 ? line.lastIndexOf("\t") : author);
}

function listLogs(logPaths: string[]): string[] {
  return logPaths.flatMap(listLogFiles).filter((file) => existsSync(file) && mayHoldLog(file));
}

function countOutcomes(lines: DecisionLine[], skipped: number): DecisionLog {
  const counts = [...Map.groupBy(lines, ({ outcome }) => outcome)].map(
    ([outcome, own]) => [outcome, countLines(own)] as const,
  );
  const decisions = Object.fromEntries(counts.sort(([a], [b]) => (a < b ? -1 : 1)));
  return { lines, decisions, skipped_lines: skipped };
}

/**
 * Visits the lines, and skips blocks that lack the mark. Each is decoded alone, so a kept line does not retain its
 * block.
 */
function forEachLine(path: string, use: (line: string) => void, mark = ""): void {
  forEachBlock(path, (block) => {
    if (!block.includes(mark)) return true;
    for (let start = 0, end = 0; start < block.length; start = end) {
      end = block.indexOf(NEWLINE, start) + 1 || block.length;
      // Trimming also drops a byte-order mark.
      const line = block.toString("utf8", start, block[end - 1] === NEWLINE ? end - 1 : end).trimStart();
      if (line.includes("\r")) line.split("\r").forEach(use);
      else use(line);
    }
    return true;
  });
}

/**
 * Parses a line. optimize.sh escaped nothing, so its lines can have extra fields or be cut short. Ours name a client.
 */
function parseLine(line: string): DecisionLine | undefined {
  if (!LINE_START.test(line)) return undefined;
  const fields = line.split("\t");
  const [time = "", outcome = "", , detail = ""] = fields;
  const last = fields.length > 4 ? fields.at(-1) : undefined;
  const details = detail.includes("conversation=") ? parseDetails(detail) : NO_DETAILS;
  const isOurs = Boolean(details.client && details.conversation);
  return {
    time: Date.parse(time),
    outcome: outcome.toLowerCase(),
    details: isOurs ? details : NO_DETAILS,
    target: !last || last === "-" ? undefined : isOurs ? unescapeField(last) : last,
  };
}
