/** What is installed in a repository, and what the levers want there. */
import { entriesIn } from "../changes/hook-entries.ts";
import { finishPlan, type InstallState, readInstallState } from "../changes/install-state.ts";
import type { Plan } from "../changes/plan.ts";
import { INSTALLABLE } from "../clients/installable.ts";
import { readerFile } from "../clients/shared/agent-files.ts";
import { PROBE_DIR } from "../clients/shared/probe-record.ts";
import { CLIENTS } from "../clients/table.ts";
import type { Installable } from "../core/client.ts";
import type { Trigger } from "../core/client-setup.ts";
import type { DesiredState, InstallContext, OwnedFile, Scope } from "../core/desired.ts";
import { CONFIG_FILE, type Project } from "../core/project.ts";
import { type Config, LEVERS } from "../levers/table.ts";
import { attempt } from "../lib/errors.ts";
import type { Env } from "../lib/values.ts";
import { placeInstructions } from "./instructions.ts";

export const PROBE_SCRIPT = `${PROBE_DIR}/run-probe.sh`;

export const INSTALLERS = await Promise.all(LEVERS.flatMap(({ load }) => load.install?.(CLIENTS) ?? []));

export interface Installation extends InstallState {
  project: Project<Config>;
  env: Env;
  /** Where the command was run, which may be a linked worktree of the project. */
  cwd: string;
}

/** The choices of one run of `setup` that the config does not hold. */
type Placement = Pick<InstallContext<Config>, "scope" | "modelWasNamed">;

export function openInstallation(project: Project<Config>, env: Env, cwd = project.root): Installation {
  return { project, env, cwd, ...readInstallState(project.root, env) };
}

/** The clients in the receipt, and those that only an optimize.sh install or a hook entry gives away. */
export function installedClients({ draft, owned, receipt }: Installation): Installable[] {
  const clients = INSTALLABLE.filter(({ id }) => receipt.clients.includes(id));
  for (const client of INSTALLABLE) {
    if (clients.some((other) => sharesFiles(other, client))) continue;
    const entries = attempt(() => entriesIn(draft, client.settings.hookFile.name)) ?? [];
    const hooked = entries.some(({ kind }) => kind === "ours" || kind === "optimize.sh");
    if (hooked || owned.repo.isInstalled(readerFile(client))) clients.push(client);
  }
  return clients;
}

/** Whether two clients load the same hook file and agents. */
export function sharesFiles(a: Installable, b: Installable): boolean {
  return a.settings.hookFile === b.settings.hookFile;
}

/** All that the levers declare for a client under a config. */
export function composeDesiredState(
  installation: Installation,
  client: Installable,
  config: Config,
  placement?: Placement,
): DesiredState {
  const instructions = config.enabled ? INSTALLERS.map((installer) => installer.instructions(config)).join("") : "";
  return {
    hooks: { file: client.settings.hookFile, triggers: listTriggers(config) },
    files: listFiles(installation, client, config, placement),
    blocks: placeInstructions(installation, client, instructions),
  };
}

/** The triggers that any lever wants under a config. */
export function listTriggers(config: Config): Trigger[] {
  return INSTALLERS.flatMap((installer) => installer.triggers(config));
}

/** Every file in the repository that can be ours as a whole. */
export function listOwnedNames(installation: Installation): string[] {
  const files = INSTALLABLE.flatMap((client) => listFiles(installation, client));
  return [...new Set([CONFIG_FILE, PROBE_SCRIPT, ...files.map(({ names }) => names.repo)])];
}

/** Ends a plan that leaves something installed. */
export function finishInstall(installation: Installation): Plan {
  return finishPlan(installation, listOwnedNames(installation));
}

/** Where this repository's agents for the client are. Only the record in the user's home can say that they are there. */
export function findAgentScope(installation: Installation, client: Installable): Scope {
  const files = listFiles(installation, client);
  return files.some(({ names }) => names.user && installation.owned.user.isInstalled(names.user)) ? "user" : "repo";
}

function listFiles(
  { project, env }: Installation,
  client: Installable,
  config = project.config,
  placement?: Placement,
): OwnedFile[] {
  return INSTALLERS.flatMap((installer) => installer.files({ client, config, env, scope: "repo", ...placement }));
}
