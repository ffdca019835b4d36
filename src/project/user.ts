/** The user's own config, over the organisation's, and how a repository's config refines it. */
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { CONFIGURABLE_CLIENTS } from "../clients/table.ts";
import type { Configurable } from "../core/client.ts";
import { ORGANISATION_CONFIG } from "../core/organisation.ts";
import { mayHoldLog } from "../core/own-files.ts";
import { DATA_DIR, type ParsedConfig, type Project } from "../core/project.ts";
import { findUserPlaces, type UserPlaces } from "../core/user-scope.ts";
import { type Config, LEVERS } from "../levers/table.ts";
import { attempt } from "../lib/errors.ts";
import { isSamePath, realTarget } from "../lib/files.ts";
import { homeOf } from "../lib/home.ts";
import type { Env } from "../lib/values.ts";
import type { Repository } from "./repository.ts";
import { defaultConfig, NOT_A_LOG, parseConfig, placeRepositoryFiles, readConfig } from "./repository.ts";

/**
 * How far the user has accepted a repository's own install. With `files`, its log and state are used, but this call did
 * not come through its own hook entry, so its config is still limited by each key's rule.
 */
export type Trust = "none" | "files" | "full";

/** The user's config over the organisation's, as these clients' present profiles refine it. Its root is the home folder. */
export function openUser(env: Env, clients = CONFIGURABLE_CLIENTS): Project<Config> {
  return openHome(env, clients, readOrganisationConfig());
}

/** Opens the user's config without the organisation's, whose levers are not the user's to install or remove. */
export function openOwnConfig(env: Env, clients: Configurable[] = []): Project<Config> {
  return openHome(env, clients, undefined);
}

/** Reads the organisation's config, or returns undefined on a machine that has none. */
export function readOrganisationConfig(): ParsedConfig<Config> | undefined {
  if (!existsSync(ORGANISATION_CONFIG)) return undefined;
  const { config, problems } = readConfig(ORGANISATION_CONFIG);
  return { config, problems: problems.map((problem) => ({ ...problem, file: ORGANISATION_CONFIG })) };
}

function openHome(env: Env, clients: Configurable[], organisation: ParsedConfig<Config> | undefined): Project<Config> {
  const places = findUserPlaces(env);
  const home = homeOf(env);
  const parsed = readUserConfig(places, env, clients, organisation);
  const project = placeUserFiles(attempt(() => realTarget(home)) ?? home, places, parsed, env);
  return existsSync(places.configPath) ? project : { ...project, configPath: organisation && ORGANISATION_CONFIG };
}

/** The project that results where the user's config and a repository's, if it has one, both apply. */
export function refineUserConfig(
  places: UserPlaces,
  { root, configPath }: Repository,
  trust: Trust,
  env: Env,
  clients = CONFIGURABLE_CLIENTS,
): Project<Config> {
  const user = readUserConfig(places, env, clients, readOrganisationConfig());
  if (!configPath) return placeUserFiles(root, places, user, env);
  if (trust === "full") {
    const base = { config: inheritFrom(user.config), isLimit: false };
    return placeRepositoryFiles({ root, configPath }, readConfig(configPath, base));
  }
  const refined = readConfig(configPath, { config: user.config, isLimit: true });
  const problems = [...user.problems, ...refined.problems.map((problem) => ({ ...problem, file: configPath }))];
  const project = placeUserFiles(root, places, { config: refined.config, problems }, env);
  if (trust === "none") {
    const limits = LEVERS.flatMap(({ limitToUserHooks }) => limitToUserHooks?.(project.config, user.config) ?? []);
    return limits.length > 0 ? { ...project, config: Object.assign({}, project.config, ...limits) } : project;
  }
  const { logPath, stateDir } = placeRepositoryFiles({ root, configPath }, readConfig(configPath));
  return { ...project, scope: "repo", logPath, stateDir };
}

/**
 * Returns what a repository's own install inherits from the user. It has its own files, log and state, and inherits
 * nothing from a config that is switched off.
 */
function inheritFrom(user: Config): Config {
  const ownKeyTests = LEVERS.flatMap(({ belongsToInstall }) => belongsToInstall ?? []);
  const isOwn = (key: string): boolean => key === "log" || key === "state_dir" || ownKeyTests.some((test) => test(key));
  const inherited = Object.entries(user).filter(([key]) => user.enabled && !isOwn(key));
  return { ...defaultConfig(), ...Object.fromEntries(inherited) };
}

function readUserConfig(
  { configPath, profiles }: UserPlaces,
  env: Env,
  clients: Configurable[],
  organisation: ParsedConfig<Config> | undefined,
): ParsedConfig<Config> {
  const base = organisation && { config: organisation.config, isLimit: false };
  let parsed = existsSync(configPath) ? readConfig(configPath, base) : parseConfig("", base);
  if (organisation) parsed.problems.unshift(...organisation.problems);
  for (const { client, folder, config: file } of profiles) {
    if (!clients.some(({ id, home }) => id === client && isSamePath(home(env), folder)) || !existsSync(file)) continue;
    const { config, problems } = readConfig(file, { config: parsed.config, isLimit: false });
    parsed = {
      config: { ...config, enabled: config.enabled && parsed.config.enabled },
      problems: [...parsed.problems, ...problems.map((problem) => ({ ...problem, file }))],
    };
  }
  return parsed;
}

/**
 * Resolves the user's log and state. `.token-optimizer/` means their state folder, where other relative paths start
 * too.
 */
function placeUserFiles(
  root: string,
  places: UserPlaces,
  { config, problems }: ParsedConfig<Config>,
  env: Env,
): Project<Config> {
  const place = (given: string): string | undefined => {
    if (given === "/dev/null") return undefined;
    const name = given.startsWith(`${DATA_DIR}/`) ? given.slice(DATA_DIR.length + 1) : given;
    return attempt(() =>
      realTarget(
        resolve(
          places.stateFolder,
          name.replace(/^~(?=[/\\])/, () => homeOf(env)),
        ),
      ),
    );
  };
  const project = {
    scope: "user",
    root,
    configPath: places.configPath,
    config,
    stateDir: place(config.state_dir),
  } as const;
  const logPath = place(config.log);
  if (!logPath || mayHoldLog(logPath)) return { ...project, logPath, problems };
  return { ...project, logPath: undefined, problems: [...problems, NOT_A_LOG] };
}
