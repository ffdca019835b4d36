import type { Lifecycle } from "../clients/lifecycle.ts";
import { lifecycleNamed } from "../clients/lifecycles.ts";
import { locateProblems } from "../config/problems.ts";
import { openProject, type Project } from "../config/project.ts";
import { type Installation, installedClients, openInstallation } from "../install/installation.ts";
import { printable } from "../text.ts";

/** The installation in the repository that the command was started in. */
export function here(): Installation {
  return openInstallation(openProject(process.cwd()), Bun.env, process.cwd());
}

/** The client that --client names, or else all that are set up. */
export function clientsFor(flag: string | undefined, installation: Installation): Lifecycle[] {
  return flag === undefined ? installedClients(installation) : [lifecycleNamed(flag)];
}

/** For a command that can go on with the defaults where the config is wrong. */
export function openWithWarnings(configFlag: string | undefined): Project {
  const project = openProject(process.cwd(), configFlag);
  for (const { message } of locateProblems(project)) console.warn(printable(message));
  return project;
}
