/** Starts the day's export in a process of its own, and does not wait for it. */
import { constants, mkdirSync, writeSync } from "node:fs";
import { setPriority } from "node:os";
import { join } from "node:path";
import type { HookContext } from "../../core/lever.ts";
import { attempt } from "../../lib/errors.ts";
import { withPrivateFile } from "../../lib/files.ts";
import { homeOf } from "../../lib/home.ts";
import { dayOf } from "../../lib/local-time.ts";
import { type ExportRecord, findExportState, readExportRecord } from "../../store/export-record.ts";
import type { TeamExportConfig } from "./config.ts";

const HOUR = 3_600_000;
const LOWEST_PRIORITY = 19;

export async function startExportIfDue({ readUserConfig, env }: HookContext<TeamExportConfig>): Promise<undefined> {
  const record = readExportRecord(readUserConfig(), env);
  if (!record || !isDue(record) || !claimHour(findExportState(env))) return;
  // The export runs in the home folder, so that none of the repository's files is read.
  const child = Bun.spawn([process.execPath, "report", "--share"], {
    cwd: homeOf(env),
    env,
    stdio: ["ignore", "ignore", "ignore"],
    detached: true,
    windowsHide: true,
  });
  child.unref();
  attempt(() => setPriority(child.pid, LOWEST_PRIORITY));
}

/**
 * Whether to export. None starts while another still runs, as on a hung folder. A pid over a day old may have been
 * reused.
 */
function isDue({ read_utc = "", started_utc = "", pid }: ExportRecord): boolean {
  if (dayOf(Date.parse(read_utc)) === dayOf(Date.now())) return false;
  const isRecent = Date.now() - Date.parse(started_utc) < 24 * HOUR;
  return !(pid && isRecent && attempt(() => process.kill(pid, 0)));
}

/** Claims this hour by creating a file, which only one call can do. So a failing export is tried once an hour. */
function claimHour(stateDir: string): boolean {
  mkdirSync(stateDir, { recursive: true, mode: 0o700 });
  const path = join(stateDir, `${Math.floor(Date.now() / HOUR)}.exporting`);
  return Boolean(
    attempt(() => withPrivateFile(path, constants.O_WRONLY | constants.O_EXCL, (fd) => writeSync(fd, "\n"))),
  );
}
