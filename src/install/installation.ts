/** What is installed in a repository or for the user, and what the levers want there. */
import { finishPlan, type InstallState, readInstallState } from "../changes/install-state.ts";
import { entriesIn } from "../changes/own-entries.ts";
import type { Plan } from "../changes/plan.ts";
import { loadInstallable } from "../clients/installable.ts";
import { readerFile } from "../clients/shared/agent-files.ts";
import { PROBE_DIR } from "../clients/shared/probe-record.ts";
import { CLIENTS } from "../clients/table.ts";
import type { Client, Installable } from "../core/client.ts";
import type { Trigger } from "../core/client-setup.ts";
import type { DesiredState, InstallContext, Installer, OwnedFile } from "../core/desired.ts";
import type { Scope } from "../core/project.ts";
import { CONFIG_FILE, type Project } from "../core/project.ts";
import { type Config, LEVERS } from "../levers/table.ts";
import { attempt } from "../lib/errors.ts";
import type { Env } from "../lib/values.ts";
import { placeInstructions } from "./instructions.ts";
import { moveToUserScope, PLACES } from "./user-scope.ts";

export const PROBE_SCRIPT = `${PROBE_DIR}/run-probe.sh`;

export interface Installation extends InstallState {
  project: Project<Config>;
  env: Env;
  /** Where the command was run, which may be a linked worktree of the project. */
  cwd: string;
  /** Every client that can be set up, and every lever's part in that. */
  installable: Installable[];
  installers: LeverInstaller[];
}

export type LeverInstaller = Installer<Config> & { lever: string };

/** The choices of one run of `setup` that the config does not hold. */
type Placement = Pick<InstallContext<Config>, "scope" | "modelWasNamed">;

/** `project` is one scope's config alone: that of `openRepository` or of `openUser`. */
export async function openInstallation(project: Project<Config>, env: Env, cwd = project.root): Promise<Installation> {
  const [clients, installers] = await Promise.all([loadInstallable(), loadInstallers()]);
  const installable = project.scope === "user" ? clients.map((client) => moveToUserScope(client, env)) : clients;
  return { project, env, cwd, installable, installers, ...readInstallState(project.root, env, project.scope) };
}

export function loadInstallers(): Promise<LeverInstaller[]> {
  return Promise.all(
    LEVERS.flatMap(({ id, load }) => load.install?.(CLIENTS).then((installer) => ({ ...installer, lever: id })) ?? []),
  );
}

/** Whether a lever is installed for a client that is set up. `optimize` alone installs only those that it applies. */
export function hasLever({ receipt }: Installation, client: Client, lever: string): boolean {
  return receipt.only_levers?.[client.id]?.includes(lever) ?? true;
}

/** Whether the client's own files, such as the mod, are wanted. */
export function wantsOwnFiles(installation: Installation, client: Client, config: Config): boolean {
  const isWhole = !installation.receipt.only_levers?.[client.id];
  return isWhole || listInstallers(installation, client).some(({ needsMod }) => needsMod?.(config));
}

export function listInstallers(installation: Installation, client: Client): LeverInstaller[] {
  return installation.installers.filter(({ lever }) => hasLever(installation, client, lever));
}

/** The clients in the receipt, and those that only an optimize.sh install or a hook entry gives away. */
export function installedClients({ draft, owned, receipt, installable }: Installation): Installable[] {
  const clients = installable.filter(({ id }) => receipt.clients.includes(id));
  for (const client of installable) {
    if (clients.some((other) => sharesFiles(other, client))) continue;
    const entries = attempt(() => entriesIn(draft, client.settings.hookFile.name)) ?? [];
    const hooked = entries.some(({ kind }) => kind === "ours" || kind === "optimize.sh");
    if (hooked || owned.repo.isInstalled(readerFile(client))) clients.push(client);
  }
  return clients;
}

/** Whether two clients load the same hook file and agents. */
export function sharesFiles(a: Installable, b: Installable): boolean {
  return a.settings.hookFile.name === b.settings.hookFile.name;
}

/** All that the levers declare for a client under a config. */
export function composeDesiredState(
  installation: Installation,
  client: Installable,
  config: Config,
  placement?: Placement,
): DesiredState {
  const paragraphs = listInstallers(installation, client).map((installer) => installer.instructions?.(config) ?? "");
  const blocks = placeInstructions(installation, client, config.enabled ? paragraphs.join("") : "");
  const context = createInstallContext(installation, client, config, placement);
  const settings = installation.installers.flatMap(({ lever, settings }) =>
    (settings?.(context) ?? []).map((one) =>
      hasLever(installation, client, lever) ? one : { ...one, value: undefined },
    ),
  );
  return {
    hooks: { file: client.settings.hookFile, triggers: listTriggers(installation, client, config) },
    files: listFiles(installation, client, config, placement),
    blocks: paragraphs.some(Boolean) ? blocks : blocks.map((block) => ({ ...block, wanted: false })),
    settings,
  };
}

/** The triggers that any of a client's levers wants under a config. */
export function listTriggers(installation: Installation, client: Client, config: Config): Trigger[] {
  return listInstallers(installation, client).flatMap((installer) => installer.triggers?.(config, client) ?? []);
}

/** Every file of this install that can be ours as a whole. */
export function listOwnedNames(installation: Installation): string[] {
  const files = installation.installable.flatMap((client) => listFiles(installation, client));
  return [...new Set([CONFIG_FILE, PROBE_SCRIPT, PLACES, ...files.map(({ names }) => names.repo)])];
}

/** Ends a plan that leaves something installed. */
export function finishInstall(installation: Installation): Plan {
  return finishPlan(installation, listOwnedNames(installation));
}

/** Where this repository's agents for the client are. Only the record in the user's home can say that they are there. */
export function findAgentScope(installation: Installation, client: Installable): Scope {
  if (installation.project.scope === "user") return "user";
  const files = listFiles(installation, client);
  return files.some(({ names }) => names.user && installation.owned.user.isInstalled(names.user)) ? "user" : "repo";
}

function listFiles(
  installation: Installation,
  client: Installable,
  config = installation.project.config,
  placement?: Placement,
): OwnedFile[] {
  const context = createInstallContext(installation, client, config, placement);
  const scope = wantsOwnFiles(installation, client, config) ? "repo" : undefined;
  const own = Object.entries(client.settings.ownFiles ?? {}).map(
    ([repo, text]): OwnedFile => ({ names: { repo }, scope, text, quiet: true }),
  );
  const declared = installation.installers.flatMap(({ lever, files }) =>
    (files?.(context) ?? []).map((file) =>
      hasLever(installation, client, lever) ? file : { names: file.names, scope: undefined, text: undefined },
    ),
  );
  return [...declared, ...own];
}

export function createInstallContext(
  { project: { scope }, env }: Installation,
  client: Installable,
  config: Config,
  placement?: Placement,
): InstallContext<Config> {
  return { client, config, env, installScope: scope, scope, ...placement };
}
