import { finishPlan } from "../changes/install-state.ts";
import { MANIFEST } from "../changes/manifest.ts";
import type { Plan } from "../changes/plan.ts";
import { followConfig } from "../changes/reconcile.ts";
import { requireValidConfig } from "../config/problems.ts";
import { CONFIG_FILE } from "../core/project.ts";
import { UserError } from "../lib/errors.ts";
import { putSettings } from "./config-file.ts";
import { composeDesiredState, type Installation, installedClients, listOwnedNames } from "./installation.ts";

/** Flips `enabled`, which all clients share, and takes out or puts back our instructions. Hook entries stay. */
export function planToggle(installation: Installation, enabled: boolean): Plan {
  const { draft, project } = installation;
  if (!project.configPath) throw new UserError(`no ${CONFIG_FILE} was found; run: token-optimizer setup`);
  if (project.problems.some(({ key }) => !key)) requireValidConfig(project);
  const config = putSettings(installation, { enabled });
  draft.notes.push("The hook reads the config on every call, so it needs no restart. The switch is for all clients.");
  for (const client of installedClients(installation)) {
    const desired = composeDesiredState(installation, client, config);
    const files = followConfig(installation, { ...desired, hooks: undefined }).join(" and ");
    if (files) draft.notes.push(`${client.name} reads ${files} when a session starts: restart it for that part.`);
  }
  return draft.read(MANIFEST) === undefined ? draft.plan() : finishPlan(installation, listOwnedNames(installation));
}
