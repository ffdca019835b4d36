/** Matches the requests in a client's backup log against those in its main logs. The two share no ids. */
import type { UsageRecord } from "../core/logs.ts";
import { contextAfter, promptSize } from "../core/prices.ts";
import { sum } from "../lib/statistics.ts";
import type { Part } from "./part.ts";

/** The two records of one request are written at most this far apart. */
const DELAY_MILLISECONDS = 60_000;
/** The tolerance between two times, since one can be truncated to the second or taken a moment later. */
const CLOCK_MILLISECONDS = 1000;

/** Maps each request in a backup to its record in the conversation's other logs, or to the total that includes it. */
export function matchBackups(
  parts: Part[],
  isRepeat: (request: UsageRecord) => boolean,
): Map<UsageRecord, UsageRecord> {
  const matches = new Map<UsageRecord, UsageRecord>();
  const backups = parts.filter(({ facts }) => facts.isBackup);
  for (const [conversation, own] of Map.groupBy(backups, ({ facts }) => facts.conversation)) {
    const others = parts.filter(({ facts }) => facts.conversation === conversation && !facts.isBackup);
    // A log that was rewritten has a part for each of its versions.
    const logged = [...new Map(others.flatMap(({ requests }) => requests.map((one) => [one.id, one]))).values()];
    const backedUp = own.flatMap(({ requests }) => requests.filter((request) => !isRepeat(request)));
    matchRequests(backedUp, logged, matches);
    const steps = backedUp.filter((request) => !matches.has(request) && !request.purpose);
    matchTotals(steps, logged, matches);
  }
  return matches;
}

function matchRequests(backedUp: UsageRecord[], logged: UsageRecord[], matches: Map<UsageRecord, UsageRecord>): void {
  const describeSize = ({ tokens }: UsageRecord): string => `${promptSize(tokens)} ${tokens.output}`;
  const unmatched = Map.groupBy(
    logged.filter(({ purpose }) => purpose !== "unitemised"),
    describeSize,
  );
  for (const request of backedUp) {
    const alike = unmatched.get(describeSize(request)) ?? [];
    const index = alike.findIndex(({ time }) => !(Math.abs(time - request.time) > DELAY_MILLISECONDS));
    if (index >= 0) matches.set(request, alike.splice(index, 1)[0] as UsageRecord);
  }
}

/**
 * Matches each run's totals to the latest requests before them, until their tokens are used up. Any earlier requests
 * come from a run that was killed before it logged totals.
 */
function matchTotals(steps: UsageRecord[], logged: UsageRecord[], matches: Map<UsageRecord, UsageRecord>): void {
  const latestFirst = steps.toSorted((a, b) => a.time - b.time).reverse();
  const totals = logged.filter(({ purpose }) => purpose === "unitemised").sort((a, b) => a.time - b.time);
  let start = -Infinity;
  for (const [end, run] of Map.groupBy(totals, ({ time }) => time)) {
    let left = sum(run.map(({ tokens }) => contextAfter(tokens)));
    for (const step of latestFirst) {
      const size = contextAfter(step.tokens);
      const isOutside = step.time > end + CLOCK_MILLISECONDS || step.time < start - CLOCK_MILLISECONDS;
      if (isOutside || matches.has(step) || size > 2 * left) continue;
      matches.set(step, run[0] as UsageRecord);
      left -= size;
    }
    start = end;
  }
}
