/** A repository and the settings that govern it: its own, the user's, or both. */
import { existsSync, mkdirSync } from "node:fs";
import { join, sep } from "node:path";
import type { SharedConfig } from "./config.ts";

export const CONFIG_FILE = ".token-optimizer.yaml";
export const DATA_DIR = ".token-optimizer";
export const RESULTS_FILE = `${DATA_DIR}/benchmark.jsonl`;
export const MAX_CONFIG_BYTES = 256 * 1024;

/** Whether something is installed in the repository or for the user. */
export type Scope = "repo" | "user";

export const SCOPES: Scope[] = ["repo", "user"];

/** All paths are absolute, with links resolved. */
export interface Project<Config extends SharedConfig = SharedConfig> extends ParsedConfig<Config> {
  /** The scope whose log and state are used. At user scope, a config in the repository only refines the user's. */
  scope: Scope;
  root: string;
  /** Undefined where token-optimizer is not set up. */
  configPath: string | undefined;
  /**
   * The path is undefined if it is `/dev/null`, or if a repository's config points outside the repository. The same
   * holds for `stateDir`. It never names a file that is not ours.
   */
  logPath: string | undefined;
  stateDir: string | undefined;
}

export interface ParsedConfig<Config = SharedConfig> {
  /** The defaults, overlaid with every valid key. */
  config: Config;
  problems: Problem[];
}

/** An error makes the hook pass everything; a warning changes nothing. A cause never quotes the file. */
export interface Problem {
  severity: "error" | "warning";
  /** The config file that has the problem, if that is not the project's `configPath`. */
  file?: string;
  key?: string;
  cause: string;
}

export function firstError({ problems }: ParsedConfig): Problem | undefined {
  return problems.find((problem) => problem.severity === "error");
}

/** Whether the hook could use `folder`. In a repository, it makes a missing one only inside an existing `.token-optimizer/`. */
export function canUseFolder({ scope, root }: Project, folder: string): boolean {
  const dataDir = join(root, DATA_DIR);
  return scope === "user" || existsSync(folder) || (folder.startsWith(dataDir + sep) && existsSync(dataDir));
}

export function ensureFolder(project: Project, folder: string): void {
  if (!existsSync(folder) && canUseFolder(project, folder)) mkdirSync(folder, { recursive: true, mode: 0o700 });
}
