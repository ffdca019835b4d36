import type { Lifecycle } from "../clients/lifecycle.ts";
import { lifecycleNamed } from "../clients/lifecycles.ts";
import { openProject } from "../config/project.ts";
import { type Installation, installedClients, openInstallation } from "../install/installation.ts";

/** The installation in the repository that the command was started in. */
export function here(): Installation {
  return openInstallation(openProject(process.cwd()), Bun.env);
}

/** The client that --client names, or else all that are set up. */
export function clientsFor(flag: string | undefined, installation: Installation): Lifecycle[] {
  return flag === undefined ? installedClients(installation) : [lifecycleNamed(flag)];
}
