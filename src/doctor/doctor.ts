import { findBlockEnd, inspectBlock } from "../changes/block.ts";
import type { Draft } from "../changes/draft.ts";
import { findOwnEntries } from "../changes/own-entries.ts";
import { findDrift } from "../changes/reconcile.ts";
import { detect, findClient } from "../clients/shared/detect.ts";
import { locateProblems } from "../config/problems.ts";
import { isOffByEnv } from "../config/switches.ts";
import { adviseSetup, broken, type Check, type CheckContext, ok, SWITCHES_LABEL, warning } from "../core/check.ts";
import { type Configurable, type Installable, isInstallable } from "../core/client.ts";
import type { OwnEntry, Registration } from "../core/client-setup.ts";
import type { Scope } from "../core/project.ts";
import { CONFIG_FILE, type Project } from "../core/project.ts";
import {
  configuredClients,
  findHooklessClient,
  hasLever,
  type Installation,
  isRecorded,
  listInstallers,
  listOwnedNames,
  listTriggers,
  PROBE_SCRIPT,
  wantsOwnFiles,
} from "../install/installation.ts";
import { findInstructionFile, readInstructionLimit } from "../install/instructions.ts";
import { isServedByPolicy } from "../install/policy-state.ts";
import { findProfile, nameProfileConfig } from "../install/profiles.ts";
import { findClientView, findRequiredEntries, findWorktreeProblem } from "../install/worktree.ts";
import { type Config, LEVERS } from "../levers/table.ts";
import { attempt } from "../lib/errors.ts";
import { findCheckout } from "../lib/git.ts";
import { readSettings } from "../lib/settings-files.ts";
import type { Env } from "../lib/values.ts";
import { changesCalls, findCap, findConfigInEffect } from "../project/interceptors.ts";
import { openOwnConfig } from "../project/user.ts";
import { MANIFEST, RECEIPT } from "../store/record-files.ts";
import { readLastFired } from "../store/state.ts";
import { adaptFixToProfile, checkLeverDrift, checkMissingProfile } from "./drift.ts";
import { checkBinary, checkHook } from "./hook.ts";
import { checkMod } from "./mod.ts";
import { adaptFixToUserScope, checkPlugin, checkScopes } from "./scope.ts";

const RUN_SETUP = "run: token-optimizer setup";

export interface Diagnosis {
  /** False if any check is broken. */
  ok: boolean;
  scope: Scope;
  /** The checks that hold for every client, at either scope. */
  repository: Check[];
  clients: ClientDiagnosis[];
  /** The checks of the organisation's config and policy, on a machine that has them. */
  policy?: Check[];
}

interface ClientDiagnosis {
  client: string;
  name: string;
  /** The client's folder, at user scope. */
  profile?: string;
  /** Why this client only logs, although the config asks for calls to be changed. */
  capped: string | undefined;
  checks: Check[];
}

/** A check that is not ok. `client` is a name for people. */
export type FailedCheck = Exclude<Check, { status: "ok" }> & { client?: string };

interface DiagnosisOptions {
  /** Skips the trial of the hook's command, and asks a client for its version only if a cap depends on it. */
  isQuick?: boolean;
  /** The ids of the clients that have had conversations here. Without it, every client counts as used. */
  listUsedClients?(): Promise<string[]>;
}

/** `personal` are those of the checks that depend on this user's own settings in the client, such as trust. */
type CheckedClient = ClientDiagnosis & { personal: Check[]; aim?(check: Check): Check };

export async function diagnose(
  installation: Installation,
  clients: Configurable[],
  { isQuick = false, listUsedClients }: DiagnosisOptions = {},
): Promise<Diagnosis> {
  const aim = (checks: Check[]): Check[] =>
    installation.project.scope === "user" ? checks.map(adaptFixToUserScope) : checks;
  const hasOnlySettings = clients.length > 0 ? !clients.some(isInstallable) : findHooklessClient(installation);
  const firstStep = hasOnlySettings ? "run: token-optimizer optimize" : RUN_SETUP;
  const repository = checkRepository(installation, firstStep);
  if (clients.length === 0) repository.push(broken("clients", "none is set up", firstStep));
  const checked = [];
  // The clients are checked one at a time, so that each hook is timed on a quiet machine.
  for (const client of listEveryProfile(installation, clients))
    checked.push(await checkProfile(installation, client, isQuick));
  const unused = listUsedClients ? await findUnusedClients(installation, checked, listUsedClients) : [];
  const sections = checked.map(({ personal, checks, aim: aimFurther = (check) => check, ...section }) => ({
    ...section,
    checks: aim(unused.includes(section.client) ? checks.map((check) => softenToNote(check, personal)) : checks).map(
      aimFurther,
    ),
  }));
  const all = [...repository, ...sections.flatMap(({ checks }) => checks)];
  return {
    ok: !all.some(isBroken),
    scope: installation.project.scope,
    repository: aim(repository),
    clients: sections,
  };
}

/** Every check that is not ok, the worst first, each with its client's name if it has one. */
export function listProblems({ repository, clients, policy = [] }: Diagnosis): FailedCheck[] {
  const all = [
    ...policy,
    ...repository,
    ...clients.flatMap(({ name, checks }) => checks.map((one) => ({ ...one, client: name }))),
  ];
  return ["broken", "warning", "note"].flatMap((wanted) =>
    all.flatMap((check) => (check.status !== "ok" && check.status === wanted ? check : [])),
  );
}

/**
 * Finds the clients that are not used here, whose problems are only notes. There are none unless another client is in
 * use or ready, since otherwise nothing would work.
 */
async function findUnusedClients(
  { project: { stateDir } }: Installation,
  checked: CheckedClient[],
  listUsedClients: () => Promise<string[]>,
): Promise<string[]> {
  const silent = checked.filter(({ client }) => !(stateDir && readLastFired(stateDir, client)));
  if (checked.length < 2 || !silent.some(({ personal }) => personal.some(isBroken))) return [];
  const used = await listUsedClients();
  const unused = silent.filter(({ client }) => !used.includes(client));
  const isAnotherWanted = checked.some((one) => !unused.includes(one) || !one.checks.some(isBroken));
  return isAnotherWanted ? unused.map(({ client }) => client) : [];
}

/**
 * Turns an unused client's problem into a note. A fault in our own files stays broken, as it stops everyone who uses
 * the client.
 */
function softenToNote(check: Check, personal: Check[]): Check {
  if (check.status === "ok" || (isBroken(check) && !personal.includes(check))) return check;
  return { ...check, status: "note", fix: `none, as you do not use this client here. To use it, ${check.fix}` };
}

function isBroken({ status }: Check): boolean {
  return status === "broken";
}

/** The checks that hold for every client. `firstStep` is the fix where nothing is installed. */
function checkRepository(installation: Installation, firstStep: string): Check[] {
  const { project, env } = installation;
  if (!project.configPath)
    return [broken("config", `no ${project.scope === "user" ? "user-wide config" : CONFIG_FILE} was found`, firstStep)];
  return [
    ...checkConfig(project),
    project.config.enabled ? ok("enabled", "true") : warning("enabled", "false", "run: token-optimizer enable"),
    ...(isOffByEnv(env)
      ? [warning("environment", "TOKEN_OPTIMIZER_MODE=off", "unset it before you start the client")]
      : []),
    checkDrift(installation),
    ...checkScopes(installation),
  ];
}

function checkConfig(project: Project): Check[] {
  const problems = locateProblems(project).map(({ severity, message }) =>
    severity === "error"
      ? broken("config", message, "correct it; until then every read passes")
      : warning("config", message, "correct its spelling, or delete it"),
  );
  const valid = problems.every(({ status }) => status !== "broken");
  return valid ? [ok("config", `valid, version ${project.config.version}`), ...problems] : problems;
}

function checkDrift(installation: Installation): Check {
  const { draft, owned, record } = installation;
  const label = "manifest drift";
  if (record.unfinished) return broken(label, "a setup was interrupted", "run it again, or run remove");
  if (!isRecorded(installation))
    return warning(label, `there is no ${draft.scope === "user" ? draft.pathOf(RECEIPT) : MANIFEST}`, RUN_SETUP);
  const configurable = installation.configurable.filter(({ profile }) => !profile?.isMissing);
  const reachable = { ...installation, configurable, installable: configurable.filter(isInstallable) };
  const drifted = findDrift(owned.repo, listOwnedNames(reachable))
    // The probe's folder is not committed, so a fresh clone lacks the script.
    .filter(({ name, missing }) => !(missing && name === PROBE_SCRIPT))
    .map(({ name, missing }) => `${name} (${missing ? "missing" : "locally modified"})`);
  const fix = "none, if you meant it: setup and remove keep edits, and setup restores a missing file";
  return drifted.length === 0 ? ok(label, "none") : warning(label, drifted.join(", "), fix);
}

/** A client that is set up is checked in each of its profiles. */
function listEveryProfile(installation: Installation, clients: Configurable[]): Configurable[] {
  const installed = configuredClients(installation);
  const found = clients.flatMap((client) => {
    const profiles = installed.filter(({ id }) => id === client.id);
    return profiles.length > 0 ? profiles : client;
  });
  return [...new Set(found)];
}

/** Checks a client under the environment and the config that it has in its profile. */
async function checkProfile(
  installation: Installation,
  client: Configurable,
  isQuick: boolean,
): Promise<CheckedClient> {
  const { id, name, profile } = client;
  if (!profile) return checkClient(installation, client, isQuick);
  const missing = checkMissingProfile(client);
  if (missing.length > 0)
    return { client: id, name, profile: profile.folder, capped: undefined, checks: missing, personal: [] };
  const project = openOwnConfig(profile.env, [client]);
  const checked = await checkClient({ ...installation, env: profile.env, project }, client, isQuick);
  const problems = project.problems.filter(({ file }) => file === nameProfileConfig(installation, client));
  const checks = [...(problems.length > 0 ? checkConfig({ ...project, problems }) : []), ...checked.checks];
  return {
    ...checked,
    profile: profile.folder,
    checks,
    aim: (check) => adaptFixToProfile(check, installation, client),
  };
}

function checkClient(installation: Installation, client: Configurable, isQuick: boolean): Promise<CheckedClient> {
  return isInstallable(client)
    ? checkInstalled(installation, client, isQuick)
    : checkConfigured(installation, client, isQuick);
}

/** Checks a client that has only settings. */
async function checkConfigured(
  installation: Installation,
  client: Configurable,
  isQuick: boolean,
): Promise<CheckedClient> {
  const { project, env, draft, cwd } = installation;
  const version = isQuick ? undefined : (await detect(client, env))?.version;
  const levers = findProfile(installation, client)?.only_levers ?? [];
  const checks = [checkExecutable(client, version, env)];
  if (levers.length === 0) checks.push(ok("settings", "unchanged; to change them, run: token-optimizer optimize"));
  for (const { id, load } of LEVERS.filter((lever) => levers.includes(lever.id))) {
    const own = (await (await load.settingChecks?.())?.({ project, client, version, env, cwd, files: draft })) ?? [];
    const drift = checkLeverDrift(installation, client, id, own.some(isBroken));
    checks.push(...drift, ...own, ...(drift.length + own.length === 0 ? [ok(id, "in place")] : []));
  }
  return { client: client.id, name: client.name, capped: undefined, checks, personal: [] };
}

function checkExecutable(client: Configurable, version: string | undefined, env: Env): Check {
  const path = findClient(client, env);
  const unverified = client.unverified ? "; unverified" : "";
  return path
    ? ok("client", `${version ?? "version unknown"} (${path})${unverified}`)
    : warning("client", `no ${client.executable} on PATH${unverified}`, "install it, or add its folder to PATH");
}

async function checkInstalled(
  installation: Installation,
  client: Installable,
  isQuick: boolean,
): Promise<CheckedClient> {
  const { project, env, draft, cwd } = installation;
  const { hookFile } = client.settings;
  const needsVersion = !isQuick || (client.hooks.runningVersion && findCap(project.config, client, undefined));
  const version = needsVersion ? (await detect(client, env))?.version : undefined;
  const { config: inEffect, cap } = findConfigInEffect(project, client, version, env);
  const own = attempt(() => findOwnEntries(draft, hookFile)) ?? [];
  const findEntry = (one: Registration): OwnEntry | undefined => own.find(({ registration }) => registration === one);
  const base = findEntry(hookFile.registrations[0]);
  const { files, hooks } = findClientView(installation, client);
  const triggers = listTriggers(installation, client, inEffect);
  const entries = findRequiredEntries(hooks, client, triggers).filter((one) => one !== undefined);
  const hasOwnFiles = wantsOwnFiles(installation, client, project.config);
  const worktree = base && findWorktreeProblem(installation, client, inEffect);
  const root = project.scope === "user" ? findCheckout(cwd) : files.root;
  const personal = (await isServedByPolicy(client, { triggers, mod: hasOwnFiles }, env))
    ? [ok(SWITCHES_LABEL, "only the administrator's, which serve these levers")]
    : client.settings.check({ root, cwd, env, entries });
  const hookChecks = [
    ...(worktree ? [broken("worktree", worktree.value, worktree.fix)] : []),
    ...(triggers.includes("before_tool") ? await checkHook(installation, client, base, isQuick) : []),
    ...(!triggers.includes("before_tool") && (triggers.length > 0 || hasOwnFiles) ? [checkBinary(env)] : []),
    ...personal,
  ];

  const findRegistrations: CheckContext<Config>["findRegistrations"] = (...triggers) =>
    Object.groupBy(
      hookFile.registrations.filter(({ trigger }) => triggers.includes(trigger)),
      (one) => (findEntry(one) ? "present" : "missing"),
    );
  const context = { project, client, version, env, cwd, files: draft, findRegistrations, isQuick, hookChecks };
  const installed = LEVERS.filter(({ id }) => hasLever(installation, client, id));
  const levers = await Promise.all(
    installed.map(async ({ id, load }) => {
      const { headlines = [], details = [] } = (await (await load.checks?.())?.(context)) ?? {};
      const all = [...((await (await load.settingChecks?.())?.(context)) ?? []), ...details];
      return { headlines, details: [...checkLeverDrift(installation, client, id, all.some(isBroken)), ...all] };
    }),
  );
  const checks = [
    checkExecutable(client, version, env),
    ...levers.flatMap(({ headlines }) => headlines.map((check): Check => ({ ...check, headline: true }))),
    ...hookChecks,
    ...(hasOwnFiles ? [...checkPlugin(installation, client), ...(await checkMod(installation, client, version))] : []),
    ...(listInstallers(installation, client).some((one) => one.instructions?.(project.config))
      ? checkInstructions(files, client, inEffect, env)
      : []),
    ...levers.flatMap(({ details }) => details),
  ];
  return { client: client.id, name: client.name, capped: cap, checks, personal };
}

/** Whether the model gets our instruction block, for a client that delegates only when told to. */
function checkInstructions(files: Draft, client: Installable, config: Config, env: Env): Check[] {
  const { instructions } = client.settings;
  if (!instructions) return [];
  const label = "instructions";
  const { limitKey, settingsFile } = instructions;
  const file = findInstructionFile(files, instructions);
  const setup = adviseSetup(client);
  const text = attempt(() => files.read(file)) ?? "";
  if (inspectBlock(text) === "absent") return [warning(label, `${file} lacks our block`, setup)];

  const bytes = readInstructionLimit(instructions, readSettings(files.root, settingsFile), env);
  const cut = `${client.name} reads only the first ${bytes} bytes of ${file}`;
  const raise = `raise ${limitKey} in ${settingsFile}`;
  if (findBlockEnd(text) > bytes) {
    const problem = changesCalls(config) ? broken : warning;
    const fix = inspectBlock(text) === "pristine" && bytes > 0 ? setup : raise;
    return [problem(label, `${cut}, so our block does not reach the model`, fix)];
  }
  if (Buffer.byteLength(text) <= bytes) return [ok(label, `our block is in ${file}`)];
  if (inspectBlock(files.read(settingsFile) ?? "") !== "absent") return [ok(label, `our block is in ${file}; ${cut}`)];
  return [warning(label, `${cut}, and our block takes some of them from your text`, `${raise}, or ${setup}`)];
}
