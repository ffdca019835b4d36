/** The planners, in this process: fast enough for property tests. */
import { applySteps } from "../../src/changes/plan.ts";
import { findInstallable, loadConfigurable, loadInstallable } from "../../src/clients/installable.ts";
import { loadInstallers, readInstallation } from "../../src/install/installation.ts";
import { planOptimize, planUndo } from "../../src/install/optimize.ts";
import { planRemove } from "../../src/install/remove.ts";
import { planSetup } from "../../src/install/setup.ts";
import { locateRepository, openRepository } from "../../src/project/repository.ts";
import { openUser } from "../../src/project/user.ts";

export const CLIENTS = ["claude", "copilot-cli", "vscode", "codex"];

const [installable, configurable, installers] = [
  await loadInstallable(),
  await loadConfigurable(),
  await loadInstallers(),
];

export const installableNamed = (name) => findInstallable(installable, name);

/** `repo.scope = "user"` makes these work on the user-wide install. */
export function open({ root, env, scope = "repo" }) {
  const project = scope === "user" ? openUser(env, []) : openRepository(locateRepository(root));
  return readInstallation({ project, env, cwd: root, configurable, installers });
}

/** The same repository and home, for the user-wide install. */
export const userWide = (repo) => Object.assign(Object.create(repo), { scope: "user" });

/** `mode` is written without a probe, and `model` is as the flag of that name. */
export const setupPlan = (repo, client, { mode, model, settings, ...options } = {}) =>
  planSetup(open(repo), {
    client: installableNamed(client),
    flags: { model },
    settings: { ...settings, ...(mode && { mode }) },
    ...options,
  });

export function removePlan(repo, client) {
  const installation = open(repo);
  return planRemove(installation, { clients: client && [findInstallable(installation.installable, client)] });
}

export function setup(repo, client, options) {
  applySteps(setupPlan(repo, client, options).steps);
  return repo;
}

export function remove(repo, client) {
  applySteps(removePlan(repo, client).steps);
  return repo;
}

/** Each choice is a lever, a client, its values and, if it is for one alone, the profile. */
export const optimizePlan = (repo, choices, options = {}) =>
  planOptimize(open(userWide(repo)), {
    choices: choices.map(([lever, client, values, profile]) => ({ lever, client, profile, change: lever, values })),
    time: new Date(0),
    ...options,
  });

export const undoPlan = (repo, levers) => planUndo(open(userWide(repo)), levers && ((id) => levers.includes(id)));

export function optimize(repo, choices, options) {
  applySteps(optimizePlan(repo, choices, options).steps);
  return repo;
}

export function undo(repo, levers) {
  applySteps(undoPlan(repo, levers).steps);
  return repo;
}
