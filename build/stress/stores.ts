/** The SQLite files in which `report` keeps what it has read, each with made-up logs and their true bill. */
import { appendFileSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { makeRepository } from "../../src/install/trial.ts";
import { historyPath } from "../../src/ledger/history/database.ts";
import { writeTelemetry } from "../team-telemetry.ts";
import { writeTranscripts } from "../transcripts.ts";
import { check, type Site } from "./site.ts";

export const REPORT = ["report", "--all-projects", "--json"];

export interface Store {
  site: Site;
  path: string;
  logs: string[];
  /** The command that reads the logs. */
  args: string[];
  /** Gives a log something new to read that leaves the bill as it is: requests that it has already. */
  repeatRequests(log: string): void;
  /** Runs the report, compares its bill with the true one, and returns its warnings. */
  checkReport(when: string): Promise<string>;
}

export function createHistory(site: Site): Promise<Store> {
  const logs = writeTranscripts(site.home, 20e6);
  const repeatRequests = makeRepeater((bytes) => bytes.subarray(0, bytes.indexOf("\n", 100_000) + 1));
  return addTrueBill({ site, path: historyPath(site.env), logs, args: REPORT, repeatRequests });
}

export function createTelemetry(site: Site): Promise<Store> {
  const folder = join(site.home, "telemetry");
  writeTelemetry(folder, 5, 8);
  const logs = readdirSync(folder).map((name) => join(folder, name));
  const path = join(dirname(historyPath(site.env)), "telemetry.sqlite");
  const repeatRequests = makeRepeater((bytes) => bytes);
  return addTrueBill({ site, path, logs, args: ["report", "--merge", folder, "--json"], repeatRequests });
}

/** Runs a report that must succeed. Returns its bill as text, and its warnings. */
async function readBill(site: Site, args: string[], when: string): Promise<{ bill: string; warnings: string }> {
  const { exitCode, stdout, stderr } = await site.command(args);
  check(exitCode === 0, `report failed ${when}: ${stderr.slice(0, 300)}`);
  const { usage } = JSON.parse(stdout);
  check(usage?.totals.requests > 0, `there was no bill ${when}: ${stderr.slice(0, 300)}`);
  return { bill: JSON.stringify(usage), warnings: stderr };
}

/** The true bill is that of a first run with `trueArgs`. */
export async function makeBillCheck(site: Site, args: string[], trueArgs = args): Promise<Store["checkReport"]> {
  const expected = await readBill(site, trueArgs, "at first");
  return async (when) => {
    const { bill, warnings } = await readBill(site, args, when);
    check(bill === expected.bill, `the bill differs ${when}: ${warnings.slice(0, 300)}`);
    return warnings;
  };
}

/** Makes a function that repeats requests in a log. `choose` picks whole records from its original bytes. */
function makeRepeater(choose: (bytes: Buffer) => Buffer): Store["repeatRequests"] {
  const records = new Map<string, Buffer>();
  return (log) =>
    appendFileSync(
      log,
      records.getOrInsertComputed(log, () => choose(readFileSync(log))),
    );
}

async function addTrueBill(store: Omit<Store, "checkReport">): Promise<Store> {
  const { site, args } = store;
  makeRepository(site.root, {});
  return { ...store, checkReport: await makeBillCheck(site, args, [...args, "--no-history"]) };
}
