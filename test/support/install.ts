/** The planners, in this process: fast enough for property tests. */
import { readInstallState } from "../../src/changes/install-state.ts";
import { applySteps } from "../../src/changes/plan.ts";
import { findInstallable, loadInstallable } from "../../src/clients/installable.ts";
import { loadInstallers } from "../../src/install/installation.ts";
import { planRemove } from "../../src/install/remove.ts";
import { planSetup } from "../../src/install/setup.ts";
import { locateRepository, openRepository } from "../../src/project/repository.ts";

export const CLIENTS = ["claude", "copilot-cli", "vscode", "codex"];

const [installable, installers] = [await loadInstallable(), await loadInstallers()];

export const installableNamed = (name) => findInstallable(installable, name);

const open = ({ root, env }) => ({
  project: openRepository(locateRepository(root)),
  env,
  cwd: root,
  installable,
  installers,
  ...readInstallState(root, env),
});

export const setupPlan = (repo, client, options = {}) =>
  planSetup(open(repo), { client: installableNamed(client), ...options });
export const removePlan = (repo, client) => planRemove(open(repo), { clients: client && [installableNamed(client)] });

export function setup(repo, client, options) {
  applySteps(setupPlan(repo, client, options).steps);
  return repo;
}

export function remove(repo, client) {
  applySteps(removePlan(repo, client).steps);
  return repo;
}
