/** Scenarios of the history and of the stored telemetry. Whatever happens to either, `report` must count what the logs hold. */
import { appendFileSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { seededRandom } from "../../src/lib/statistics.ts";
import { fillDisk, mount, onSmallDisk } from "./mounts.ts";
import { check, inParallel, type Site } from "./site.ts";
import { createHistory, createTelemetry, type Store } from "./stores.ts";

type StressScenario = (site: Site) => Promise<string>;

export const parallelReports = createScenario(createHistory, runInParallel);
export const killedReports = createScenario(createHistory, killReports);
export const growingLogs = createScenario(createHistory, growLogs);
export const damagedHistory = createScenario(createHistory, damageFile);
export const fullHistoryDisk = createScenario(createHistory, fillItsDisk);

export const parallelTelemetry = createScenario(createTelemetry, runInParallel);
export const killedTelemetry = createScenario(createTelemetry, killReports);
export const growingTelemetry = createScenario(createTelemetry, growLogs);
export const damagedTelemetry = createScenario(createTelemetry, damageFile);
export const fullTelemetryDisk = createScenario(createTelemetry, fillItsDisk);

function createScenario(
  create: (site: Site) => Promise<Store>,
  stress: (store: Store) => Promise<string>,
): StressScenario {
  return async (site) => stress(await create(site));
}

async function runInParallel({ logs, repeatRequests, checkReport }: Store): Promise<string> {
  await inParallel(24, 8, async (index) => {
    logs.filter((_, at) => at % 8 === index % 8).forEach(repeatRequests);
    check(!(await checkReport("beside other runs")), "a run warned about the history");
  });
  // A merge of a folder with nothing in it is refused, so one log stays.
  for (const log of logs.slice(1)) rmSync(log);
  await checkReport("once the logs were deleted");
  return "24 runs, 8 at a time, agreed, and the bill then outlasted the logs";
}

async function killReports({ site, args, logs, repeatRequests, checkReport }: Store): Promise<string> {
  await checkReport("before the kills");
  logs.forEach(repeatRequests);
  const { milliseconds } = await site.command(args);
  // The history is now all that is left of the deleted logs, so a kill that damaged it would lower the bill.
  for (const log of logs.splice(0, logs.length / 2)) rmSync(log);
  let killed = 0;
  for (let round = 0; round < 30; round++) {
    logs.forEach(repeatRequests);
    killed += Number(await site.killAfter(milliseconds * (0.3 + round / 40), args));
    await checkReport("after a kill");
  }
  return `${killed} of 30 runs were killed in mid-run, and nothing was lost or counted twice`;
}

/** The logs are written again in pieces that end anywhere, so that cursors stop in the middle of rows. */
async function growLogs({ site, args, logs, checkReport }: Store): Promise<string> {
  const [rounds, random] = [20, seededRandom(1)];
  const { milliseconds } = await site.command([...args, "--no-history"]);
  const unwritten = new Map(logs.map((log) => [log, readFileSync(log)]));
  for (const log of logs) truncateSync(log);
  const appendShare = (share: () => number): void => {
    for (const [log, bytes] of unwritten) {
      const end = Math.floor(bytes.length * share());
      appendFileSync(log, bytes.subarray(0, end));
      unwritten.set(log, bytes.subarray(end));
    }
  };
  for (let round = 0; round < rounds; round++) {
    const grow = (): void => appendShare(() => random() / (rounds - round));
    grow();
    const [{ exitCode, stderr }] = await Promise.all([
      site.command(args),
      site.killAfter(milliseconds * random(), args),
      Bun.sleep(milliseconds * random()).then(grow),
    ]);
    check(exitCode === 0, `report failed on a growing log: ${stderr.slice(0, 300)}`);
  }
  appendShare(() => 1);
  await checkReport("once the logs were whole");
  for (const log of logs.slice(1)) rmSync(log);
  await checkReport("once the logs were deleted");
  return `${logs.length} logs grew in ${2 * rounds + 1} pieces under racing and killed runs, and the bill was that of the whole logs`;
}

async function damageFile({ path, checkReport }: Store): Promise<string> {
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

async function fillItsDisk({ path, logs, repeatRequests, checkReport }: Store): Promise<string> {
  const folder = dirname(path);
  const scenario = async (): Promise<string> => {
    let filler = fillDisk(folder);
    check(await checkReport("with no room for a history"), "no warning on a full disk");
    rmSync(filler);
    await checkReport("once there was room");
    for (const log of logs.splice(0, logs.length / 2)) rmSync(log);
    logs.forEach(repeatRequests);
    filler = fillDisk(folder);
    check(await checkReport("with no room for an update"), "no warning of a failed update");
    rmSync(filler);
    mount("-o", "remount,ro", folder);
    check(await checkReport("on a read-only disk"), "no warning on a read-only disk");
    return "the bill was right, deleted logs included, with a warning";
  };
  return onSmallDisk(folder, scenario, "16m");
}
