import { readdirSync } from "node:fs";
import { join } from "node:path";
import { finishRemoval, pruneAbove } from "../changes/install-state.ts";
import type { Plan } from "../changes/plan.ts";
import { withdraw } from "../changes/reconcile.ts";
import { undoSettings } from "../changes/settings.ts";
import { fixtureName, PROBE_DIR } from "../clients/shared/probe-record.ts";
import { type Configurable, isInstallable } from "../core/client.ts";
import { isLog } from "../core/own-files.ts";
import { DATA_DIR } from "../core/project.ts";
import { listStateFiles } from "../levers/table.ts";
import { attempt } from "../lib/errors.ts";
import { listLogFiles } from "../store/log.ts";
import { findStateKind } from "../store/state.ts";
import { AppliedRecord } from "./applied-record.ts";
import { dropConfig } from "./config-file.ts";
import { ignoreRetainedFiles } from "./ignore.ts";
import {
  composeDesiredState,
  configuredClients,
  finishInstall,
  type Installation,
  PROBE_SCRIPT,
  sharesFiles,
} from "./installation.ts";
import { forgetProfiles } from "./profiles.ts";
import { dropOldIgnoreLines, retireOldScript } from "./takeover.ts";
import { PLACES, pruneUserFolders } from "./user-scope.ts";

export interface RemoveRequest {
  /** The clients to remove, each from all of its profiles. The default is every client. */
  clients?: Configurable[];
  purge?: boolean;
}

/**
 * Plans the removal. It touches only names that setup writes: a repository's record can confirm a name, but not add
 * one.
 */
export function planRemove(
  installation: Installation,
  { clients: asked = installation.configurable, purge }: RemoveRequest,
): Plan {
  const { draft, project, configurable } = installation;
  const clients = configurable.filter(({ id }) => asked.some((one) => one.id === id));
  const installed = configuredClients(installation);
  const staying = installed.filter((other) => !clients.includes(other));
  if (staying.length > 0 && staying.length === installed.length) {
    draft.notes.push(...clients.map(({ name }) => `${name} is not set up here.`));
    return draft.plan([]);
  }

  new AppliedRecord(installation).undo(({ client }) => clients.some(({ id }) => id === client));
  for (const leaving of clients) {
    if (leaving.profile?.isMissing)
      draft.notes.push(`${leaving.profile.folder} was not found, so nothing in it was changed.`);
    undoSettings(installation, ({ client }) => client === leaving.id);
    if (!isInstallable(leaving)) continue;
    draft.chore("discard", fixtureName(leaving));
    if (staying.some((other) => sharesFiles(other, leaving))) continue;
    retireOldScript(installation, leaving);
    const removeFiles = (): void => withdraw(installation, composeDesiredState(installation, leaving, project.config));
    // A client that was never set up may have a broken file, which must not stop the removal.
    if (installed.includes(leaving) || asked.length === 1) removeFiles();
    else attempt(removeFiles);
  }
  if (staying.length === 0) return removeCommon(installation, Boolean(purge));

  forgetProfiles(installation, clients);
  const names = staying.map(({ name }) => name).join(" and ");
  draft.notes.push(`The config${purge ? ", the log" : ""} and the shared files stay for ${names}.`);
  return finishInstall(installation);
}

function removeCommon(installation: Installation, purge: boolean): Plan {
  const { draft, owned, project } = installation;
  const { scope, stateDir, logPath } = project;
  const named = (path: string): string => draft.nameOf(path);
  undoSettings(installation, () => true);
  owned.repo.drop(PROBE_SCRIPT);
  for (const client of installation.installable) draft.chore("discard", fixtureName(client));
  if (scope === "repo") dropOldIgnoreLines(installation);

  const state = stateDir ? (attempt(() => readdirSync(stateDir))?.map((name) => join(stateDir, name)) ?? []) : [];
  for (const path of state.filter((file) => findStateKind(file, listStateFiles()))) draft.chore("discard", named(path));
  const logs = logPath ? listLogFiles(logPath).filter(isLog) : [];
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
  return finishRemoval(installation);
}
