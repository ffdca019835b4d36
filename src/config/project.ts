import { existsSync, mkdirSync } from "node:fs";
import { join, resolve, sep } from "node:path";
import { mayHoldLog } from "../core/own-files.ts";
import { attempt, messageOf } from "../lib/errors.ts";
import { isInRepository, readText, realTarget } from "../lib/files.ts";
import { CONFIG_FILE, DATA_DIR, findCheckout, findConfigRoot } from "./locate.ts";
import { brokenConfig, defaultConfig, type ParsedConfig, type Problem, parseConfig } from "./parse.ts";

export const MAX_CONFIG_BYTES = 256 * 1024;

/** A repository and its settings. All paths are absolute, with links resolved. */
export interface Project extends ParsedConfig {
  root: string;
  /** Undefined where token-optimizer is not set up. */
  configPath: string | undefined;
  /** Undefined when it is `/dev/null` or leads outside the repository, as is `stateDir`. It is never a file of the user's. */
  logPath: string | undefined;
  stateDir: string | undefined;
}

/** The project that `cwd` is in, read with `configFlag` in place of its own config if that is given. */
export function openProject(cwd: string, configFlag?: string): Project {
  const configRoot = findConfigRoot(cwd);
  const root = configRoot ?? findCheckout(cwd);
  const configPath = configFlag ? resolve(configFlag) : configRoot && join(root, CONFIG_FILE);
  return projectWith(root, configPath, configPath ? readConfig(configPath) : parseConfig(""));
}

function projectWith(root: string, configPath: string | undefined, { config, problems }: ParsedConfig): Project {
  const all = [...problems];
  const confine = (key: "log" | "state_dir"): string | undefined => {
    if (config[key] === "/dev/null") return undefined;
    const path = repositoryPath(root, config[key]);
    if (path) return path;
    all.push({ severity: "error", key, cause: "must stay inside the repository and out of .git, links included" });
    return repositoryPath(root, defaultConfig()[key]);
  };
  const chooseLog = (): string | undefined => {
    const path = confine("log");
    if (!path || mayHoldLog(path)) return path;
    all.push({
      severity: "warning",
      key: "log",
      cause: "names a file that is not a decision log, so it is left alone",
    });
    const usual = repositoryPath(root, defaultConfig().log);
    return usual && mayHoldLog(usual) ? usual : undefined;
  };
  return { root, configPath, config, logPath: chooseLog(), stateDir: confine("state_dir"), problems: all };
}

export function firstError({ problems }: ParsedConfig): Problem | undefined {
  return problems.find((problem) => problem.severity === "error");
}

/** Whether the hook could use `folder`. It makes a missing one only inside an existing `.token-optimizer/`. */
export function canUseFolder(root: string, folder: string): boolean {
  const dataDir = join(root, DATA_DIR);
  return existsSync(folder) || (folder.startsWith(dataDir + sep) && existsSync(dataDir));
}

export function ensureFolder(root: string, folder: string): void {
  if (!existsSync(folder) && canUseFolder(root, folder)) mkdirSync(folder, { recursive: true, mode: 0o700 });
}

/** The real path behind a path in the repository; undefined if it leads anywhere else. */
function repositoryPath(root: string, path: string): string | undefined {
  const real = attempt(() => realTarget(resolve(root, path)));
  return real && isInRepository(root, real) ? real : undefined;
}

function readConfig(path: string): ParsedConfig {
  try {
    const text = readText(path, MAX_CONFIG_BYTES);
    return text === undefined ? brokenConfig(`${path} does not exist`) : parseConfig(text);
  } catch (error) {
    return brokenConfig(messageOf(error));
  }
}
