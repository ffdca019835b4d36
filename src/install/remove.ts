import { readdirSync } from "node:fs";
import { join } from "node:path";
import { MANIFEST, PENDING } from "../changes/manifest.ts";
import { dropOwned } from "../changes/ownership.ts";
import type { Plan } from "../changes/plan.ts";
import { RECEIPT } from "../changes/receipt.ts";
import { unregister } from "../changes/register.ts";
import { LIFECYCLES } from "../clients/lifecycles.ts";
import { fixtureName, PROBE_DIR } from "../clients/shared/probe-record.ts";
import type { Lifecycle } from "../core/lifecycle.ts";
import { isLog } from "../core/own-files.ts";
import { DATA_DIR } from "../core/project.ts";
import { setRoutingSkill } from "../levers/router/skill.ts";
import { listStateFiles } from "../levers/table.ts";
import { attempt } from "../lib/errors.ts";
import { logFiles } from "../store/log.ts";
import { findStateKind } from "../store/state.ts";
import { removeAgents } from "./agents.ts";
import { dropConfig } from "./config-file.ts";
import { ignoreRetainedFiles } from "./ignore.ts";
import { finish, type Installation, installedClients, PROBE_SCRIPT, pruneAbove, relativeName } from "./installation.ts";
import { dropBlock, dropOldIgnoreLines } from "./shared-text.ts";
import { retireOldScript } from "./takeover.ts";

export interface RemoveRequest {
  /** Undefined is every client. */
  clients?: Lifecycle[];
  purge?: boolean;
}

/** Visits only the names that setup writes. The manifest and the receipt can vouch for one, never add one. */
export function planRemove(installation: Installation, { clients = LIFECYCLES, purge }: RemoveRequest): Plan {
  const { draft, receipt } = installation;
  const installed = installedClients(installation);
  const staying = installed.filter((other) => !clients.includes(other));
  if (staying.length > 0 && staying.length === installed.length) {
    draft.notes.push(...clients.map(({ adapter }) => `${adapter.name} is not set up here.`));
    return draft.plan([]);
  }

  for (const leaving of clients) {
    draft.chore("discard", fixtureName(leaving));
    if (staying.some((other) => other.registration.file === leaving.registration.file)) continue;
    removeClient(installation, leaving, installed.includes(leaving) || clients.length === 1);
  }
  if (staying.length === 0) return removeCommon(installation, Boolean(purge));

  receipt.clients = receipt.clients.filter((id) => !clients.some(({ adapter }) => adapter.id === id));
  const names = staying.map(({ adapter }) => adapter.name).join(" and ");
  draft.notes.push(`The config${purge ? ", the log" : ""} and the shared files stay for ${names}.`);
  return finish(installation);
}

function removeClient(installation: Installation, client: Lifecycle, isInstalled: boolean): void {
  const { draft, receipt } = installation;
  const { registration, instructionFiles = [], instructionLimit } = client;
  const withBlocks = [...instructionFiles, ...(instructionLimit ? [instructionLimit.file] : [])];
  const shared = [registration.file, ...withBlocks];
  // A file of a client that was never set up may be broken in ways that are none of our business.
  const tolerate = isInstalled ? (step: () => void) => step() : attempt;
  tolerate(() => {
    unregister(draft, receipt, registration);
    for (const file of withBlocks) dropBlock(installation, file);
    setRoutingSkill(installation, client);
    removeAgents(installation, client, "repo");
    removeAgents(installation, client, "user");
  });
  retireOldScript(installation, client);
  pruneAbove(installation, [registration.file, client.agentFolder]);
  receipt.created = receipt.created.filter((name) => !shared.includes(name));
  delete receipt.blanks[registration.file];
}

function removeCommon(installation: Installation, purge: boolean): Plan {
  const { draft, manifest, userAgents, project } = installation;
  const { root, stateDir, logPath } = project;
  const named = (path: string): string => relativeName(root, path);
  userAgents.save();
  dropOwned(draft, manifest, PROBE_SCRIPT);
  for (const client of LIFECYCLES) draft.chore("discard", fixtureName(client));
  dropOldIgnoreLines(installation);

  const state = stateDir ? (attempt(() => readdirSync(stateDir))?.map((name) => join(stateDir, name)) ?? []) : [];
  for (const path of state.filter((file) => findStateKind(file, listStateFiles()))) draft.chore("discard", named(path));
  const logs = logPath ? logFiles(logPath).filter(isLog) : [];
  if (purge) for (const path of logs) draft.chore("discard", named(path));
  else if (logPath && logs.length > 0) {
    draft.notes.push(`The log stays in ${named(logPath)}; remove --purge deletes it.`);
  }
  ignoreRetainedFiles(installation, logs);

  if (stateDir) pruneAbove(installation, [named(stateDir)]);
  for (const folder of [`${DATA_DIR}/state`, PROBE_DIR]) draft.chore("prune", folder);
  dropConfig(installation);
  for (const name of [RECEIPT, PENDING, MANIFEST]) draft.write(name, undefined, { quiet: true });
  draft.chore("prune", DATA_DIR);
  return draft.plan();
}
