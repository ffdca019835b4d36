/** The planners, in this process: fast enough for property tests. */
import { applySteps } from "../../src/changes/plan.ts";
import { installableNamed } from "../../src/clients/installable.ts";
import { openInstallation } from "../../src/install/installation.ts";
import { planRemove } from "../../src/install/remove.ts";
import { planSetup } from "../../src/install/setup.ts";
import { openProject } from "../../src/project/open.ts";

export const CLIENTS = ["claude", "copilot-cli", "vscode", "codex"];

const open = (repo) => openInstallation(openProject(repo.root), repo.env);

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
