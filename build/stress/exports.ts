/** Scenarios of the daily export. Whatever happens to its writer, the lead's merge must find a whole export. */
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { addDays, dayOf } from "../../src/lib/local-time.ts";
import { type ExportRecord, readExportRecord } from "../../src/store/export-record.ts";
import { writeTranscripts } from "../transcripts.ts";
import { fillDisk, onSmallDisk } from "./mounts.ts";
import { check, inParallel, type Site } from "./site.ts";
import { makeBillCheck, type Store } from "./stores.ts";

const SHARE = ["report", "--share"];
const CONFIG = { export_folder: "~/shared" };

export async function parallelExports(site: Site): Promise<string> {
  const folder = createMachine(site);
  const exporters = new Set<number | undefined>();
  const readRecord = (): ExportRecord | undefined => readExportRecord(CONFIG, site.env);
  const watcher = setInterval(() => exporters.add(readRecord()?.pid), 2);
  try {
    const prompt = { hook_event_name: "UserPromptSubmit", prompt: "Go on" };
    await inParallel(200, 32, (index) => site.hook("", {}, { ...prompt, session_id: `${index}` }));
    for (let waited = 0; !readRecord()?.written_utc; waited++) {
      check(waited < 600, `no export was written: ${readRecord()?.problem}`);
      await Bun.sleep(100);
    }
  } finally {
    clearInterval(watcher);
  }
  exporters.delete(undefined);
  check(exporters.size === 1, `200 prompts started ${exporters.size} exports`);

  const checkMerge = await makeMergeCheck(site, folder);
  await inParallel(120, 8, (index) => (index % 4 ? runExport(site) : checkMerge("beside running exports")));
  check(readdirSync(folder).length === 1, `the shared folder holds ${readdirSync(folder)}`);
  return "200 prompts at once started one export; 90 exports and 30 merges, 8 at a time, all agreed";
}

export async function killedExports(site: Site): Promise<string> {
  const folder = createMachine(site);
  await runExport(site);
  const [milliseconds, checkMerge] = [await runExport(site), await makeMergeCheck(site, folder)];
  let killed = 0;
  for (let round = 0; round < 40; round++) {
    killed += Number(await site.killAfter(milliseconds * (0.3 + round / 50), SHARE));
    await checkMerge("after a killed export");
  }
  await runExport(site);
  check(readdirSync(folder).length === 1, `the shared folder holds ${readdirSync(folder)}`);
  return `${killed} of 40 exports were killed in mid-run, and the last whole one stayed`;
}

export function fullSharedFolder(site: Site): Promise<string> {
  const folder = createMachine(site);
  return onSmallDisk(folder, async () => {
    await runExport(site);
    const checkMerge = await makeMergeCheck(site, folder);
    const filler = fillDisk(folder);
    const { exitCode, stderr } = await site.command(SHARE);
    check(exitCode === 1 && stderr.includes("ENOSPC"), `the export said: ${stderr}`);
    const { team_export: status } = JSON.parse((await site.command(["status", "--json"])).stdout);
    check(status.problem?.includes("ENOSPC"), `status said: ${JSON.stringify(status)}`);
    rmSync(filler);
    await checkMerge("after a full disk");
    await runExport(site);
    check(!readExportRecord(CONFIG, site.env)?.problem, "the problem outlasted its cause");
    return "the earlier export stayed whole, and status named the cause until it was gone";
  });
}

/** Returns the shared folder. */
function createMachine(site: Site): string {
  site.createUser(`export_folder: ${CONFIG.export_folder}`);
  // An export covers only the last months.
  const day = addDays(dayOf(Date.now()), -2);
  for (const log of writeTranscripts(site.home, 5e6))
    writeFileSync(log, readFileSync(log, "utf8").replace(/(?<="timestamp":")[\d-]+/g, day));
  const folder = join(site.home, "shared");
  mkdirSync(folder);
  return folder;
}

/** Runs an export, and returns the milliseconds that it took. */
async function runExport(site: Site): Promise<number> {
  const { exitCode, stderr, milliseconds } = await site.command(SHARE);
  check(exitCode === 0, `an export failed: ${stderr.slice(0, 300)}`);
  return milliseconds;
}

function makeMergeCheck(site: Site, folder: string): Promise<Store["checkReport"]> {
  return makeBillCheck(site, ["report", "--merge", folder, "--json"]);
}
