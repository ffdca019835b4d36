/** The plans of `optimize` and of its undo. Both are for the user-wide install. */
import { existsSync } from "node:fs";
import { dirname } from "node:path";
import type { Plan } from "../changes/plan.ts";
import { replaceSetting } from "../changes/settings.ts";
import type { Fixture } from "../clients/shared/probe-record.ts";
import type { Installable } from "../core/client.ts";
import type { Setting } from "../core/desired.ts";
import { userRecordsFolder } from "../core/user-scope.ts";
import type { Config } from "../levers/table.ts";
import { HOLDOUT_ENTRY } from "../store/applied.ts";
import { AppliedRecord, type LeverChoice } from "./applied-record.ts";
import {
  createInstallContext,
  finishInstall,
  type Installation,
  installedClients,
  sharesFiles,
} from "./installation.ts";
import { planRemove } from "./remove.ts";
import { reconcileClient } from "./setup.ts";

export interface OptimizeRequest {
  choices: LeverChoice[];
  /** The levers whose settings may replace the user's own values. */
  consented?: string[];
  /** The percentage of conversations to leave alone. Undefined keeps it as it is. */
  holdout?: number;
  /** The probes that were run, by client. */
  fixtures?: Record<string, Fixture | undefined>;
  time?: Date;
}

/** The levers of earlier runs are reconciled too, which finishes a run that was killed. */
export function planOptimize(installation: Installation, request: OptimizeRequest): Plan {
  const { choices, consented, holdout, fixtures, time = new Date() } = request;
  const record = new AppliedRecord(installation);
  for (const choice of choices) record.apply(choice, time);
  if (record.entries.length === 0) return installation.draft.plan([]);
  if (holdout !== undefined) {
    const change = `Leave ${holdout}% of conversations alone`;
    record.apply({ lever: HOLDOUT_ENTRY, client: "", change, values: { holdout_percent: holdout } }, time);
  }
  const clients = installation.installable.filter((client) => listLevers(record, client).length > 0);
  for (const client of clients) narrowToLevers(installation, record, client);
  for (const client of clients) {
    for (const { lever } of choices.filter((one) => one.client === client.id && consented?.includes(one.lever))) {
      for (const setting of listWantedSettings(installation, client, lever, record.readConfig()))
        replaceSetting(installation, setting);
    }
    reconcileClient(installation, { client, fixture: fixtures?.[client.id] }, record.readConfig());
  }
  return record.finish(finishInstall(installation));
}

export function listWantedSettings(
  installation: Installation,
  client: Installable,
  lever: string,
  config: Config,
): Setting[] {
  const installer = installation.installers.find((one) => one.lever === lever);
  const settings = installer?.settings?.(createInstallContext(installation, client, config)) ?? [];
  return settings.filter(({ value }) => value !== undefined);
}

/** Undoes the named levers, or all. What only `optimize` installed goes with the last lever that needs it. */
export function planUndo(installation: Installation, isChosen: (lever: string) => boolean = () => true): Plan {
  const { draft, receipt, installable, env } = installation;
  const record = new AppliedRecord(installation);
  const concerned = installable.filter((one) => listLevers(record, one).length > 0 || receipt.only_levers?.[one.id]);
  record.undo(({ lever }) => isChosen(lever));
  for (const client of concerned) narrowToLevers(installation, record, client);

  const leaving = concerned.filter(({ id }) => receipt.only_levers?.[id]?.length === 0);
  const staying = installedClients(installation).filter((client) => !leaving.includes(client));
  if (staying.length === 0) {
    return existsSync(dirname(userRecordsFolder(env))) ? planRemove(installation, {}, record) : draft.plan([]);
  }
  if (concerned.length === 0) return draft.plan([]);
  for (const client of concerned) reconcileClient(installation, { client }, record.readConfig());
  receipt.clients = receipt.clients.filter((id) => !leaving.some((client) => client.id === id));
  return record.finish(finishInstall(installation));
}

/** A client that `setup` has set up keeps all that it has. */
function narrowToLevers(installation: Installation, record: AppliedRecord, client: Installable): void {
  const { receipt } = installation;
  const isSetUp = installedClients(installation).some((other) => sharesFiles(other, client));
  if (isSetUp && !receipt.only_levers?.[client.id]) return;
  receipt.only_levers = { ...receipt.only_levers, [client.id]: listLevers(record, client) };
}

function listLevers({ entries }: AppliedRecord, { id }: Installable): string[] {
  return [...new Set(entries.filter(({ client }) => client === id).map(({ lever }) => lever))];
}
