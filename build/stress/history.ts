/** Scenarios of the ledger's history. Whatever happens to it, `report` must count what the logs hold. */
import { readFileSync, rmSync, truncateSync, utimesSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { makeRepository } from "../../src/install/trial.ts";
import { historyPath } from "../../src/ledger/history/database.ts";
import { writeTranscripts } from "../transcripts.ts";
import { fillDisk, mount, onSmallDisk } from "./mounts.ts";
import { check, inParallel, type Site } from "./site.ts";

const REPORT = ["report", "--all-projects", "--json"];

export async function parallelReports(site: Site): Promise<string> {
  const { logs, checkReport } = await createLogs(site);
  await inParallel(24, 8, async (index) => {
    touch(logs.filter((_, at) => at % 8 === index % 8));
    check(!(await checkReport("beside other runs")), "a run warned about the history");
  });
  for (const log of logs) rmSync(log);
  await checkReport("from the history alone");
  return "24 runs, 8 at a time, agreed, and the history alone then gave the same bill";
}

export async function killedReports(site: Site): Promise<string> {
  const { logs, checkReport } = await createLogs(site);
  const { milliseconds } = await site.command(REPORT);
  // The history is now all that is left of the deleted logs, so a kill that damaged it would lower the bill.
  for (const log of logs.splice(0, logs.length / 2)) rmSync(log);
  let killed = 0;
  for (let round = 0; round < 30; round++) {
    touch(logs);
    killed += Number(await site.killAfter(milliseconds * (0.3 + round / 40), REPORT));
    await checkReport("after a kill");
  }
  return `${killed} of 30 runs were killed in mid-run, and nothing was lost or counted twice`;
}

export async function damagedHistory(site: Site): Promise<string> {
  const { checkReport } = await createLogs(site);
  const path = historyPath(site.env);
  await checkReport("before the damage");
  const whole = readFileSync(path);
  const places = 30;
  for (let place = 0; place < places; place++) {
    const start = Math.floor(whole.length * (place / places) ** 3);
    writeFileSync(path, Buffer.from(whole).fill(0x55, start, start + 3000));
    await checkReport(`with damage at byte ${start}`);
  }
  for (const size of [0, 10, 20_000, whole.length - 1]) {
    writeFileSync(path, whole);
    truncateSync(path, size);
    await inParallel(4, 4, () => checkReport(`with the file cut to ${size} bytes`));
    check(!(await checkReport("after the repair")), "the history was not repaired");
  }
  return `the bill was right with the file overwritten in ${places} places and cut short in 4`;
}

export async function fullHistoryDisk(site: Site): Promise<string> {
  const { logs, checkReport } = await createLogs(site);
  const folder = dirname(historyPath(site.env));
  const scenario = async (): Promise<string> => {
    let filler = fillDisk(folder);
    check(await checkReport("with no room for a history"), "no warning on a full disk");
    rmSync(filler);
    await checkReport("once there was room");
    for (const log of logs.splice(0, logs.length / 2)) rmSync(log);
    touch(logs);
    filler = fillDisk(folder);
    check(await checkReport("with no room for an update"), "no warning on a full disk");
    rmSync(filler);
    mount("-o", "remount,ro", folder);
    check(await checkReport("on a read-only disk"), "no warning on a read-only disk");
    return "the bill was right, deleted logs included, with a warning";
  };
  return onSmallDisk(folder, scenario, "16m");
}

/** `checkReport` compares the bill with that of a run which kept no history, and returns the warnings. */
async function createLogs(site: Site): Promise<{ logs: string[]; checkReport: (when: string) => Promise<string> }> {
  makeRepository(site.root, {});
  const logs = writeTranscripts(site.home, 20e6);
  const readBill = (stdout: string): string => JSON.stringify(JSON.parse(stdout).usage);
  const expected = readBill((await site.command([...REPORT, "--no-history"])).stdout);
  check(logs.length > 1 && expected.length > 100, `the logs gave no bill: ${expected}`);
  const checkReport = async (when: string): Promise<string> => {
    const { exitCode, stdout, stderr } = await site.command(REPORT);
    check(exitCode === 0, `report failed ${when}: ${stderr.slice(0, 300)}`);
    check(readBill(stdout) === expected, `the bill differs ${when}: ${stderr.slice(0, 300)}`);
    return stderr;
  };
  return { logs, checkReport };
}

/** Makes the next run read these logs again. */
function touch(logs: string[]): void {
  for (const log of logs) utimesSync(log, new Date(), new Date());
}
