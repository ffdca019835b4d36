import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { pruneAbove, RECEIPT } from "../changes/install-state.ts";
import { MANIFEST, PENDING } from "../changes/manifest.ts";
import type { Plan } from "../changes/plan.ts";
import { withdraw } from "../changes/reconcile.ts";
import { undoSettings } from "../changes/settings.ts";
import { SETTINGS_RECORD } from "../changes/settings-record.ts";
import { fixtureName, PROBE_DIR } from "../clients/shared/probe-record.ts";
import type { Installable } from "../core/client.ts";
import { isLog } from "../core/own-files.ts";
import { DATA_DIR } from "../core/project.ts";
import { userRecordsFolder } from "../core/user-scope.ts";
import { listStateFiles } from "../levers/table.ts";
import { attempt } from "../lib/errors.ts";
import { logFiles } from "../store/log.ts";
import { findStateKind } from "../store/state.ts";
import { APPLIED_RECORD, AppliedRecord } from "./applied-record.ts";
import { dropConfig } from "./config-file.ts";
import { ignoreRetainedFiles } from "./ignore.ts";
import {
  composeDesiredState,
  finishInstall,
  type Installation,
  installedClients,
  PROBE_SCRIPT,
  sharesFiles,
} from "./installation.ts";
import { dropOldIgnoreLines, retireOldScript } from "./takeover.ts";
import { PLACES, pruneUserFolders } from "./user-scope.ts";

export interface RemoveRequest {
  /** Undefined is every client. */
  clients?: Installable[];
  purge?: boolean;
}

/** Visits only the names that setup writes. The manifest and the receipt can vouch for one, never add one. */
export function planRemove(
  installation: Installation,
  { clients = installation.installable, purge }: RemoveRequest,
  record = new AppliedRecord(installation),
): Plan {
  const { draft, receipt, project } = installation;
  const installed = installedClients(installation);
  const staying = installed.filter((other) => !clients.includes(other));
  if (staying.length > 0 && staying.length === installed.length) {
    draft.notes.push(...clients.map(({ name }) => `${name} is not set up here.`));
    return draft.plan([]);
  }

  record.undo(({ client }) => clients.some(({ id }) => id === client));
  for (const leaving of clients) {
    if (receipt.only_levers?.[leaving.id]) receipt.only_levers[leaving.id] = [];
    draft.chore("discard", fixtureName(leaving));
    undoSettings(installation, ({ client }) => client === leaving.id);
    if (staying.some((other) => sharesFiles(other, leaving))) continue;
    retireOldScript(installation, leaving);
    const removeFiles = (): void => withdraw(installation, composeDesiredState(installation, leaving, project.config));
    // A file of a client that was never set up may be broken in ways that are none of our business.
    if (installed.includes(leaving) || clients.length === 1) removeFiles();
    else attempt(removeFiles);
  }
  if (staying.length === 0) return removeCommon(installation, Boolean(purge));

  receipt.clients = receipt.clients.filter((id) => !clients.some((client) => client.id === id));
  const names = staying.map(({ name }) => name).join(" and ");
  draft.notes.push(`The config${purge ? ", the log" : ""} and the shared files stay for ${names}.`);
  return record.finish(finishInstall(installation));
}

function removeCommon(installation: Installation, purge: boolean): Plan {
  const { draft, owned, project } = installation;
  const { scope, stateDir, logPath } = project;
  const named = (path: string): string => draft.nameOf(path);
  undoSettings(installation, () => true);
  owned.user.save();
  owned.repo.drop(PROBE_SCRIPT);
  for (const client of installation.installable) draft.chore("discard", fixtureName(client));
  if (scope === "repo") dropOldIgnoreLines(installation);

  const state = stateDir ? (attempt(() => readdirSync(stateDir))?.map((name) => join(stateDir, name)) ?? []) : [];
  for (const path of state.filter((file) => findStateKind(file, listStateFiles()))) draft.chore("discard", named(path));
  const logs = logPath ? logFiles(logPath).filter(isLog) : [];
  if (purge) for (const path of logs) draft.chore("discard", named(path));
  else if (logPath && logs.length > 0) {
    draft.notes.push(`The log stays in ${named(logPath)}; remove --purge deletes it.`);
  }
  if (scope === "repo") ignoreRetainedFiles(installation, logs);

  if (stateDir) pruneAbove(installation, [named(stateDir)]);
  for (const folder of [`${DATA_DIR}/state`, PROBE_DIR]) draft.chore("prune", folder);
  dropConfig(installation);
  if (scope === "user") {
    pruneUserFolders(installation);
    owned.repo.drop(PLACES);
  }
  if (scope === "user") draft.write(APPLIED_RECORD, undefined, { quiet: true });
  for (const name of [SETTINGS_RECORD, RECEIPT, PENDING, MANIFEST]) draft.write(name, undefined, { quiet: true });
  draft.chore("prune", DATA_DIR);
  if (scope === "user") draft.chore("prune", dirname(userRecordsFolder(installation.env)));
  return draft.plan();
}
