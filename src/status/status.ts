/** What is on, what was spent and saved, and what is broken. It is composed from the table of levers. */

import type { AppliedRow } from "../analysis/applied/check.ts";
import { checkAppliedLevers } from "../analysis/applied/check.ts";
import { gatherEvidence } from "../analysis/evidence.ts";
import { loadFromLevers, withLedger } from "../analysis/ledger.ts";
import { type PresentLimits, readPresentLimits } from "../analysis/limits/present.ts";
import { sumDays } from "../analysis/report/gather.ts";
import { nameCalendarUnit } from "../analysis/report/period.ts";
import { isOffByEnv } from "../config/switches.ts";
import type { Project, Scope } from "../core/project.ts";
import { firstError } from "../core/project.ts";
import type { FailedCheck } from "../doctor/doctor.ts";
import { diagnose, listProblems } from "../doctor/doctor.ts";
import { checkPolicy } from "../doctor/policy.ts";
import { readAppliedStates } from "../install/applied-state.ts";
import type { Installation } from "../install/installation.ts";
import { configuredClients, hasLever } from "../install/installation.ts";
import type { LeverStatus } from "../ledger/capabilities.ts";
import type { LogScope } from "../ledger/read.ts";
import type { Spend } from "../ledger/spend.ts";
import { totalOf } from "../ledger/spend.ts";
import type { Config } from "../levers/table.ts";
import { LEVERS } from "../levers/table.ts";
import { dayOf, findFirstOfLastDays, findLocalTime } from "../lib/local-time.ts";
import { sum } from "../lib/statistics.ts";
import { openUser } from "../project/user.ts";
import { type ExportRecord, readExportRecord } from "../store/export-record.ts";
import type { DecisionLog } from "../store/log-reader.ts";
import { readLastFired } from "../store/state.ts";

/** Savings, and a lever's last action, are looked for in this many days, today included. */
export const RECENT_DAYS = 30;
/** A log from a machine whose clock is ahead still counts. */
const LAST_DAY = "9999-12-31";

export interface Status {
  /** False if any check is broken. */
  ok: boolean;
  state: "on" | "off" | "not set up";
  /** Why token-optimizer is off, if it is set up. */
  off_because: string | undefined;
  /** For a subscriber: the open windows, and the recent times that a limit was hit. They cover all projects. */
  limits: PresentLimits | undefined;
  /** The repository that the spend, savings and actions are from. Undefined means all projects. */
  root: string | undefined;
  /** `last_seen` is when the client last called our hook. */
  clients: {
    client: string;
    name: string;
    profile?: string;
    scope: Scope;
    last_seen: Date | undefined;
    capped: string | undefined;
  }[];
  levers: LeverStatusRow[];
  /** The levers that `optimize` or a policy has applied, for each client. */
  applied: AppliedRow[];
  /** Undefined where no client's log was found. The week starts on Monday. */
  spend: Record<"today" | "this_week" | "recent", Spend & { since: string }> | undefined;
  /** The sum of the levers' realised savings, which are estimates. Undefined where none has one. */
  saving_usd: number | undefined;
  /** Undefined where no shared folder is named. */
  team_export: Pick<ExportRecord, "folder" | "written_utc" | "problem"> | undefined;
  problems: FailedCheck[];
}

export interface LeverStatusRow {
  id: string;
  title: string;
  on: boolean;
  effect: string;
  /** False for a lever that acts through the client's settings, which leaves no line in our log. */
  logs_actions: boolean;
  last_acted: Date | undefined;
  planned_monthly_saving_usd: number | undefined;
  predicted_saving_usd: number | undefined;
  realised_saving_usd: number | undefined;
}

/** `project` governs the current folder, and `installations` are those that have a client set up. */
export async function readStatus(
  project: Project<Config>,
  installations: Installation[],
  place: Omit<LogScope, "since">,
  progress: (share: number) => void,
): Promise<Status> {
  const today = dayOf(Date.now());
  const scope = { ...place, since: findLocalTime(findFirstOfLastDays(RECENT_DAYS)) };
  const { log, rows, applied, described, found, limits } = await withLedger(
    project,
    scope,
    progress,
    async (opened) => {
      const { evidence, ownRows } = await gatherEvidence(opened, project, scope, await loadFromLevers("report"));
      const describers = Object.entries(await loadFromLevers("status"));
      return {
        log: evidence.log,
        found: opened.found,
        limits: readPresentLimits(opened),
        rows: [...sumDays(opened, { from: findFirstOfLastDays(RECENT_DAYS), to: LAST_DAY }), ...ownRows],
        applied: await checkAppliedLevers(opened, scope, evidence.log),
        described: new Map(describers.map(([id, describe]) => [id, describe(project.config, evidence)])),
      };
    },
  );
  const spendSince = (since: string): Spend & { since: string } => ({
    since,
    ...totalOf(rows.filter(({ day }) => day >= since)),
  });

  const checked = await Promise.all(installations.map(checkInstallation));
  const policy = (await checkPolicy(Bun.env)).filter((check) => check.status !== "ok");
  const problems = [...policy, ...checked.flatMap((one) => one.problems)];
  const isSetUp = installations.length > 0 || applied.some(({ by_policy }) => by_policy);
  const whyOff = isSetUp ? explainWhyOff(project) : undefined;
  const isActive = (lever: string): boolean =>
    applied.some((row) => row.by_policy && row.lever === lever) ||
    (!whyOff && installations.some((one) => configuredClients(one).some((client) => hasLever(one, client, lever))));
  const states = [...Map.groupBy(await readAppliedStates(Bun.env), ({ lever }) => lever)];
  const lost = states.filter(([, all]) => !whyOff && all.every(({ isLost }) => isLost)).map(([lever]) => lever);
  const levers = listLevers(project, described, log, applied, isActive).map((row) =>
    lost.includes(row.id)
      ? { ...row, on: false, effect: "no longer in effect", planned_monthly_saving_usd: undefined }
      : row,
  );
  return {
    ok: problems.every(({ status }) => status !== "broken"),
    state: lost.length > 0 || levers.some(({ on }) => on) ? "on" : isSetUp ? "off" : "not set up",
    off_because: whyOff,
    limits,
    root: scope.root,
    clients: checked.flatMap(({ clients }) => clients),
    levers,
    applied,
    spend:
      found || rows.length > 0
        ? {
            today: spendSince(today),
            this_week: spendSince(nameCalendarUnit(today, "week")),
            recent: spendSince(findFirstOfLastDays(RECENT_DAYS)),
          }
        : undefined,
    saving_usd: sumKnown(levers.map(({ realised_saving_usd: usd }) => usd)),
    team_export: readExportStatus(),
    problems,
  };
}

/** The ids of the clients with a recent conversation where an install applies. */
export async function listUsedClients(project: Project<Config>): Promise<string[]> {
  const root = project.scope === "repo" ? project.root : undefined;
  const scope = { root, since: findLocalTime(findFirstOfLastDays(RECENT_DAYS)) };
  return withLedger(
    project,
    scope,
    () => {},
    ({ conversations }) => [...new Set(conversations.map(({ client }) => client))],
  );
}

function readExportStatus(): Status["team_export"] {
  const record = readExportRecord(openUser(Bun.env).config, Bun.env);
  return record && { folder: record.folder, written_utc: record.written_utc, problem: record.problem };
}

function explainWhyOff(project: Project<Config>): string | undefined {
  if (isOffByEnv(Bun.env)) return "TOKEN_OPTIMIZER_MODE=off is set";
  if (!project.config.enabled) return "the config says enabled: false";
  return !project.configPath ? "there is no config" : firstError(project) && "the config has an error";
}

async function checkInstallation(installation: Installation): Promise<Pick<Status, "clients" | "problems">> {
  const { project } = installation;
  const diagnosis = await diagnose(installation, configuredClients(installation), {
    isQuick: true,
    listUsedClients: () => listUsedClients(project),
  });
  return {
    clients: diagnosis.clients.map(({ client, name, profile, capped }) => ({
      client,
      name,
      profile,
      scope: project.scope,
      last_seen: project.stateDir ? readLastFired(project.stateDir, client) : undefined,
      capped,
    })),
    // A headline's warning is left out, since it depends on the client's version, which was not asked for.
    problems: listProblems(diagnosis).filter(
      ({ status, headline }) => status === "broken" || (status === "warning" && !headline),
    ),
  };
}

/** The levers that are on, and those that are off now but acted recently. */
function listLevers(
  project: Project<Config>,
  described: Map<string, LeverStatus>,
  log: DecisionLog,
  applied: AppliedRow[],
  isActive: (lever: string) => boolean,
): LeverStatusRow[] {
  return LEVERS.flatMap(({ id, isOn, load }) => {
    const own = applied.filter(({ lever }) => lever === id);
    const isConfigured = Boolean(isOn?.(project));
    // A lever's own status describes its hook, which is idle if `optimize` has applied the lever as a setting.
    const status = isConfigured || own.length === 0 ? described.get(id) : undefined;
    if (!status && own.length === 0 && !(isConfigured && load.advisor)) return [];
    const on = isActive(id) && (own.length > 0 || isConfigured);
    const changes = [...new Set(own.map(describeChange))].join("; ") || "as set in your config";
    const actions = log.lines.filter(({ outcome }) => status?.actions?.test(outcome));
    const last = actions.reduce((latest, { time, repeats }) => Math.max(latest, repeats?.lastTime ?? time), 0);
    if (!on && !last) return [];
    return {
      id,
      title: status?.title ?? id,
      on,
      effect: on ? (status?.effect ?? changes) : "off here",
      logs_actions: status?.actions !== undefined,
      last_acted: last ? new Date(last) : undefined,
      planned_monthly_saving_usd: sumKnown(own.map(({ planned_monthly_saving_usd: usd }) => usd?.expected)),
      predicted_saving_usd: sumKnown(own.map(({ predicted_saving_usd: usd }) => usd?.expected)),
      realised_saving_usd: sumKnown(own.map(({ realised_saving_usd: usd }) => usd)) ?? status?.realisedUsd,
    };
  });
}

function describeChange({ change, by_policy, applied_utc }: AppliedRow): string {
  return by_policy ? `${change}, by policy since ${dayOf(Date.parse(applied_utc))}` : change;
}

/** Undefined where none of the amounts is known. */
function sumKnown(amounts: (number | undefined)[]): number | undefined {
  const known = amounts.filter((amount) => amount !== undefined);
  return known.length > 0 ? sum(known) : undefined;
}
