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

const LINE_START = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ\t[a-z_]+\t/i;
const NO_DETAILS: DecisionLine["details"] = Object.freeze({});

export async function readDecisionLog(logPaths: string[], since = 0, until = Infinity): Promise<DecisionLog> {
  const lines: DecisionLine[] = [];
  let skipped = 0;
  for (const path of listLogs(logPaths)) {
    if (!statSync(path).isFile()) throw new UserError(`${path} is not a regular file`);
    await forEachLine(path, (line) => {
      const logged = parseLine(line);
      skipped += Number(!logged && line.trim() !== "");
      if (logged && !(logged.time < since || logged.time >= until)) lines.push(logged);
    });
  }
  return countOutcomes(lines, skipped);
}

/** The lines with one outcome. The others are not parsed. */
export async function readOutcome(logPaths: string[], outcome: string, since = 0): Promise<DecisionLine[]> {
  const lines: DecisionLine[] = [];
  for (const path of listLogs(logPaths).filter((file) => statSync(file).isFile())) {
    await forEachLine(path, (line) => {
      const logged = line.includes(`Z\t${outcome}\t`) && parseLine(line);
      if (logged && logged.time >= since) lines.push(logged);
    });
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
  const counts = new Map<string, number>();
  for (const { outcome } of lines) counts.set(outcome, (counts.get(outcome) ?? 0) + 1);
  const decisions = Object.fromEntries([...counts].sort(([a], [b]) => (a < b ? -1 : 1)));
  return { lines, decisions, skipped_lines: skipped };
}

async function forEachLine(path: string, use: (line: string) => void): Promise<void> {
  let rest = "";
  for await (const chunk of Bun.file(path).stream().pipeThrough(new TextDecoderStream())) {
    const lines = (rest + chunk).replaceAll("\r", "\n").split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) use(line);
  }
  use(rest);
}

/** optimize.sh escaped nothing: its lines can have more than five fields, or be cut short. Ours name a client. */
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
