import { findInstallable } from "../clients/installable.ts";
import { locateProblems } from "../config/problems.ts";
import type { Configurable } from "../core/client.ts";
import type { Project, Scope } from "../core/project.ts";
import { SCOPES } from "../core/project.ts";
import { findUserScope, hasOwnUserScope } from "../core/user-scope.ts";
import { configuredClients, type Installation, openInstallation } from "../install/installation.ts";
import type { Config } from "../levers/table.ts";
import { findCheckout, foldersUpFrom } from "../lib/git.ts";
import { homeOf } from "../lib/home.ts";
import { hasOwnInstall, openProject } from "../project/open.ts";
import { locateRepository, openRepository } from "../project/repository.ts";
import { openOwnConfig, openUser, refineUserConfig } from "../project/user.ts";
import { parseChoice } from "./command.ts";
import { messages } from "./output.ts";

/** The installation that --scope names, or else the one that governs the folder in which the command was started. */
export async function openCurrentInstallation(scopeFlag?: string): Promise<Installation> {
  const cwd = process.cwd();
  const scope = parseChoice("scope", scopeFlag, SCOPES) ?? findGoverningScope();
  return openInstallation(
    scope === "user" ? openOwnConfig(Bun.env) : openRepository(locateRepository(cwd)),
    Bun.env,
    cwd,
  );
}

/** The project in a folder, as the install that --scope names would see it. */
export function openInScope(cwd: string, flags: { scope?: string; config?: string }): Project<Config> {
  const scope = parseChoice("scope", flags.scope, SCOPES);
  if (!scope || flags.config) return openProject(cwd, flags.config);
  if (scope === "repo") return openRepository(locateRepository(cwd));
  const user = findUserScope(Bun.env);
  return user
    ? refineUserConfig(user, locateRepository(cwd), "none", Bun.env)
    : { ...openUser(Bun.env), root: findCheckout(cwd) };
}

export function isInHomeFolder(): boolean {
  return foldersUpFrom(process.cwd())[0] === foldersUpFrom(homeOf(Bun.env))[0];
}

function findGoverningScope(): Scope {
  const places = findUserScope(Bun.env);
  const hasUserScope = places && hasOwnUserScope(places, Bun.env);
  const hasOwn = hasOwnInstall(locateRepository(process.cwd()));
  return (isInHomeFolder() ? hasUserScope || !hasOwn : hasUserScope && !hasOwn) ? "user" : "repo";
}

/** Returns the clients that --client names, each once. No flag, like `all`, means those that are set up. */
export function selectClients(flag: string | string[] | undefined, installation: Installation): Configurable[] {
  return pickClients(flag, installation.configurable, configuredClients(installation));
}

export function pickClients<Known extends Configurable>(
  flag: string | string[] | undefined,
  known: Known[],
  setUp: Known[],
): Known[] {
  const clients = parseClients(flag, known, () => setUp);
  return clients.filter((client) => clients.find(({ id }) => id === client.id) === client);
}

/**
 * Reads each value of --client as a comma-separated list. `all` gives the clients for the word "all", or for no flag.
 */
export function parseClients<Known extends Configurable>(
  flag: string | string[] | undefined,
  known: Known[],
  all = () => known,
): Known[] {
  const names = [flag ?? "all"].flat().flatMap((value) => value.split(",").map((name) => name.trim()));
  return [...new Set(names.flatMap((name) => (name.toLowerCase() === "all" ? all() : findInstallable(known, name))))];
}

/** Opens the project and warns of its config's problems, for a command that can go on with the defaults. */
export function openWithWarnings(configFlag: string | undefined): Project<Config> {
  const project = openProject(process.cwd(), configFlag);
  for (const { message } of locateProblems(project)) messages.warn(message);
  return project;
}
