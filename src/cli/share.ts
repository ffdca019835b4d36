/** `report --share`, which the hook also starts: this machine's export, in the folder that the user's config names. */
import { isAbsolute, join } from "node:path";
import { loadFromLevers, withLedger } from "../analysis/ledger.ts";
import { gatherReport } from "../analysis/report/gather.ts";
import { renderExport } from "../analysis/team/export-file.ts";
import { identifyMachine } from "../analysis/team/identity.ts";
import { makeLocalSource } from "../analysis/team/make-export.ts";
import { requireValidConfig } from "../config/problems.ts";
import type { Project } from "../core/project.ts";
import type { Config } from "../levers/table.ts";
import { messageOf, UserError } from "../lib/errors.ts";
import { expandHome } from "../lib/home.ts";
import { dayOf } from "../lib/local-time.ts";
import { statPath } from "../lib/walk.ts";
import { replaceFile } from "../lib/write.ts";
import { openUser } from "../project/user.ts";
import { type ExportRecord, readExportRecord, writeExportRecord } from "../store/export-record.ts";
import { messages, withMeter } from "./output.ts";
import { parseScope } from "./scope.ts";

/** How many whole months the export covers, besides the current one. */
const PAST_MONTHS = 3;

export async function shareExport(): Promise<void> {
  const user = openUser(Bun.env);
  const last = readExportRecord(user.config, Bun.env);
  if (!last) throw new UserError("no folder is set for sharing exports: set export_folder in your user-wide config");
  let record: ExportRecord = { ...last, pid: process.pid, started_utc: new Date().toISOString() };
  const note = (news: Partial<ExportRecord>): void => {
    record = { ...record, ...news };
    writeExportRecord(record, Bun.env);
  };
  note({});
  try {
    const path = join(findFolder(last.folder), `${identifyMachine(Bun.env)}.json`);
    note({ read_utc: record.started_utc });
    // Others can write to the folder, so a link there is replaced and never followed.
    replaceFile(path, await makeExport(user));
    note({ written_utc: new Date().toISOString(), problem: undefined, pid: undefined });
    messages.info(`Wrote ${path}`);
  } catch (error) {
    note({ problem: messageOf(error), pid: undefined });
    throw new UserError(messageOf(error));
  }
}

/** A missing folder is not made, since it is most likely a drive that is not mounted. */
function findFolder(given: string): string {
  const folder = expandHome(given, Bun.env);
  if (!isAbsolute(folder)) throw new UserError(`export_folder must be a full path or start with ~/, not ${given}`);
  if (!statPath(folder)?.isDirectory()) throw new UserError(`${given} is missing, or is not a folder`);
  return folder;
}

async function makeExport(user: Project<Config>): Promise<string> {
  requireValidConfig(user);
  const first = new Date(`${dayOf(Date.now()).slice(0, 7)}-01`);
  first.setUTCMonth(first.getUTCMonth() - PAST_MONTHS);
  const scope = parseScope({ "all-projects": true, since: first.toISOString().slice(0, 10) }, user.root);
  const reporters = await loadFromLevers("report");
  return withMeter("Reading the clients' logs", (progress) =>
    withLedger(user, scope, progress, async (ledger) => {
      const { summary } = await gatherReport(ledger, user, scope, reporters);
      const source = await makeLocalSource(ledger, user, scope, reporters, user.config.export_label);
      const hint = `--share covers every project, for this month and the ${PAST_MONTHS} before it`;
      return renderExport({ ...summary, label: source.label, plans: source.plan && [source.plan] }, [source], hint);
    }),
  );
}
