import { findInstallable } from "../clients/installable.ts";
import { locateProblems } from "../config/problems.ts";
import type { Installable } from "../core/client.ts";
import type { Project } from "../core/project.ts";
import { type Installation, installedClients, openInstallation } from "../install/installation.ts";
import type { Config } from "../levers/table.ts";
import { openProject } from "../project/open.ts";
import { messages } from "./output.ts";

/** The installation in the repository that the command was started in. */
export async function here(): Promise<Installation> {
  return openInstallation(openProject(process.cwd()), Bun.env, process.cwd());
}

/** The clients that --client names, each once. No flag, like `all`, means those that are set up. */
export function clientsFor(flag: string | string[] | undefined, installation: Installation): Installable[] {
  return parseClients(flag, installation.installable, () => installedClients(installation));
}

/** Reads each value of --client as a list with commas. `all` says what that word, or no flag, stands for. */
export function parseClients(
  flag: string | string[] | undefined,
  known: Installable[],
  all = () => known,
): Installable[] {
  const names = [flag ?? "all"].flat().flatMap((value) => value.split(",").map((name) => name.trim()));
  return [...new Set(names.flatMap((name) => (name.toLowerCase() === "all" ? all() : findInstallable(known, name))))];
}

/** For a command that can go on with the defaults where the config is wrong. */
export function openWithWarnings(configFlag: string | undefined): Project<Config> {
  const project = openProject(process.cwd(), configFlag);
  for (const { message } of locateProblems(project)) messages.warn(message);
  return project;
}
