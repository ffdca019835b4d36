/** Opens the project that governs a folder, for a command. */
import { DATA_DIR, type Project } from "../core/project.ts";
import { findUserScope } from "../core/user-scope.ts";
import type { Config } from "../levers/table.ts";
import { statEntry } from "../lib/git.ts";
import type { Env } from "../lib/values.ts";
import { locateRepository, openRepository, type Repository } from "./repository.ts";
import { refineUserConfig } from "./user.ts";

/** The project that `cwd` is in. A `configFlag` takes the place of both the repository's config and the user's. */
export function openProject(cwd: string, configFlag?: string, env: Env = Bun.env): Project<Config> {
  const repository = locateRepository(cwd, configFlag);
  const user = configFlag ? undefined : findUserScope(env);
  if (!user) return openRepository(repository);
  return refineUserConfig(user, repository, hasOwnInstall(repository) ? "full" : "none", env);
}

/** Whether setup was run in a repository. One that only refines the user's config has no data folder. */
export function hasOwnInstall({ root, configPath }: Repository): boolean {
  return Boolean(configPath && statEntry(root, DATA_DIR));
}
