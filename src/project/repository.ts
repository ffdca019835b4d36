/** Finds a repository's config, and reads it by the rules that the levers compose. */
import { join, resolve } from "node:path";
import type { BaseConfig, ConfigRules } from "../config/parse.ts";
import { applyRules, rejectConfig } from "../config/parse.ts";
import { mayHoldLog } from "../core/own-files.ts";
import type { ParsedConfig, Problem, Project } from "../core/project.ts";
import { CONFIG_FILE, MAX_CONFIG_BYTES } from "../core/project.ts";
import type { Config } from "../levers/table.ts";
import { attempt, messageOf, UserError } from "../lib/errors.ts";
import { isInRepository, readText, realTarget } from "../lib/files.ts";
import { findCheckout, findMainWorktree, foldersUpFrom, statEntry } from "../lib/git.ts";
import { packSchema } from "./schema.ts" with { type: "macro" };
import type { PackedSchema } from "./schema.ts";

// The macro has already been awaited at build time, so its result is a string and not a promise.
const PACKED: PackedSchema = JSON.parse(packSchema() as unknown as string);
const RULES: ConfigRules = {
  defaults: PACKED.defaults,
  findRule: (key) => (Object.hasOwn(PACKED.rules, key) ? JSON.parse(`${PACKED.rules[key]}`) : undefined),
};

export function parseConfig(text: string, base?: BaseConfig): ParsedConfig<Config> {
  return applyRules(text, RULES, base) as ParsedConfig<Config>;
}

export function defaultConfig(): Config {
  return parseConfig("").config;
}

export interface Repository {
  root: string;
  /** Undefined if the repository has no config. */
  configPath: string | undefined;
}

export const NOT_A_LOG: Problem = {
  severity: "warning",
  key: "log",
  cause: "names a file that is not a decision log, so it is left alone",
};

/** The repository that `cwd` is in, with `configFlag` in place of its own config if that is given. */
export function locateRepository(cwd: string, configFlag?: string): Repository {
  const configRoot = findConfigRoot(cwd);
  const root = configRoot ?? findCheckout(cwd);
  return { root, configPath: configFlag ? resolve(configFlag) : configRoot && join(root, CONFIG_FILE) };
}

/** The repository's config alone, whatever the user's says. */
export function openRepository(repository: Repository): Project<Config> {
  return placeRepositoryFiles(repository, repository.configPath ? readConfig(repository.configPath) : parseConfig(""));
}

export function placeRepositoryFiles(
  { root, configPath }: Repository,
  { config, problems }: ParsedConfig<Config>,
): Project<Config> {
  const all = [...problems];
  const confine = (key: "log" | "state_dir"): string | undefined => {
    if (config[key] === "/dev/null") return undefined;
    const path = resolveInRepository(root, config[key]);
    if (path) return path;
    all.push({ severity: "error", key, cause: "must stay inside the repository and out of .git, links included" });
    return resolveInRepository(root, defaultConfig()[key]);
  };
  const chooseLog = (): string | undefined => {
    const path = confine("log");
    if (!path || mayHoldLog(path)) return path;
    all.push(NOT_A_LOG);
    const usual = resolveInRepository(root, defaultConfig().log);
    return usual && mayHoldLog(usual) ? usual : undefined;
  };
  return {
    scope: "repo",
    root,
    configPath,
    config,
    logPath: chooseLog(),
    stateDir: confine("state_dir"),
    problems: all,
  };
}

/** The real path behind a path in the repository; undefined if it leads anywhere else. */
function resolveInRepository(root: string, path: string): string | undefined {
  const real = attempt(() => realTarget(resolve(root, path)));
  return real && isInRepository(root, real) ? real : undefined;
}

export function readConfig(path: string, base?: BaseConfig): ParsedConfig<Config> {
  try {
    const text = readText(path, MAX_CONFIG_BYTES);
    if (text === undefined) throw new UserError(`${path} does not exist`);
    return applyRules(text, RULES, base) as ParsedConfig<Config>;
  } catch (error) {
    return rejectConfig(messageOf(error), RULES, base) as ParsedConfig<Config>;
  }
}

/**
 * The nearest folder, from `start` up, that has a config. The search leaves a submodule but not a repository, and
 * a linked worktree with no config of its own uses the main one's.
 */
function findConfigRoot(start: string): string | undefined {
  for (const folder of foldersUpFrom(start)) {
    if (statEntry(folder, CONFIG_FILE)) return folder;
    const git = statEntry(folder, ".git");
    if (git?.isDirectory()) return undefined;
    const main = git && findMainWorktree(folder);
    if (main) return statEntry(main, CONFIG_FILE) ? main : undefined;
  }
  return undefined;
}
