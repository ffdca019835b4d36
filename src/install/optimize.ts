/** The plans of `optimize` and of its undo. Both are for the user-wide install. */
import { existsSync } from "node:fs";
import { dirname } from "node:path";
import type { Plan } from "../changes/plan.ts";
import { replaceSetting, undoSettings } from "../changes/settings.ts";
import type { Configurable } from "../core/client.ts";
import type { Setting } from "../core/desired.ts";
import { userRecordsFolder } from "../core/user-scope.ts";
import type { Config } from "../levers/table.ts";
import { isSamePath } from "../lib/files.ts";
import type { Fields } from "../lib/values.ts";
import { HOLDOUT_ENTRY } from "../store/applied.ts";
import { AppliedRecord, type LeverChoice } from "./applied-record.ts";
import { inspectLever } from "./applied-state.ts";
import {
  configuredClients,
  createSettingsRequest,
  finishInstall,
  type Installation,
  sharesFiles,
} from "./installation.ts";
import { findProfile, forgetProfiles, isFor, isSettingIn, recordProfile } from "./profiles.ts";
import { watchRemovals } from "./removals.ts";
import { planRemove } from "./remove.ts";
import { reconcileClient } from "./setup.ts";

export interface OptimizeRequest {
  choices: LeverChoice[];
  /** The levers whose settings may replace the user's own values. */
  consented?: string[];
  /** The levers that the user named. If one is already applied, any parts removed since are put back. */
  named?: string[];
  /** The percentage of conversations to leave alone. Undefined keeps it as it is. */
  holdout?: number;
  /** The probes that were run, by client. */
  fixtures?: Record<string, Fields | undefined>;
  time?: Date;
}

/** Plans the chosen levers. The levers of earlier runs are reconciled too, which finishes a run that was killed. */
export function planOptimize(installation: Installation, request: OptimizeRequest): Plan {
  const { choices, consented = [], named = [], holdout, fixtures, time = new Date() } = request;
  const record = new AppliedRecord(installation);
  const listAsked = (client: Configurable): string[] =>
    listLevers(record, client).filter(
      (lever) =>
        choices.some((one) => one.lever === lever && isFor(client, one)) ||
        (client.profile?.isNamed && [...named, ...consented].includes(lever)),
    );
  const keepRemovals = installation.record.unfinished
    ? undefined
    : watchRemovals(installation, record.readConfig(), listAsked);
  for (const choice of choices) {
    for (const client of installation.configurable.filter((one) => isFor(one, choice)))
      record.apply(choice, time, client);
  }
  if (holdout !== undefined && record.entries.length > 0) {
    const change = `Leave ${holdout}% of conversations alone`;
    record.apply({ lever: HOLDOUT_ENTRY, client: "", change, values: { holdout_percent: holdout } }, time);
  }
  const clients = installation.configurable.filter(
    (client) => listLevers(record, client).length > 0 && (!client.profile?.isMissing || listAsked(client).length > 0),
  );
  dropAbandoned(installation, record, clients, listAsked);
  if (record.entries.length === 0) return installation.draft.plan([]);
  for (const client of clients) narrowToLevers(installation, record, client);
  const config = record.readConfig();
  for (const client of clients) {
    for (const lever of listAsked(client).filter((one) => consented.includes(one))) {
      for (const setting of listWantedSettings(installation, client, lever, config))
        replaceSetting(installation, setting);
    }
    reconcileClient(installation, { client, fixture: fixtures?.[client.id], keepRemovals }, config);
  }
  return finishInstall(installation);
}

export function listWantedSettings(
  installation: Installation,
  client: Configurable,
  lever: string,
  config: Config,
): Setting[] {
  const installer = installation.installers.find((one) => one.lever === lever);
  const settings = installer?.settings?.(createSettingsRequest(installation, client, config)) ?? [];
  return settings.filter(({ value }) => value !== undefined);
}

/**
 * Undoes the chosen levers, or all, in every profile or in the profile at `folder`. What only `optimize` installed is
 * removed with the last lever that needs it. A missing profile keeps its record unless `folder` names it.
 */
export function planUndo(
  installation: Installation,
  isChosen: (lever: string) => boolean = () => true,
  folder?: string,
): Plan {
  const { draft, configurable, env } = installation;
  const record = new AppliedRecord(installation);
  const listOwnLevers = (client: Configurable): string[] | undefined => findProfile(installation, client)?.only_levers;
  const concerned = configurable
    .filter((one) => listLevers(record, one).length > 0 || listOwnLevers(one) || one.profile?.isMissing)
    .filter(({ profile }) => (folder ? profile && isSamePath(profile.folder, folder) : !profile?.isMissing));
  const gone = concerned.filter(({ profile }) => profile?.isMissing);
  const keepRemovals = watchRemovals(installation, record.readConfig());
  record.undo((entry) => (isChosen(entry.lever) ? concerned : gone).some((client) => isFor(client, entry)));
  dropAbandoned(installation, record, concerned);
  for (const client of concerned) narrowToLevers(installation, record, client);

  const leaving = concerned.filter((client) => listOwnLevers(client)?.length === 0 || gone.includes(client));
  const staying = configuredClients(installation).filter((client) => !leaving.includes(client));
  if (staying.length === 0) {
    return existsSync(dirname(userRecordsFolder(env))) ? planRemove(installation, {}) : draft.plan([]);
  }
  if (concerned.length === 0) return draft.plan([]);
  for (const client of concerned) {
    if (gone.includes(client)) undoSettings(installation, (setting) => isSettingIn(client, setting));
    else reconcileClient(installation, { client, keepRemovals }, record.readConfig());
  }
  forgetProfiles(installation, leaving);
  return finishInstall(installation);
}

/** Undoes each lever whose settings the user has removed. Otherwise, moving it into the mod would switch it back on. */
function dropAbandoned(
  installation: Installation,
  record: AppliedRecord,
  clients: Configurable[],
  listAsked?: (client: Configurable) => string[],
): void {
  const config = record.readConfig();
  if (installation.record.unfinished || !config.enabled) return;
  for (const client of clients) {
    for (const lever of listLevers(record, client).filter((one) => !listAsked?.(client).includes(one))) {
      const { settings } = inspectLever(installation, client, lever, config);
      if (settings.length === 0 || settings.some(({ stands, isWanted }) => stands || isWanted)) continue;
      record.undo((entry) => entry.lever === lever && isFor(client, entry));
      installation.draft.notes.push(`${lever} is undone on ${client.name}, since its setting there is no longer ours.`);
    }
  }
}

/** Limits a client's install to the applied levers, unless `setup` has installed everything for that client. */
function narrowToLevers(installation: Installation, record: AppliedRecord, client: Configurable): void {
  const isSetUp = configuredClients(installation).some((other) => sharesFiles(other, client));
  if (isSetUp && !findProfile(installation, client)?.only_levers) return;
  recordProfile(installation, client).only_levers = listLevers(record, client);
}

function listLevers({ entries }: AppliedRecord, client: Configurable): string[] {
  return [...new Set(entries.filter((entry) => isFor(client, entry)).map(({ lever }) => lever))];
}
